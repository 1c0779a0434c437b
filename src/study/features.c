/* What each feature is worth (Q3 and Q4 of Bandet et al.). */
#include "base/parallel.h"
#include "base/random.h"
#include "study/parts.h"

static size_t list_varying(size_t *features, struct study *s, enum part part)
{
    size_t count = 0;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (domain_varies(&s->domain, f))
            features[count++] = f;
    if (count == 0)
        omit(s, part, part_name(part), "no feature varies");
    return count;
}

scast_status study_features(struct study *s, scast_error *err)
{
    size_t features[MAX_FEATURES];
    struct named_variant variants[MAX_FEATURES + 1];
    struct batch batch = {"Leaving features out",
                          &s->splits,
                          s->brief_repeats,
                          s->model_count,
                          list_varying(features, s, PART_FEATURES),
                          variants};
    if (batch.count == 0)
        return SCAST_OK;
    for (size_t i = 0; i < batch.count; i++)
        variants[i] = (struct named_variant){
            phrase_of("%s", s->set->platform->schema.features[features[i]].name),
            {.hidden = 1U << features[i]}};
    if (domain_varies(&s->domain, FEATURE_NODES) && domain_varies(&s->domain, FEATURE_PROCS))
        variants[batch.count++] = (struct named_variant){
            phrase_of("nodes+procs"), {.hidden = 1U << FEATURE_NODES | 1U << FEATURE_PROCS}};
    else
        omit(s, PART_FEATURES, "nodes+procs", "they do not both vary");
    struct results *results = &s->features;
    TRY(results_new(results, s, (1 + batch.count) * s->model_count, err));
    TRY(results_add_base(results, s, s->model_count, s->brief_repeats, "nothing", err));
    TRY(results_add_batch(results, s, &batch, err));
    for (size_t i = s->model_count; i < results->count; i++)
        TRY(attempts_difference(&results->of[i].extra_loss, &results->of[i].attempts,
                                &results->of[i % s->model_count].attempts, METRIC_BDW_LOST, err));
    return SCAST_OK;
}

/* The mean over the splits' forests. A category's columns add up. */
static double mdi_of(const struct experiment *e, size_t feature)
{
    if (e->algorithm != ALGORITHM_RF && e->algorithm != ALGORITHM_ET)
        return NAN;
    double own = 0;
    double all = 0;
    for (size_t split = 0; split < e->kept; split++) {
        const struct model *model = e->models[split];
        double shares[MAX_COLUMNS];
        if (!model)
            continue;
        forest_importances(&model->classifier.learner.forest, model->encoder.count, shares);
        for (size_t c = 0; c < model->encoder.count; c++) {
            own += model->encoder.columns[c].feature == feature ? shares[c] : 0;
            all += shares[c];
        }
    }
    return all > 0 ? own / all : 0;
}

/* Asks about each tested pattern with one feature taken from another, at random. */
static scast_status try_shuffled(struct importance *out, struct arena *scratch,
                                 const struct study *s, const struct experiment *e,
                                 scast_error *err)
{
    const struct splits *splits = &s->splits;
    struct attempts shuffled;
    uint32_t *donors = ARENA_NEW(scratch, uint32_t, splits->scored_count);
    if (!donors ||
        !attempts_new(&shuffled, scratch, splits, s->brief_repeats, e->attempts.tolerance))
        return FAIL_MEMORY(err);
    struct random random = random_stream(splits->seed, out->feature);
    for (size_t split = 0; split < splits_tried(&shuffled); split++) {
        if (split % splits->folds == 0)
            random_order(&random, donors, splits->scored_count);
        for (size_t i = 0; i < splits->scored_count && e->models[split]; i++) {
            if (!split_tests(splits, split, i))
                continue;
            const struct curve *curve = scored_curve(splits, i);
            struct pattern asked =
                pattern_with(curve->pattern, out->feature,
                             scored_curve(splits, donors[i])->pattern.value[out->feature]);
            TRY(attempt_of_model(attempt_at(&shuffled, split, i), e->models[split], &asked, curve,
                                 err));
        }
    }
    TRY(attempts_difference(&out->accuracy_drop, &e->attempts, &shuffled, METRIC_ACCURACY, err));
    return attempts_difference(&out->extra_loss, &shuffled, &e->attempts, METRIC_BDW_LOST, err);
}

static scast_status weigh_feature(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct study *s = context;
    const struct experiment *e = &s->base[index / (s->importance_count / s->model_count)];
    struct importance *out = &s->importances[index];
    out->mdi = mdi_of(e, out->feature);
    struct arena scratch = {0};
    scast_status status = try_shuffled(out, &scratch, s, e, err);
    arena_free(&scratch);
    return status;
}

scast_status study_importance(struct study *s, scast_error *err)
{
    size_t features[MAX_FEATURES];
    size_t count = list_varying(features, s, PART_IMPORTANCE);
    s->importances = ARENA_NEW(&s->arena, struct importance, (s->model_count * count));
    if (!s->importances)
        return FAIL_MEMORY(err);
    for (size_t m = 0; m < s->model_count; m++)
        for (size_t i = 0; i < count; i++)
            s->importances[s->importance_count++] =
                (struct importance){s->base[m].algorithm, features[i]};
    return parallel_for(s->importance_count, s->options.training.threads, weigh_feature, s, err);
}

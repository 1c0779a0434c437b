#include "study/ablations.h"

#include "base/parallel.h"
#include "base/random.h"
#include "study/parts.h"

enum scenario { NO_SHARED_FILE, NO_CONTIGUOUS, NO_NEUTRAL, ALL_NEUTRAL, SCENARIOS };

static const struct {
    const char *name, *removed;
} ABOUT[SCENARIOS] = {{"NoSharedFile", "has a shared file"},
                      {"NoContiguous", "is contiguous"},
                      {"NoNeutral", "is neutral"},
                      {"AllNeutral", "is sensitive to the count"}};

static bool is_removed(enum scenario scenario, const struct curve *curve)
{
    if (scenario == NO_SHARED_FILE)
        return curve->pattern.value[FEATURE_FILESTRATEGY] == SHARED_FILE;
    if (scenario == NO_CONTIGUOUS)
        return curve->pattern.value[FEATURE_SPATIALITY] == CONTIGUOUS;
    bool is_neutral = behaviour_of(curve, DEFAULT_TOLERANCE) == BEHAVIOUR_NEUTRAL;
    return !curve_is_sweep(curve) || is_neutral == (scenario == NO_NEUTRAL);
}

/* Marks the curves that the scenario removes. Returns false if that is none, or nearly all. */
static bool prune(bool *excluded, struct study *s, enum scenario scenario)
{
    size_t removed = 0;
    for (size_t i = 0; i < s->set->count; i++) {
        excluded[i] = is_removed(scenario, &s->set->curves[i]);
        removed += excluded[i] && curve_is_sweep(&s->set->curves[i]);
    }
    size_t feature = scenario == NO_SHARED_FILE ? FEATURE_FILESTRATEGY : FEATURE_SPATIALITY;
    size_t left = s->survey->sweeps - removed;
    if (scenario <= NO_CONTIGUOUS && !domain_has(&s->domain, feature))
        omit_part(s, PART_SCENARIOS, ABOUT[scenario].name, "the table has no %s",
                  s->set->platform->schema.features[feature].name);
    else if (removed == 0 || left < 2)
        omit_part(s, PART_SCENARIOS, ABOUT[scenario].name, "%s pattern%s %s",
                  removed == 0 ? "no" : "every", removed > 0 && left > 0 ? " but one" : "",
                  ABOUT[scenario].removed);
    return removed > 0 && left >= 2;
}

static double training_share(const struct study *s, const bool *excluded, uint32_t count)
{
    double all = 0;
    double matching = 0;
    for (size_t i = 0; i < s->set->count; i++) {
        const struct curve *curve = &s->set->curves[i];
        if (curve_is_sweep(curve) && !(excluded && excluded[i])) {
            all++;
            matching += curve_best(curve, s->options.training.tolerance)->striping.count == count;
        }
    }
    return matching / all;
}

static struct count_accuracy accuracy_at(const struct study *s, const struct study_result *result,
                                         const uint32_t *best, uint32_t count)
{
    struct count_accuracy out = {.of = result, .count = count};
    double shares[MAX_STUDY_SPLITS];
    size_t share_count = 0;
    for (size_t split = 0; split < result->choices.tried; split++) {
        size_t choices = 0;
        double hits = 0;
        for (size_t i = 0; i < s->splits.scored_count; i++) {
            const struct test_choice *choice = choice_at(&result->choices, split, i);
            if (best[i] == count && choice->is_made && split_tests(&s->splits, split, i)) {
                choices++;
                hits += choice->chosen.striping.count == count;
            }
        }
        if (choices > 0)
            shares[share_count++] = hits / (double)choices;
        out.choices += choices;
        out.accuracy += hits;
    }
    out.accuracy = out.choices > 0 ? out.accuracy / (double)out.choices : NAN;
    out.by_split = quartiles_of(shares, share_count);
    out.training_share = training_share(s, result->variant.excluded, count);
    return out;
}

static scast_status split_by_count(struct study *s, scast_error *err)
{
    const struct survey *survey = s->survey;
    s->accuracies = ARENA_NEW(&s->arena, struct count_accuracy,
                              (s->scenarios.count * size_min(survey->count_count, survey->sweeps)));
    uint32_t *best = ARENA_NEW(&s->arena, uint32_t, s->splits.scored_count);
    TRY_MEMORY(!s->arena.failed, err);
    for (size_t i = 0; i < s->splits.scored_count; i++)
        best[i] =
            curve_best(scored_curve(&s->splits, i), s->options.training.tolerance)->striping.count;
    for (size_t r = 0; r < s->scenarios.count; r++)
        for (size_t c = 0; c < survey->count_count; c++)
            if (survey->counts[c].best > 0)
                s->accuracies[s->accuracy_count++] =
                    accuracy_at(s, &s->scenarios.of[r], best, survey->counts[c].count);
    return SCAST_OK;
}

scast_status study_scenarios(struct study *s, scast_error *err)
{
    struct variant_batch batch = batch_new(s, "Less diverse training");
    for (size_t scenario = 0; scenario < SCENARIOS; scenario++) {
        bool *excluded = ARENA_NEW(&s->arena, bool, s->set->count);
        TRY_MEMORY(excluded, err);
        if (prune(excluded, s, (enum scenario)scenario))
            batch_add(&batch, ABOUT[scenario].name,
                      (struct training_variant){.excluded = excluded,
                                                .is_by_behaviour = scenario >= NO_NEUTRAL});
    }
    TRY(results_add_base(&s->scenarios, s, s->model_count, s->brief_splits, "AllData", err));
    TRY(results_add_batch(&s->scenarios, s, &batch, err));
    return split_by_count(s, err);
}

static size_t list_varying(size_t *features, struct study *s, enum study_part part)
{
    size_t count = 0;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (domain_varies(&s->domain, f))
            features[count++] = f;
    if (count == 0)
        omit_part(s, part, part_name(part), "no feature varies");
    return count;
}

scast_status study_features(struct study *s, scast_error *err)
{
    size_t features[MAX_FEATURES];
    size_t count = list_varying(features, s, PART_FEATURES);
    if (count == 0)
        return SCAST_OK;
    struct variant_batch batch = batch_new(s, "Leaving features out");
    for (size_t i = 0; i < count; i++)
        batch_add(&batch, s->set->platform->schema.features[features[i]].name,
                  (struct training_variant){.hidden = 1U << features[i]});
    if (domain_varies(&s->domain, FEATURE_NODES) && domain_varies(&s->domain, FEATURE_PROCS))
        batch_add(&batch, "nodes+procs",
                  (struct training_variant){.hidden = 1U << FEATURE_NODES | 1U << FEATURE_PROCS});
    else
        omit_part(s, PART_FEATURES, "nodes+procs", "they do not both vary");
    batch.is_compared = true;
    TRY(results_add_base(&s->features, s, s->model_count, s->brief_splits, "nothing", err));
    return results_add_batch(&s->features, s, &batch, err);
}

/* The mean decrease in impurity, over the splits' forests. The one-hot columns of a category are
 * summed. */
static double mdi_of(const struct cross_validation *e, size_t feature)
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

/* Permutation importance: advises each tested pattern with one feature taken from another pattern,
 * at random. */
static scast_status try_shuffled(struct importance *out, struct arena *scratch,
                                 const struct study *s, const struct cross_validation *e,
                                 scast_error *err)
{
    const struct splits *splits = &s->splits;
    struct choice_table shuffled;
    uint32_t *donors = ARENA_NEW(scratch, uint32_t, splits->scored_count);
    TRY_MEMORY(donors, err);
    TRY(choices_new(&shuffled, scratch, splits, s->brief_repeats, e->choices.tolerance, err));
    shuffled = choices_of_first(shuffled, s->brief_splits);
    struct random random = random_stream(splits->seed, out->feature);
    for (size_t split = 0; split < shuffled.tried; split++) {
        if (split % splits->folds == 0)
            random_order(&random, donors, splits->scored_count);
        for (size_t i = 0; i < splits->scored_count && e->models[split]; i++) {
            if (!split_tests(splits, split, i))
                continue;
            const struct curve *curve = scored_curve(splits, i);
            struct pattern asked =
                pattern_with(curve->pattern, out->feature,
                             scored_curve(splits, donors[i])->pattern.value[out->feature]);
            TRY(choice_of_model(choice_at(&shuffled, split, i), e->models[split], &asked, curve,
                                err));
        }
    }
    TRY(choices_difference(&out->accuracy_drop, &e->choices, &shuffled, METRIC_ACCURACY, err));
    return choices_difference(&out->extra_loss, &shuffled, &e->choices, METRIC_BDW_LOST, err);
}

static scast_status measure_importance(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct study *s = context;
    const struct cross_validation *e = &s->base[index / (s->importance_count / s->model_count)];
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
    TRY_MEMORY(s->importances, err);
    for (size_t m = 0; m < s->model_count; m++)
        for (size_t i = 0; i < count; i++)
            s->importances[s->importance_count++] =
                (struct importance){.algorithm = s->base[m].algorithm, .feature = features[i]};
    return parallel_for(s->importance_count, s->options.training.threads, measure_importance, s,
                        err);
}

/* What the defaults lose. Each split designs its own, so that none is scored on the patterns that
 * it was made for. */
#include "base/parallel.h"
#include "study/parts.h"

enum { SINGLE, PROGRESSIVE, GUIDE, KINDS };

struct scoring {
    const struct study *study;
    struct attempts attempts[KINDS];
};

static scast_status try_split(void *context, size_t split, size_t worker, scast_error *err)
{
    (void)worker;
    const struct scoring *scoring = context;
    const struct study *s = scoring->study;
    if (!s->base->models[split])
        return SCAST_OK;
    struct defaults defaults;
    TRY(defaults_design(&defaults, s->base->models[split], s->options.max_count, err));
    for (size_t i = 0; i < s->splits.scored_count; i++) {
        const struct curve *curve = scored_curve(&s->splits, i);
        if (!split_tests(&s->splits, split, i))
            continue;
        *attempt_at(&scoring->attempts[SINGLE], split, i) =
            attempt_of_layout(curve, defaults.single);
        *attempt_at(&scoring->attempts[GUIDE], split, i) =
            attempt_of_layout(curve, guide_find(&defaults, &curve->pattern)->striping);
        if (defaults.progressive.count > 0 && is_known(pattern_file_size(&curve->pattern)))
            *attempt_at(&scoring->attempts[PROGRESSIVE], split, i) =
                attempt_of_steps(curve, &defaults.progressive, MAX_COUNT);
    }
    return SCAST_OK;
}

static scast_status design_on_all(struct study *s, scast_error *err)
{
    s->defaults = ARENA_NEW(&s->arena, struct defaults, 1);
    if (!s->defaults)
        return FAIL_MEMORY(err);
    struct train_options options = s->options.training;
    options.algorithm = ALGORITHM_CURVE;
    struct model *model = NULL;
    TRY(model_fit(&model, s->set, &options, err));
    scast_status status = defaults_design(s->defaults, model, s->options.max_count, err);
    model_free(model);
    return status;
}

scast_status study_defaults(struct study *s, scast_error *err)
{
    static const char *const names[KINDS] = {"single", "progressive", "guide"};
    if (!has_curve_model(s, PART_DEFAULTS))
        return SCAST_OK;
    TRY(design_on_all(s, err));
    struct scoring scoring = {s};
    size_t repeats = s->base->kept / s->splits.folds;
    for (size_t kind = 0; kind < KINDS; kind++)
        if (!attempts_new(&scoring.attempts[kind], &s->arena, &s->splits, repeats,
                          s->options.training.tolerance))
            return FAIL_MEMORY(err);
    TRY(parallel_for(s->base->kept, s->options.training.threads, try_split, &scoring, err));
    struct results *results = &s->default_scores;
    TRY(results_new(results, s, KINDS + 1, err));
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (kind == PROGRESSIVE && s->defaults->progressive.count == 0) {
            omit(s, PART_DEFAULTS, names[kind], "%s",
                 s->set->platform->resource == RESOURCE_TARGETS
                     ? "it needs totaldata, filestrategy and procs for every pattern"
                     : "the table counts I/O nodes, which no layout sets");
            continue;
        }
        struct result result = {phrase_of("%s", names[kind]), RESULT_DEFAULT,
                                .steps = kind == PROGRESSIVE ? &s->defaults->progressive : NULL,
                                .attempts = scoring.attempts[kind]};
        TRY(results_add(results, result, err));
        TRY(attempts_difference(&results->of[results->count - 1].extra_loss, &result.attempts,
                                &s->base->attempts, METRIC_BDW_LOST, err));
    }
    return results_add_base(results, s, 1, repeats, "", err);
}

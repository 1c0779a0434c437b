#include "allocate/app_profiles.h"

#include "model/advice.h"
#include "study/experiment.h"

enum { FOLDS = 10 };

static const enum algorithm ASKED[] = {ALGORITHM_CURVE, ALGORITHM_RF, ALGORITHM_KNN};

/* Of each curve the counts from 1 to `targets`, each at its best stripe size. The models learn from
 * these too, so that a classifier has no class that cannot be given. */
static bool keep_fitting(struct curve_set *out, struct arena *arena, const struct curve_set *set,
                         size_t targets)
{
    *out = (struct curve_set){set->platform, ARENA_NEW(arena, struct curve, set->count)};
    for (const struct curve *c = set->curves; c < set->curves + set->count; c++) {
        struct curve_point *points = ARENA_NEW(arena, struct curve_point, c->length);
        if (arena->failed)
            return false;
        size_t kept = 0;
        for (const struct curve_point *p = c->points; p < c->points + c->length; p++) {
            if (p->striping.count == 0 || p->striping.count > targets)
                continue;
            if (kept == 0 || points[kept - 1].striping.count != p->striping.count)
                points[kept++] = *p;
            else if (p->mib_s > points[kept - 1].mib_s)
                points[kept - 1] = *p;
        }
        if (kept > 0)
            out->curves[out->count++] = (struct curve){c->pattern, points, kept};
    }
    return !arena->failed;
}

static scast_status predict(struct app_profile *b, const struct model *model, scast_error *err)
{
    struct arena scratch = {0};
    struct advice advice;
    struct question question = question_for(model);
    question.pattern = b->curve.pattern;
    question.within = &b->curve; /* only its layouts are read */
    scast_status status = advise(&advice, &scratch, model, &question, err);
    if (status == SCAST_OK)
        b->advised[model->options.algorithm] = (size_t)(advice.chosen - advice.points);
    for (size_t k = 0; k < b->curve.length && status == SCAST_OK && model_has_curves(model); k++)
        b->predicted[k] = advice.points[k].mib_s;
    arena_free(&scratch);
    return status;
}

static scast_status keep_and_predict(struct app_profiles *out, struct arena *arena,
                                     const struct experiment *experiments, scast_error *err)
{
    const struct splits *splits = experiments->attempts.splits;
    for (size_t i = 0; i < splits->scored_count; i++) {
        const struct curve *curve = scored_curve(splits, i);
        struct app_profile *b = &out->list[out->count++];
        *b = (struct app_profile){*curve, ARENA_NEW(arena, double, curve->length)};
        if (!b->predicted)
            return FAIL_MEMORY(err);
        for (size_t a = 0; a < COUNT_OF(ASKED); a++)
            TRY(predict(b, experiments[a].models[splits->fold_of[i]], err));
    }
    return SCAST_OK;
}

static scast_status hold_out(struct app_profiles *out, struct arena *arena,
                             const struct curve_set *set, const struct train_options *options,
                             const struct progress *progress, scast_error *err)
{
    struct splits splits = {set, PROTOCOL_HELD_OUT, options->seed, FOLDS, 1};
    struct experiment experiments[COUNT_OF(ASKED)];
    struct model *models[COUNT_OF(ASKED)][FOLDS] = {{NULL}};
    TRY(splits_deal(&splits, arena, err));
    for (size_t a = 0; a < COUNT_OF(ASKED); a++) {
        experiments[a] = (struct experiment){ASKED[a], .models = models[a], .kept = splits.folds};
        if (!attempts_new(&experiments[a].attempts, arena, &splits, 1, options->tolerance))
            return FAIL_MEMORY(err);
    }
    scast_status status =
        experiments_run(experiments, COUNT_OF(ASKED), options, progress, "Training", err);
    if (status == SCAST_OK)
        status = keep_and_predict(out, arena, experiments, err);
    for (size_t i = 0; i < COUNT_OF(ASKED) * FOLDS; i++)
        model_free(models[i / FOLDS][i % FOLDS]);
    return status;
}

scast_status app_profiles_find(struct app_profiles *out, struct arena *arena,
                               const struct curve_set *set, size_t targets,
                               const struct train_options *options, const struct progress *progress,
                               scast_error *err)
{
    struct curve_set fitting;
    *out =
        (struct app_profiles){set->platform, 0, ARENA_NEW(arena, struct app_profile, set->count)};
    if (!keep_fitting(&fitting, arena, set, targets))
        return FAIL_MEMORY(err);
    if (fitting.count == 0)
        return FAIL(err, SCAST_EINPUT,
                    "no pattern was measured at a count from 1 to the %zu of --targets", targets);
    out->has_predictions = splits_are_possible(&fitting);
    if (out->has_predictions)
        return hold_out(out, arena, &fitting, options, progress, err);
    for (; out->count < fitting.count; out->count++)
        out->list[out->count].curve = fitting.curves[out->count];
    return SCAST_OK;
}

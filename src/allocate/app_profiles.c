#include "allocate/app_profiles.h"

#include "study/cross_validation.h"
#include "study/survey.h"

enum { FOLDS = 10 };

static const enum algorithm ASKED[] = {ALGORITHM_CURVE, ALGORITHM_RF, ALGORITHM_KNN};

/* Keeps of each curve the counts from 1 to `targets`, each at its best stripe size. The models
 * train on the result, so that no classifier advises a count that the system does not have. */
static bool keep_fitting(struct curve_set *out, struct arena *arena, const struct curve_set *set,
                         size_t targets)
{
    *out = (struct curve_set){.platform = set->platform,
                              .curves = ARENA_NEW(arena, struct curve, set->count)};
    for (const struct curve *c = set->curves; c < set->curves + set->count; c++) {
        struct curve_point *points = ARENA_NEW(arena, struct curve_point, c->length);
        if (arena->failed)
            return false;
        size_t kept = 0;
        for (size_t next = 0; next < c->length;) {
            points[kept] = *fastest_at_count(c, &next);
            kept += points[kept].striping.count > 0 && points[kept].striping.count <= targets;
        }
        if (kept > 0)
            out->curves[out->count++] =
                (struct curve){.pattern = c->pattern, .points = points, .length = kept};
    }
    return !arena->failed;
}

static scast_status predict(struct app_profile *profile, const struct model *model,
                            scast_error *err)
{
    struct arena scratch = {0};
    struct advice advice;
    scast_status status =
        advise_within(&advice, &scratch, model, &profile->curve.pattern, &profile->curve, err);
    if (status == SCAST_OK)
        profile->advised[model->options.algorithm] = (size_t)(advice.chosen - advice.points);
    for (size_t k = 0; k < profile->curve.length && status == SCAST_OK && model_has_curves(model);
         k++)
        profile->predicted[k] = advice.points[k].mib_s;
    arena_free(&scratch);
    return status;
}

static scast_status keep_and_predict(struct app_profiles *out, struct arena *arena,
                                     const struct cross_validation *validations, scast_error *err)
{
    const struct splits *splits = validations->choices.splits;
    for (size_t i = 0; i < splits->scored_count; i++) {
        const struct curve *curve = scored_curve(splits, i);
        struct app_profile *profile = &out->list[out->count++];
        *profile = (struct app_profile){.curve = *curve,
                                        .predicted = ARENA_NEW(arena, double, curve->length)};
        TRY_MEMORY(profile->predicted, err);
        for (size_t a = 0; a < COUNT_OF(ASKED); a++)
            TRY(predict(profile, validations[a].models[splits->fold_of[i]], err));
    }
    return SCAST_OK;
}

static scast_status hold_out(struct app_profiles *out, struct arena *arena,
                             const struct curve_set *set, const struct train_options *options,
                             const struct progress *progress, scast_error *err)
{
    struct splits splits;
    struct cross_validation validations[COUNT_OF(ASKED)];
    struct model *models[COUNT_OF(ASKED)][FOLDS] = {{NULL}};
    TRY(splits_assign(&splits, arena, set, PROTOCOL_HELD_OUT, options->seed, FOLDS, 1, err));
    for (size_t a = 0; a < COUNT_OF(ASKED); a++) {
        validations[a] = (struct cross_validation){
            .algorithm = ASKED[a], .models = models[a], .kept = splits.folds};
        TRY(choices_new(&validations[a].choices, arena, &splits, 1, options->tolerance, err));
    }
    scast_status status =
        cross_validate(validations, COUNT_OF(ASKED), options, progress, "Training", err);
    if (status == SCAST_OK)
        status = keep_and_predict(out, arena, validations, err);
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
    *out = (struct app_profiles){.platform = set->platform,
                                 .list = ARENA_NEW(arena, struct app_profile, set->count)};
    TRY_MEMORY(keep_fitting(&fitting, arena, set, targets), err);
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

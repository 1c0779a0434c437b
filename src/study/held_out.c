#include "study/held_out.h"

#include "study/verdict.h"

static void record_score(struct provenance *out, const struct study *study)
{
    const struct study_results *card = &study->scorecard;
    const struct estimate *own = card->of[0].scores.metrics;
    out->scored_patterns = study->splits.scored_count;
    out->accuracy = own[METRIC_ACCURACY].mean;
    out->valid = own[METRIC_VALID].mean;
    out->bdw_lost = own[METRIC_BDW_LOST];
    out->mean_count = own[METRIC_MEAN_COUNT].mean;
    out->oracle_mean_count = mean_count(&card->of[card->count - 1]);
    const struct study_result *fixed = study->rivals.fastest_fixed;
    if (!fixed)
        return;
    out->best_fixed_count = fixed->count;
    out->best_fixed_patterns = fixed->scores.patterns;
    out->best_fixed_bdw_lost = mean_loss(fixed);
    out->bdw_lost_beside_fixed = fixed->versus.loss;
    out->fixed_is_faster = loses_clearly_more(&fixed->versus);
}

scast_status held_out_score_model(struct model *model, const struct curve_set *set, size_t folds,
                                  const struct progress *progress, scast_error *err)
{
    struct study study = {
        .set = set,
        .options = {
            .training = model->options, .folds = folds, .repeats = 1, .progress = *progress}};
    study.options.wanted[model->options.algorithm] = true;
    scast_status status = study_run(&study, err);
    if (status == SCAST_OK)
        record_score(&model->provenance, &study);
    study_free(&study);
    return status;
}

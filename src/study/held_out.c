#include "study/held_out.h"

#include "study/study.h"

static void record_score(struct provenance *out, const struct study *study)
{
    const struct study_results *card = &study->scorecard;
    const struct estimate *own = card->of[0].scores.metrics;
    const struct study_result *oracle = &card->of[card->count - 1];
    out->scored_patterns = study->splits.scored_count;
    out->accuracy = own[METRIC_ACCURACY].mean;
    out->valid = own[METRIC_VALID].mean;
    out->bdw_lost = own[METRIC_BDW_LOST];
    out->mean_count = own[METRIC_MEAN_COUNT].mean;
    out->oracle_mean_count = mean_count(oracle);
    out->best_fixed_bdw_lost = HUGE_VAL;
    for (const struct study_result *r = card->of; r < oracle; r++)
        if (r->kind == RESULT_FIXED && mean_loss(r) < out->best_fixed_bdw_lost) {
            out->best_fixed_bdw_lost = mean_loss(r);
            out->best_fixed_count = r->count;
        }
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

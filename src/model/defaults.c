#include "model/defaults.h"

#include "model/prediction.h"
#include "model/question.h"
#include "model/workload.h"

static void fill_job(struct workload_job *job, struct curve_point *points, const struct workload *w,
                     const struct curve *measured)
{
    struct curve_prediction prediction;
    predict_curve(&prediction, w->model, &measured->pattern);
    for (size_t j = 0; j < w->layout_count; j++) {
        struct point_prediction prospect;
        prediction_at(&prospect, &prediction, w->stripings[j]);
        job->mib_s[j] = curve_failed_at(measured, w->stripings[j].count) ? 1e-20 : prospect.mib_s;
        points[j] = (struct curve_point){w->stripings[j], job->mib_s[j]};
    }
    struct curve whole = {.points = points, .length = w->layout_count};
    const struct curve_point *best = curve_best(&whole, w->model->options.tolerance);
    job->pattern = &measured->pattern;
    job->best_mib_s = best->mib_s;
    job->best_position = count_position(best->striping.count);
    for (size_t j = 0; j < w->layout_count; j++)
        job->regret[j] = regret_of(w, job, job->mib_s[j], count_position(w->stripings[j].count));
}

static scast_status design(struct defaults *out, struct arena *scratch, const struct model *model,
                           uint32_t max_count, scast_error *err)
{
    /* The curve of a pattern that was run at one count is a guess, and gets no vote. */
    struct curve_set measured = model_measured_curves(model);
    size_t sweeps = count_sweeps(&measured);
    struct workload w = {model, sweeps > 0 ? sweeps : measured.count};
    struct question question = question_for(model);
    question.max_count = max_count;
    TRY(question_stripings(&w.stripings, &w.layout_count, scratch, &question, model, err));
    w.jobs = ARENA_NEW(scratch, struct workload_job, w.job_count);
    double *values = ARENA_NEW(scratch, double, (2 * w.job_count * w.layout_count));
    struct curve_point *points = ARENA_NEW(scratch, struct curve_point, w.layout_count);
    double *regrets = ARENA_NEW(scratch, double, w.layout_count);
    if (scratch->failed)
        return FAIL_MEMORY(err);
    const struct curve *curve = measured.curves;
    for (size_t i = 0; i < w.job_count; i++, curve++) {
        while (sweeps > 0 && !curve_is_sweep(curve))
            curve++;
        w.jobs[i].mib_s = values + 2 * i * w.layout_count;
        w.jobs[i].regret = w.jobs[i].mib_s + w.layout_count;
        fill_job(&w.jobs[i], points, &w, curve);
        for (size_t j = 0; j < w.layout_count; j++)
            regrets[j] += w.jobs[i].regret[j];
    }
    size_t single = least_of(regrets, w.layout_count);
    *out = (struct defaults){.single = w.stripings[single]};
    design_progressive(out, &w, single);
    design_guide(out, &w);
    return SCAST_OK;
}

scast_status defaults_design(struct defaults *out, const struct model *model, uint32_t max_count,
                             scast_error *err)
{
    struct arena scratch = {0};
    scast_status status = design(out, &scratch, model, max_count, err);
    arena_free(&scratch);
    return status;
}

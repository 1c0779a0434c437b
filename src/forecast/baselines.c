/* What an administrator would try before a model. */
#include <stdlib.h>

#include "forecast/evaluation.h"

struct finding_baselines {
    struct baseline_values *values;
    const struct timeline *timeline;
};

static scast_status keep_step(void *context, struct job_set *job_set, scast_error *err)
{
    (void)err;
    const struct finding_baselines *f = context;
    for (size_t i = 0; i < job_set->present; i++) {
        const struct running_job *m = job_set_at(job_set, i);
        size_t cell = cell_now(f->timeline, job_set, i);
        if (cell == SIZE_MAX)
            continue;
        f->values->of[BASELINE_CONSTANT][cell] = 1;
        /* A file is as slow as its share of its busiest target. */
        f->values->of[BASELINE_FAIR_SHARE][cell] =
            (float)(m->footprint.targets / (1 + m->expected[VIEW_PLACED].most));
        f->values->of[BASELINE_LAST_STEP][cell] = (float)m->seen.last_mib_s;
    }
    return SCAST_OK;
}

scast_status baselines_find(struct baseline_values *out, struct arena *arena,
                            const struct samples *samples, size_t targets, scast_error *err)
{
    const struct timeline *t = &samples->timeline;
    for (size_t b = 0; b < BASELINES; b++)
        out->of[b] = ARENA_NEW(arena, float, t->cell_count);
    if (arena->failed)
        return FAIL_MEMORY(err);
    struct job_set blank = job_set_new((struct job_set_scale){t->step, targets, 1, 1}, 0);
    struct playback playback = {t, KNOWS_ALL, keep_step, &(struct finding_baselines){out, t}};
    for (size_t e = 0; e < t->trace->experiment_count; e++)
        TRY(playback_whole(&playback, &blank, &t->trace->experiments[e], err));
    return SCAST_OK;
}

/* The least MAPE comes from the median of the ratios, each weighted by its inverse. */
static double best_factor(double *ratios, const float *values, const struct samples *training)
{
    size_t count = 0;
    double weight = 0;
    for (size_t cell = 0; cell < training->timeline.cell_count; cell++)
        if (is_scorable(training, cell) && values[cell] > 0) {
            ratios[count] = (double)training->mib_s[cell] / (double)values[cell];
            weight += 1 / ratios[count++];
        }
    sort_doubles(ratios, count);
    weight /= 2;
    for (size_t i = 0; i < count; i++) {
        weight -= 1 / ratios[i];
        if (weight <= 0)
            return ratios[i];
    }
    return 1;
}

scast_status baselines_fill(const struct evaluation *e, const struct baseline_values *values,
                            const struct samples *training, size_t fold, scast_error *err)
{
    size_t cells = training->timeline.cell_count;
    double *ratios = malloc(cells * sizeof *ratios);
    if (!ratios)
        return FAIL_MEMORY(err);
    double factors[BASELINES];
    for (size_t b = 0; b < BASELINES; b++) {
        factors[b] = best_factor(ratios, values->of[b], training);
        for (size_t cell = 0; cell < cells; cell++) {
            size_t used = values->of[b][cell] > 0 ? b : BASELINE_CONSTANT;
            if (e->fold_of[cell] == fold)
                e->methods[b].cells[cell].mib_s = (float)factors[used] * values->of[used][cell];
        }
    }
    free(ratios);
    return SCAST_OK;
}

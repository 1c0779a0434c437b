#include "campaign/drift.h"

#include "base/stats.h"

static const double DISTURBED_BELOW = 0.7; /* of the median */

/* A least-squares line of the logarithms of bandwidth against the runs' indices. */
static void fit_trend(struct reference_drift *out, const double *logs, double tolerance)
{
    double count = (double)out->runs;
    double mean = mean_of(logs, out->runs);
    double index_squares = count * (count * count - 1) / 12; /* about the mean index */
    double slope = 0;
    for (size_t i = 0; i < out->runs; i++)
        slope += ((double)i - (count - 1) / 2) * (logs[i] - mean) / index_squares;
    double squares = 0;
    for (size_t i = 0; i < out->runs; i++)
        squares += pow(logs[i] - mean - slope * ((double)i - (count - 1) / 2), 2);
    out->spread = sqrt(squares / (count - 2));
    out->change = exp(slope * (count - 1));
    out->may_drift = !is_near_peak(smaller(out->change, 1), larger(out->change, 1), tolerance);
    out->has_drifted = out->may_drift &&
                       fabs(slope) > student_95(out->runs - 2) * out->spread / sqrt(index_squares);
}

scast_status drift_read(struct reference_drift *out, struct arena *arena, const struct campaign *c,
                        scast_error *err)
{
    const struct journal *journal = &c->journal;
    *out = (struct reference_drift){.median = NAN, .lowest = NAN, .spread = NAN, .change = NAN};
    double *logs = ARENA_NEW(arena, double, journal->count);
    TRY_MEMORY(logs, err);
    for (const struct trial *t = journal->trials; t < journal->trials + journal->count; t++)
        if (t->kind == TRIAL_REFERENCE && t->end == TRIAL_OK && c->reference &&
            planner_find(&c->planner, &t->pattern, t->asked) == c->reference)
            logs[out->runs++] = log(t->result.mib_s);
    if (out->runs > 2)
        fit_trend(out, logs, c->planner.options.tolerance);
    if (out->runs == 0)
        return SCAST_OK;
    sort_doubles(logs, out->runs);
    out->median = exp(quantile_of_sorted(logs, out->runs, 0.5));
    out->lowest = exp(logs[0]);
    for (size_t i = 0; i < out->runs; i++)
        out->disturbed += exp(logs[i]) < DISTURBED_BELOW * out->median;
    return SCAST_OK;
}

#include "campaign/health.h"

#include "base/stats.h"

/* The scan takes at most this share of each limit. */
static const double SCAN_SHARE = 0.2;
static const double SLOW_BELOW = 0.75;     /* of the median, in both of two runs */
static const double DISTURBED_BELOW = 0.7; /* of the median */

static bool is_below(const struct target_speed *speed, double median)
{
    return speed->mib_s < SLOW_BELOW * median;
}

scast_status scan_read(struct scan *out, struct arena *arena, const struct campaign *c,
                       scast_error *err)
{
    size_t count = c->targets.count;
    *out = (struct scan){.count = count, .speeds = ARENA_NEW(arena, struct target_speed, count)};
    double *sorted = ARENA_NEW(arena, double, count);
    TRY_MEMORY(!arena->failed, err);
    for (size_t i = 0; i < count; i++) {
        struct target_speed *speed = &out->speeds[i];
        *speed = (struct target_speed){.target = &c->targets.list[i], .mib_s = NAN};
        for (const struct trial *t = c->journal.trials; t < c->journal.trials + c->journal.count;
             t++)
            if (t->kind == TRIAL_SCAN && t->target == speed->target->id) {
                speed->mib_s = fmax(speed->mib_s, t->end == TRIAL_OK ? t->result.mib_s : 0);
                speed->runs++;
            }
        if (speed->mib_s > 0)
            sorted[out->scanned++] = speed->mib_s;
    }
    sort_doubles(sorted, out->scanned);
    out->median = out->scanned > 0 ? quantile_of_sorted(sorted, out->scanned, 0.5) : NAN;
    for (size_t i = 0; i < count; i++)
        out->speeds[i].is_slow = out->speeds[i].runs > 1 && is_below(&out->speeds[i], out->median);
    return SCAST_OK;
}

bool scan_next(struct trial *out, const struct scan *scan, const struct campaign *c)
{
    const struct journal *journal = &c->journal;
    const struct budget *budget = &c->budget;
    size_t launched = 0;
    for (size_t i = c->resumed; i < journal->count; i++)
        launched += journal->trials[i].was_launched;
    /* Two launches without a result speak against the launcher, and not against the targets. */
    if ((scan->scanned == 0 && launched >= 2) ||
        (double)journal->count + 1 > SCAN_SHARE * budget->runs ||
        journal->seconds > SCAN_SHARE * budget->seconds ||
        journal->bytes > SCAN_SHARE * budget->bytes)
        return false;
    const struct target_speed *next = NULL;
    for (const struct target_speed *s = scan->speeds; s < scan->speeds + scan->count; s++) {
        bool is_suspect = s->runs == 1 && scan->scanned > 2 && is_below(s, scan->median);
        if (s->target->is_usable && (is_suspect || (s->runs == 0 && !next)))
            next = s;
    }
    if (!next)
        return false;
    /* One node's part of the reference run, in one file. */
    *out = (struct trial){.kind = TRIAL_SCAN,
                          .pattern = c->reference->curve->pattern,
                          .asked = {1, c->reference->striping.stripe_size},
                          .target = next->target->id};
    double *value = out->pattern.value;
    value[FEATURE_PROCS] /= value[FEATURE_NODES];
    value[FEATURE_TOTALDATA] = ceil(value[FEATURE_TOTALDATA] / value[FEATURE_NODES]);
    value[FEATURE_NODES] = 1;
    value[FEATURE_FILESTRATEGY] = SHARED_FILE;
    value[FEATURE_OPERATION] = OPERATION_WRITE;
    return true;
}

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

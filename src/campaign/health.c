#include "campaign/health.h"

#include "base/stats.h"
#include "campaign/reference.h"
#include "campaign/room.h"

/* The scan takes at most this share of what a start may spend; less once it has seen all. */
static const double SCAN_SHARE = 0.2, RESCAN_SHARE = 0.05;
static const double SLOW_BELOW = 0.75;     /* of the median, in both of two runs */
static const double DISTURBED_BELOW = 0.7; /* of the median */

static bool is_below(double mib_s, double median)
{
    return mib_s < SLOW_BELOW * median;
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
        *speed =
            (struct target_speed){.target = &c->targets.list[i], .mib_s = NAN, .last_mib_s = NAN};
        for (size_t j = 0; j < c->journal.count; j++) {
            const struct trial *t = &c->journal.trials[j];
            if (t->kind != TRIAL_SCAN || t->target != speed->target->id || trial_is_disturbed(t))
                continue;
            double mib_s = t->end == TRIAL_OK ? t->result.mib_s : 0;
            speed->mib_s = fmax(speed->last_mib_s, mib_s);
            speed->last_mib_s = mib_s;
            speed->last_trial = j;
            speed->runs++;
        }
        out->usable += speed->target->is_usable;
        out->untimed += speed->target->is_usable && speed->runs == 0;
        if (speed->mib_s > 0)
            sorted[out->scanned++] = speed->mib_s;
    }
    sort_doubles(sorted, out->scanned);
    out->median = out->scanned > 0 ? quantile_of_sorted(sorted, out->scanned, 0.5) : NAN;
    for (size_t i = 0; i < count; i++)
        out->speeds[i].is_slow =
            out->speeds[i].runs > 1 && is_below(out->speeds[i].mib_s, out->median);
    return SCAST_OK;
}

scast_status scan_start(struct campaign *c, scast_error *err)
{
    if (c->request->no_scan || !c->can_place || c->fs->resource != RESOURCE_TARGETS)
        return SCAST_OK;
    struct scan scan;
    TRY(scan_read(&scan, &c->fs->memory, c, err));
    double share = scan.untimed > 0 ? SCAN_SHARE : RESCAN_SHARE;
    c->scan_left = (struct budget){.runs = share * (c->budget.runs - (double)c->journal.count),
                                   .seconds = share * (c->budget.seconds - c->journal.seconds),
                                   .bytes = share * (c->budget.bytes - c->journal.bytes)};
    if (c->request->more > 0 && scan.untimed > 0) /* however few runs a day has, it gets on */
        c->scan_left.runs = larger(c->scan_left.runs, 1);
    return SCAST_OK;
}

void scan_charge(struct campaign *c, double seconds, double bytes)
{
    c->scan_left.runs--;
    c->scan_left.seconds -= seconds;
    c->scan_left.bytes -= bytes;
}

/* First one that has just looked slow, then one that was never timed, and under --more the one that
 * an earlier start timed longest ago. */
static const struct target_speed *next_target(const struct scan *scan, const struct campaign *c,
                                              double bytes)
{
    const struct target_speed *untimed = NULL;
    const struct target_speed *oldest = NULL;
    for (const struct target_speed *s = scan->speeds; s < scan->speeds + scan->count; s++) {
        if (!s->target->is_usable || bytes > room_on_target(s->target))
            continue;
        if (!s->is_slow && scan->scanned > 2 && is_below(s->last_mib_s, scan->median))
            return s;
        if (s->runs == 0)
            untimed = untimed ? untimed : s;
        else if (s->last_trial < (oldest ? oldest->last_trial : c->resumed))
            oldest = s;
    }
    return untimed || c->request->more <= 0 ? untimed : oldest;
}

/* One node's part of the reference run, in one file. */
static struct trial scan_trial(const struct plan_cell *reference)
{
    struct trial trial = {.kind = TRIAL_SCAN,
                          .pattern = reference->curve->pattern,
                          .asked = {1, reference->striping.stripe_size}};
    double *value = trial.pattern.value;
    value[FEATURE_PROCS] /= value[FEATURE_NODES];
    value[FEATURE_TOTALDATA] = ceil(value[FEATURE_TOTALDATA] / value[FEATURE_NODES]);
    value[FEATURE_NODES] = 1;
    value[FEATURE_FILESTRATEGY] = SHARED_FILE;
    value[FEATURE_OPERATION] = OPERATION_WRITE;
    return trial;
}

scast_status scan_next(struct trial *out, bool *has_one, struct campaign *c, scast_error *err)
{
    struct budget *left = &c->scan_left;
    *has_one = false;
    if (!c->reference || left->runs < 1 || left->seconds <= 0 || left->bytes <= 0)
        return SCAST_OK;
    struct scan scan;
    TRY(scan_read(&scan, &c->fs->memory, c, err));
    size_t launched = 0;
    for (size_t i = c->resumed; i < c->journal.count; i++)
        launched += c->journal.trials[i].kind == TRIAL_SCAN && c->journal.trials[i].was_launched;
    *out = scan_trial(c->reference);
    struct run_size size = run_size_of(c, &out->pattern, 1);
    size.on_one_target = 0; /* it gets its own target, and not the fullest */
    const struct target_speed *next = next_target(&scan, c, size.stored);
    /* Two launches without a result speak against the launcher, and not against the targets. */
    *has_one = next && (scan.scanned > 0 || launched < 2) && room_limit(c, size) == STOP_NONE;
    if (*has_one)
        out->target = next->target->id;
    else
        left->runs = 0;
    return SCAST_OK;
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
        if (is_reference_result(c, t) && !t->is_busy)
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

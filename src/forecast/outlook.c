#include "forecast/outlook.h"

#include <stdlib.h>
#include <string.h>

#include "base/stats.h"
#include "forecast/activity.h"

/* A series that swings by less of a target's peak is taken as steady, which saves most of the time.
 */
static const double LEAST_SWING = 0.02;

/* A step is part of a burst if it is this far up from the series' floor to its top. */
static const double BURST_FROM = 0.25;

/* The steps of its kind over which a level is averaged. */
static const double LEVEL_STEPS = 16;

static int compare_targets(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void outlook_order_targets(struct outlook *o)
{
    qsort(o->targets, o->target_count, sizeof *o->targets, compare_targets);
    size_t kept = 0;
    for (size_t t = 0; t < o->target_count; t++)
        if (kept == 0 || o->targets[t] != o->targets[kept - 1])
            o->targets[kept++] = o->targets[t];
    o->target_count = kept;
}

size_t outlook_place(const struct outlook *o, uint32_t target)
{
    const uint32_t *found =
        bsearch(&target, o->targets, o->target_count, sizeof target, compare_targets);
    return found ? (size_t)(found - o->targets) : SIZE_MAX;
}

/* A target is seldom quite idle, so its bursts are those above its own floor. */
static double burst_threshold(const struct outlook_series *s, double target_mib_s)
{
    double sorted[OUTLOOK_PAST];
    for (size_t k = 0; k < s->length; k++)
        sorted[k] = s->past[k];
    sort_doubles(sorted, s->length);
    double floor = quantile_of_sorted(sorted, s->length, 0.05);
    double swing = quantile_of_sorted(sorted, s->length, 0.99) - floor;
    return swing > LEAST_SWING * target_mib_s ? floor + BURST_FROM * swing : INFINITY;
}

static bool foresee(struct outlook_series *s, double target_mib_s)
{
    double threshold = s->length > 0 ? burst_threshold(s, target_mib_s) : INFINITY;
    struct activity activity = activity_new(NULL);
    double levels[2] = {0}; /* in pauses and in bursts */
    double steps[2] = {0};
    for (size_t k = 0; k < s->length; k++) {
        bool is_burst = s->past[k] > threshold;
        steps[is_burst] = smaller(steps[is_burst] + 1, LEVEL_STEPS);
        levels[is_burst] += (s->past[k] - levels[is_burst]) / steps[is_burst];
        if (isfinite(threshold))
            activity_observe(&activity, is_burst ? s->past[k] : 0);
    }
    double chances[OUTLOOK_AHEAD] = {0};
    if (isfinite(threshold) && !activity_chances(chances, OUTLOOK_AHEAD, &activity))
        return false;
    double swing = larger(levels[1] - levels[0], 0);
    for (size_t k = 0; k < OUTLOOK_AHEAD; k++) {
        s->mib_s[k] = (float)(larger(levels[0], 0) + chances[k] * swing);
        s->deviation[k] = (float)(sqrt(chances[k] * (1 - chances[k])) * swing);
    }
    return true;
}

scast_status outlook_foresee(struct outlook *o, struct arena *arena, scast_error *err)
{
    for (struct outlook_series *s = o->series; s < o->series + o->series_count; s++) {
        s->mib_s = ARENA_NEW(arena, float, OUTLOOK_AHEAD);
        s->deviation = ARENA_NEW(arena, float, OUTLOOK_AHEAD);
        TRY_MEMORY(s->mib_s && s->deviation && foresee(s, o->target_mib_s), err);
    }
    return SCAST_OK;
}

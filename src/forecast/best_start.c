#include "forecast/best_start.h"

#include <string.h>
#include <unistd.h>

#include "base/keyset.h"
#include "base/random.h"
#include "forecast/slowdown.h"

enum { STARTS = 256 };

/* A smaller share of the write's time is not worth a wait. */
static const double LEAST_GAIN = 0.1;

/* Jobs that all took the very best start would meet there. So each draws from the starts that have
 * this share of the best gain. */
static const double NEARLY_BEST = 0.9;

/* A write seldom gets the peak of all its targets. */
static const struct estimate PEAK_TIMES = {1.25, 0.8, 3};

/* A time that the user gives comes from earlier runs, and the next run will differ from them. */
static const struct estimate GIVEN_TIMES = {1, 0.75, 4.0 / 3};

static const double CLOCK_SKEW = 60;

struct timing {
    double step, alone, delay; /* the last from the load's time to now */
    double demand;             /* the share of a target that the write takes alone */
    /* For the mean, the low and the high load, in each step and then for all time beyond. */
    double slowdown[3][OUTLOOK_AHEAD + 1];
};

static double seconds_from(const struct timing *t, const double *slowdown, double wait)
{
    double start = t->delay + wait;
    double time = start;
    double left = t->alone;
    size_t k = (size_t)smaller(start / t->step, OUTLOOK_AHEAD);
    for (; k < OUTLOOK_AHEAD && time + left * slowdown[k] > (double)(k + 1) * t->step; k++) {
        left -= ((double)(k + 1) * t->step - time) / slowdown[k];
        time = (double)(k + 1) * t->step;
    }
    return time - start + left * slowdown[k];
}

static struct estimate seconds_after(const struct timing *t, double wait)
{
    return (struct estimate){seconds_from(t, t->slowdown[0], wait),
                             seconds_from(t, t->slowdown[1], wait),
                             seconds_from(t, t->slowdown[2], wait)};
}

static void set_slowdowns(struct timing *t, const struct load_ahead *ahead, double mib)
{
    double own = mib / t->alone / (double)ahead->count;
    double capacity = larger(ahead->target_mib_s, own);
    t->demand = own / capacity;
    for (size_t k = 0; k < OUTLOOK_AHEAD; k++) {
        double loads[] = {ahead->mib_s[k].mean, ahead->mib_s[k].low, ahead->mib_s[k].high};
        for (size_t i = 0; i < COUNT_OF(loads); i++) {
            struct estimate load = {.mean = loads[i] / capacity};
            t->slowdown[i][k] = slowdown_under(load, t->demand).mean;
            t->slowdown[i][OUTLOOK_AHEAD] += t->slowdown[i][k] / OUTLOOK_AHEAD;
        }
    }
}

/* Adds to the doubt of the load that of how targets are shared, and that of the time alone. */
static struct estimate with_all_doubts(struct estimate seconds, struct estimate alone)
{
    struct estimate sharing = slowdown_under((struct estimate){seconds.mean / alone.mean - 1,
                                                               seconds.mean / alone.mean - 1,
                                                               seconds.mean / alone.mean - 1},
                                             1);
    struct estimate load = {1, seconds.low / seconds.mean, seconds.high / seconds.mean};
    return estimate_product(estimate_product(alone, sharing), load);
}

/* Its range has only the doubt of the load, as the others cannot turn a gain into a loss. */
static struct estimate gain_of(struct estimate now, struct estimate then)
{
    double gain = now.mean - then.mean;
    return (struct estimate){gain, gain - hypot(now.mean - now.low, then.high - then.mean),
                             gain + hypot(now.high - now.mean, then.mean - then.low)};
}

/* Jobs that ask at the same moment cannot see each other. There may be such jobs if others use the
 * targets at all. That matters if two like writes slow each other, and the window can part them. */
static bool may_meet_others(const struct timing *t, double within)
{
    double worst = 1;
    for (size_t k = 0; k < OUTLOOK_AHEAD; k++)
        worst = larger(worst, t->slowdown[2][k]);
    double beside_twin = slowdown_under((struct estimate){.mean = t->demand}, t->demand).mean;
    return smaller(worst, beside_twin) > 1 + LEAST_GAIN && within > t->alone;
}

/* Whether a start is neither clearly slower than now, nor than one at a random time. */
static bool is_no_worse(struct estimate gain, double mean_gain, double least)
{
    return (gain.high >= 0 || gain.mean > -least) && gain.mean > mean_gain - least;
}

static void choose(struct best_start *out, const struct timing *t, uint64_t seed)
{
    struct estimate now = seconds_after(t, 0);
    struct estimate gains[STARTS + 1];
    double best = 0;
    double best_sure = 0;
    double mean = 0;
    for (size_t i = 0; i <= STARTS; i++) {
        gains[i] = gain_of(now, seconds_after(t, out->within * (double)i / STARTS));
        best = larger(best, gains[i].mean);
        best_sure = larger(best_sure, gains[i].low > 0 ? gains[i].mean : 0);
        mean += gains[i].mean / (STARTS + 1);
    }
    double least = LEAST_GAIN * now.mean;
    out->verdict = now.mean - t->alone < least ? START_IS_QUIET
                   : best < least              ? START_NO_RHYTHM
                   : best_sure < least         ? START_IN_DOUBT
                                               : START_LATER;
    out->now = out->then = with_all_doubts(now, out->alone);
    out->gain = (struct estimate){0};
    bool gains_surely = out->verdict == START_LATER;
    if (!gains_surely && !may_meet_others(t, out->within))
        return;
    struct random random = random_stream(seed, 0);
    size_t chosen = 0;
    for (size_t i = 0, seen = 0; i <= STARTS; i++) {
        bool suits = gains_surely ? gains[i].low > 0 &&
                                        gains[i].mean >= larger(NEARLY_BEST * best_sure, least)
                                  : is_no_worse(gains[i], mean, least);
        if (suits && random_below(&random, ++seen) == 0)
            chosen = i;
    }
    double drawn = out->within * (double)chosen / STARTS;
    if (!gains_surely) {
        out->stagger = drawn;
        return;
    }
    out->wait = drawn;
    out->then = with_all_doubts(seconds_after(t, drawn), out->alone);
    struct estimate scale = {1, out->now.low / out->now.mean, out->now.high / out->now.mean};
    out->gain = estimate_product(gains[chosen], scale);
}

struct best_start best_start_of(const struct load_ahead *ahead, const struct start_question *q)
{
    static const struct estimate UNKNOWN = {NAN, NAN, NAN};
    struct best_start out = {START_STALE_LOAD, 0, 0, 0, q->alone, UNKNOWN, UNKNOWN, UNKNOWN};
    double at_peak = q->mib / (double)ahead->count / ahead->target_mib_s;
    if (!is_known(q->alone.mean) && ahead->target_mib_s > 0)
        out.alone = estimate_product((struct estimate){at_peak, at_peak, at_peak}, PEAK_TIMES);
    double delay = q->now - ahead->time;
    double reach = OUTLOOK_AHEAD * ahead->step - larger(delay, 0);
    if (delay > ahead->stale_after || delay < -CLOCK_SKEW || reach <= 0)
        return out;
    out.within = smaller(q->within, reach);
    out.verdict = START_IS_QUIET;
    if (!is_known(out.alone.mean)) /* no target has moved a byte */
        return out;
    struct timing timing = {
        .step = ahead->step, .alone = out.alone.mean, .delay = larger(delay, 0)};
    set_slowdowns(&timing, ahead, q->mib);
    choose(&out, &timing, q->seed);
    return out;
}

struct estimate given_seconds(double seconds)
{
    return (struct estimate){seconds, seconds * GIVEN_TIMES.low, seconds * GIVEN_TIMES.high};
}

uint64_t start_seed(const char *job)
{
    char host[256] = "";
    if (job)
        return hash_bytes(job, strlen(job));
    (void)gethostname(host, sizeof host - 1); /* the process alone will do */
    return hash_bytes(host, strlen(host)) + (uint64_t)getpid();
}

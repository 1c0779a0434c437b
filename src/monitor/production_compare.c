#include "monitor/production_compare.h"

#include "base/stats.h"
#include "monitor/daily_series.h"

/* With this many switches from one count to the other, the median is proof against one change. */
enum { ALTERNATING = 3, RUNS_BESIDE_SWITCH = 8, LEAST_RUNS = 2, LEAST_CONTROLS = 3 };
enum { MAX_CONTROLS = 64 };

/* All are of logarithms. Production runs scatter by this much, until a series shows otherwise. */
static const double USUAL_NOISE = 0.25;

/* What no number of runs removes: whoever changes a count may change more, or do so under load. */
static const double CONFOUNDING = 0.12;

/* Other jobs that moved by more than this show a change of the file system. */
static const double MAX_CHANGE = 0.15;

static const double MAX_GAP_SECONDS = 45 * DAY_SECONDS;

/* The variance of a median, against that of a mean. */
static const double MEDIAN_PENALTY = M_PI / 2;

double median_speed(const struct timed_speed *runs, size_t count)
{
    double values[SERIES_SAMPLES];
    for (size_t i = 0; i < count; i++)
        values[i] = runs[i].value;
    return quartiles_of(values, count).median;
}

/* The variance of one run. It goes by the steps from each to the next, which a change hardly moves.
 */
static double noise_of(const struct run_series *series)
{
    static const double PRIOR_RUNS = 3;
    double squares = PRIOR_RUNS * USUAL_NOISE * USUAL_NOISE;
    for (size_t i = 1; i < series->sample_count; i++)
        squares += pow(series->samples[i].value - series->samples[i - 1].value, 2) / 2;
    return squares / (PRIOR_RUNS + (double)series->sample_count - 1);
}

/* Runs of one series that follow each other. */
struct stretch {
    const struct timed_speed *runs;
    size_t count;
};

static double end_of(struct stretch s)
{
    return s.runs[s.count - 1].time;
}

static struct stretch runs_between(const struct run_series *series, double from, double to)
{
    struct stretch s = {series->samples, 0};
    const struct timed_speed *end = series->samples + series->sample_count;
    while (s.runs < end && s.runs->time < from)
        s.runs++;
    while (s.runs + s.count < end && s.runs[s.count].time <= to)
        s.count++;
    return s;
}

static double shift_between(struct stretch before, struct stretch after)
{
    return median_speed(after.runs, after.count) - median_speed(before.runs, before.count);
}

static double share_of_noise(struct stretch before, struct stretch after)
{
    return 1 / (double)before.count + 1 / (double)after.count;
}

/* By how much other jobs of that operation moved between the two stretches, beyond their noise, as
 * a mean square: a change can slow some and speed up others. NAN if too few ran in both. */
static double change_between(struct stretch before, struct stretch after,
                             const struct run_series *own, const struct production_runs *all)
{
    double middle = (end_of(before) + after.runs->time) / 2;
    double sum = 0;
    double mean = 0;
    size_t controls = 0;
    for (const struct run_series *s = all->series;
         s < all->series + all->count && controls < MAX_CONTROLS; s++) {
        if (s->kind == own->kind || s->sample_count < 2 ||
            islessgreater(s->pattern.value[FEATURE_OPERATION],
                          own->pattern.value[FEATURE_OPERATION]))
            continue;
        struct stretch then = runs_between(s, before.runs->time - DAY_SECONDS,
                                           smaller(end_of(before) + DAY_SECONDS, middle));
        struct stretch now = runs_between(s, larger(after.runs->time - DAY_SECONDS, middle + 1),
                                          end_of(after) + DAY_SECONDS);
        if (then.count == 0 || now.count == 0)
            continue;
        double shift = shift_between(then, now);
        sum += shift * shift - noise_of(s) * share_of_noise(then, now);
        mean += shift;
        controls++;
    }
    return controls < LEAST_CONTROLS
               ? NAN
               : larger(sum / (double)controls, pow(mean / (double)controls, 2));
}

/* A change from one count to the other, with the runs next to it. */
struct count_switch {
    struct stretch before, after;
    double gain;
};

static size_t find_switches(struct count_switch out[2 * SERIES_SAMPLES],
                            const struct run_series *const pair[2])
{
    size_t at[2] = {0, 0};
    size_t count = 0;
    struct stretch last = {NULL, 0};
    for (size_t side = pair[1]->samples->time < pair[0]->samples->time;
         at[side] < pair[side]->sample_count; side = !side) {
        double until =
            at[!side] < pair[!side]->sample_count ? pair[!side]->samples[at[!side]].time : HUGE_VAL;
        struct stretch next = {pair[side]->samples + at[side], 0};
        for (; at[side] < pair[side]->sample_count && next.runs[next.count].time <= until;
             at[side]++)
            next.count++;
        size_t kept = size_min(next.count, RUNS_BESIDE_SWITCH);
        struct stretch first = {next.runs, kept};
        if (last.count > 0 && next.runs->time - end_of(last) <= MAX_GAP_SECONDS)
            out[count++] =
                (struct count_switch){last, first, (side ? 1 : -1) * shift_between(last, first)};
        last = (struct stretch){next.runs + next.count - kept, kept};
    }
    return count;
}

bool series_compare(struct count_comparison *out, const struct run_series *first,
                    const struct run_series *second, const struct production_runs *all)
{
    if (!first->application || size_min(first->sample_count, second->sample_count) < LEAST_RUNS)
        return false;
    struct count_switch switches[2 * SERIES_SAMPLES];
    size_t count = find_switches(switches, (const struct run_series *const[]){first, second});
    double gains[2 * SERIES_SAMPLES];
    size_t kept = 0;
    double share = 0;
    double drift = 0;
    for (const struct count_switch *s = switches; s < switches + count; s++) {
        double change = count >= ALTERNATING ? 0 : change_between(s->before, s->after, first, all);
        if (!(change <= MAX_CHANGE * MAX_CHANGE))
            continue;
        drift = count >= ALTERNATING ? 0 : larger(drift, change + CONFOUNDING * CONFOUNDING);
        share += share_of_noise(s->before, s->after);
        gains[kept++] = s->gain;
    }
    if (kept == 0)
        return false;
    /* Two switches share the runs between them, so they are worth little more than one. */
    double noise = MEDIAN_PENALTY * (noise_of(first) + noise_of(second)) / 2 * share /
                   (double)kept / ((double)(kept + 1) / 2);
    *out = (struct count_comparison){.gain = quartiles_of(gains, kept).median,
                                     .variance = noise + drift + CONFOUNDING * CONFOUNDING};
    return true;
}

#include "monitor/daily_series.h"

#include <math.h>
#include <string.h>

#include "base/stats.h"

enum { MIN_STEP_DAYS = 3, MAX_STEP_DAYS = 10, MIN_DAYS_BEFORE = 8, MAX_SORTED = 64 };
enum { DOUBTFUL_DAYS = 5, RETURN_DAYS = 7 };

/* A slow day tends to follow a slow day, so each tells less than an independent one would. */
static const double INDEPENDENCE = 0.7;
static const double ORDINARY_DAY_PENALTY = 2;
static const double FALSE_ALARMS_A_YEAR = 1;

static const double FARTHEST_RUN = 0.5;

double quantile_of_floats(const float *values, size_t count, double share)
{
    double sorted[MAX_SORTED] = {0};
    count = size_min(count, MAX_SORTED);
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return count > 0 ? quantile_of_sorted(sorted, count, share) : 0;
}

/* A mean in which no run lies far from the median: it shows that some runs were slow, and not how
 * slow the worst was. */
static double typical_of(const float *values, size_t count)
{
    double median = quantile_of_floats(values, count, 0.5);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += smaller(larger(values[i] - median, -FARTHEST_RUN), FARTHEST_RUN);
    return median + sum / (double)count;
}

/* How unlike the days before `first` those from there to `end` are, as a logarithm of the odds. A
 * day counts by how rarely one was as far out before, so a pattern that often dips needs more. */
static double evidence_from(double *shift, const struct daily_series *series, size_t first,
                            size_t end, double least_shift)
{
    const float *days = series->values;
    double level = quantile_of_floats(days, first, 0.5);
    *shift = quantile_of_floats(days + first, end - first, 0.5) - level;
    if (fabs(*shift) < least_shift || (days[first] - level) / *shift < 0.5 ||
        (days[end - 1] - level) / *shift < 0.5)
        return 0;
    /* Days that are far slower still count only as far as the least of the step does. */
    double bar = copysign(smaller(fabs(*shift) / 2, 2 * least_shift), *shift);
    double before = 0;
    double since = 0;
    for (size_t day = 0; day < end; day++)
        *(day < first ? &before : &since) += (days[day] - level) / bar >= 1;
    double chance = (before + 0.5) / ((double)first + 1);
    return -INDEPENDENCE * since * log(chance) -
           ORDINARY_DAY_PENALTY * ((double)(end - first) - since);
}

/* The way back from a step that was barely news is too small to be a step itself, so this looks for
 * a week of days at the former level. The older days stay as they are. */
static bool find_return(struct series_step *step, struct daily_series *series, size_t end)
{
    size_t first = end - RETURN_DAYS;
    if (series->last_shift == 0 || series->starts[first] <= series->settled)
        return false;
    double left = quantile_of_floats(series->values + first, RETURN_DAYS, 0.5) - series->former;
    if (fabs(left / series->last_shift) > 1.0 / 3 ||
        (series->values[first] - series->former) / series->last_shift > 0.5)
        return false;
    *step = (struct series_step){.since = series->starts[first], .is_only_return = true};
    series->last_shift = 0;
    return true;
}

static bool find_step(struct series_step *step, struct daily_series *series, size_t end,
                      double least_shift, size_t series_watched)
{
    if (end < MIN_DAYS_BEFORE + MIN_STEP_DAYS)
        return false;
    double best = log((double)series_watched * 365 / FALSE_ALARMS_A_YEAR);
    size_t found = 0;
    for (size_t first = end - MIN_STEP_DAYS;
         first >= MIN_DAYS_BEFORE && end - first <= MAX_STEP_DAYS &&
         series->starts[first] > series->settled;
         first--) {
        double shift;
        double evidence = evidence_from(&shift, series, first, end, least_shift);
        if (evidence > best) {
            best = evidence;
            found = first;
            *step = (struct series_step){series->starts[first],
                                         series->starts[first - DOUBTFUL_DAYS], shift, false};
        }
    }
    if (!found)
        return find_return(step, series, end);
    series->former = (float)quantile_of_floats(series->values, found, 0.5);
    series->last_shift = (float)step->shift;
    for (size_t day = 0; day < found; day++)
        series->values[day] += (float)step->shift;
    series->settled = series->starts[end - 1];
    return true;
}

static void open_day(struct daily_series *series, double time)
{
    if (series->days == SERIES_DAYS) {
        series->days--;
        memmove(series->values, series->values + 1, series->days * sizeof *series->values);
        memmove(series->starts, series->starts + 1, series->days * sizeof *series->starts);
    }
    series->starts[series->days++] = (uint32_t)smaller(larger(time, 0), UINT32_MAX);
    series->runs_before = series->runs_today;
    series->runs_today = 0;
}

bool daily_series_counts_today(const struct daily_series *series)
{
    return 2 * (size_t)series->runs_today >= series->runs_before;
}

bool daily_series_add(struct series_step *step, struct daily_series *series, double time,
                      double value, double least_shift, size_t series_watched)
{
    if (series->days == 0 || time >= series->starts[series->days - 1] + NEW_DAY_AFTER)
        open_day(series, time);
    uint32_t runs = series->runs_today += series->runs_today < UINT32_MAX;
    float *today = &series->values[series->days - 1];
    if (runs <= DAY_SAMPLES) {
        series->samples[runs - 1] = (float)value;
        *today = (float)typical_of(series->samples, runs);
    } else {
        *today += (float)(smaller(larger(value - *today, -FARTHEST_RUN), FARTHEST_RUN) / runs);
        if (runs % DAY_SAMPLES != 0) /* one more run changes little, and the test takes long */
            return false;
    }
    bool counts_today = daily_series_counts_today(series);
    return (counts_today || runs == 1) &&
           find_step(step, series, series->days - !counts_today, least_shift, series_watched);
}

double daily_series_latest(const struct daily_series *series)
{
    return series->days > 0 ? series->values[series->days - 1] : 0;
}

void daily_series_codec(struct codec *codec, struct daily_series *series)
{
    codec_size(codec, &series->days, SERIES_DAYS);
    codec_u32(codec, &series->runs_today);
    codec_u32(codec, &series->runs_before);
    codec_u32(codec, &series->settled);
    codec_floats_in_place(codec, &series->former, 1);
    codec_floats_in_place(codec, &series->last_shift, 1);
    codec_floats_in_place(codec, series->values, series->days);
    codec_floats_in_place(codec, series->samples, size_min(series->runs_today, DAY_SAMPLES));
    for (size_t day = 0; day < series->days; day++)
        codec_u32(codec, &series->starts[day]);
}

#include "base/stats.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"

static const double NORMAL_95 = 1.959964;

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Moves the values below `limit` to the front, without a branch, and returns their number. */
static size_t partition_below(double *values, size_t count, double limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

/* Several times as fast as qsort, which takes over after so many bad pivots. */
/* NOLINTNEXTLINE(misc-no-recursion): it is at most `pivots` deep. */
static void quicksort(double *values, size_t count, unsigned pivots)
{
    for (; count > 12 && pivots > 0; pivots--) {
        double a = values[count / 4];
        double b = values[count / 2];
        double pivot = larger(smaller(a, b), smaller(larger(a, b), values[count - count / 4]));
        size_t done = partition_below(values, count, pivot);
        if (done > 0)
            quicksort(values, done, pivots - 1);
        else
            done = partition_below(values, count, nextafter(pivot, HUGE_VAL));
        values += done;
        count -= done;
    }
    if (pivots == 0) {
        qsort(values, count, sizeof *values, compare_doubles);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        double value = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

void sort_doubles(double *values, size_t count)
{
    quicksort(values, count, 48);
}

double quantile_of_sorted(const double *sorted, size_t count, double share)
{
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

double deviation_of(const double *values, size_t count)
{
    if (count < 2)
        return 0;
    double mean = mean_of(values, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return sqrt(squares / (double)(count - 1));
}

double student_95(size_t degrees)
{
    static const double exact[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571};
    if (degrees < COUNT_OF(exact))
        return exact[degrees];
    double inverse = 1 / (double)degrees; /* the series is within 0.5% from here on */
    return NORMAL_95 + 2.3723 * inverse + 2.8225 * inverse * inverse;
}

struct estimate estimate_signed_mean(const double *values, size_t count)
{
    double mean = mean_of(values, count);
    double margin = student_95(count - 1) * deviation_of(values, count) / sqrt((double)count);
    return (struct estimate){mean, mean - margin, mean + margin};
}

struct estimate estimate_mean(const double *values, size_t count)
{
    struct estimate estimate = estimate_signed_mean(values, count);
    estimate.low = estimate.low < 0 ? 0 : estimate.low;
    return estimate;
}

struct estimate estimate_share(const double *values, size_t count)
{
    double share = mean_of(values, count);
    double pull = NORMAL_95 * NORMAL_95 / (double)count;
    double centre = (share + pull / 2) / (1 + pull);
    double margin = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return (struct estimate){share, fmin(share, fmax(0, centre - margin)),
                             fmax(share, fmin(1, centre + margin))};
}

struct quartiles quartiles_of(double *values, size_t count)
{
    if (count == 0)
        return (struct quartiles){NAN, NAN, NAN, NAN, NAN};
    sort_doubles(values, count);
    return (struct quartiles){values[0], quantile_of_sorted(values, count, 0.25),
                              quantile_of_sorted(values, count, 0.5),
                              quantile_of_sorted(values, count, 0.75), values[count - 1]};
}

void covariation_add(struct covariation *sums, double x, double y)
{
    double weight = sums->count / (sums->count + 1);
    sums->count++;
    x -= sums->mean_x;
    y -= sums->mean_y;
    sums->xx += weight * x * x;
    sums->yy += weight * y * y;
    sums->xy += weight * x * y;
    sums->mean_x += x / sums->count;
    sums->mean_y += y / sums->count;
}

double correlation_of(const struct covariation *sums)
{
    return sums->xx > 0 && sums->yy > 0 ? sums->xy / sqrt(sums->xx) / sqrt(sums->yy) : NAN;
}

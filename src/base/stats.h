/* Summaries of samples. */
#pragma once

#include <stddef.h>

/* A mean with its 95% confidence interval. */
struct estimate {
    double mean, low, high;
};

void sort_doubles(double *values, size_t count);

/* Interpolates between sorted values; `count` is at least 1. */
double quantile_of_sorted(const double *sorted, size_t count, double share);

double mean_of(const double *values, size_t count);

/* The sample standard deviation; 0 for fewer than two values. */
double deviation_of(const double *values, size_t count);

/* The two-sided 95% point of Student's t distribution with that many degrees of freedom. */
double student_95(size_t degrees);

/* Student's interval, for values that cannot be negative. It is NaN for a single value. */
struct estimate estimate_mean(const double *values, size_t count);

/* The same for values of either sign, such as differences. */
struct estimate estimate_signed_mean(const double *values, size_t count);

/* Wilson's interval for values from 0 to 1, which does not shrink to nothing at 0% or 100%. */
struct estimate estimate_share(const double *values, size_t count);

/* What a box plot shows. */
struct quartiles {
    double least, lower, median, upper, most;
};

/* Sorts the values. All is NaN if there are none. */
struct quartiles quartiles_of(double *values, size_t count);

/* Sums for a straight line through pairs, added one at a time. Starts as {0}. */
struct covariation {
    double count, mean_x, mean_y, xx, yy, xy;
};

void covariation_add(struct covariation *sums, double x, double y);

/* Pearson's coefficient; NaN if either side is constant. */
double correlation_of(const struct covariation *sums);

/* A pattern's measured bandwidth against its layout, and the best count of Bandet et al. */
#pragma once

#include "data/measurement.h"

/* The paper's choice, after the run-to-run variability that it saw. */
#define DEFAULT_TOLERANCE 0.1

enum { MAX_CURVE_POINTS = 16384, MAX_FAILED_COUNTS = 8 };

struct curve_point {
    struct striping striping;
    double mib_s;  /* the median over repeats */
    double spread; /* the standard deviation of their logarithms */
    size_t runs;
};

struct curve {
    struct pattern pattern;
    struct curve_point *points; /* in the order of striping_compare; at least one */
    size_t length;
    uint32_t failed[MAX_FAILED_COUNTS]; /* the smallest counts at which every run failed */
    size_t failed_count;
};

/* Curves in the order of pattern_compare, so that the order of rows changes no result. */
struct curve_set {
    const struct platform *platform;
    struct curve *curves;
    size_t count;
};

/* The result borrows the platform of `runs`. */
scast_status curves_build(struct curve_set *out, struct arena *arena,
                          const struct measurements *runs, scast_error *err);

/* Whether a pattern was measured at two counts or more, and so has something to say about the
 * count. */
bool curve_is_sweep(const struct curve *curve);

size_t curves_count_sweeps(const struct curve_set *set);

bool curve_failed_at(const struct curve *curve, uint32_t count);

/* The curve of exactly this pattern among sorted ones, or NULL. */
struct curve *curves_find(struct curve *curves, size_t count, const struct pattern *pattern);

/* Equation 2: the point with the highest median. */
const struct curve_point *curve_peak(const struct curve *curve);

/* Equation 3: whether a bandwidth is within the tolerance of the peak. */
static inline bool is_near_peak(double mib_s, double peak, double tolerance)
{
    return mib_s >= (1 - tolerance) * peak * (1 - 1e-12); /* exactly 90% is in, however it rounds */
}

/* Definition 1: the smallest count near the peak, at its best stripe size. */
const struct curve_point *curve_best(const struct curve *curve, double tolerance);

/* The point nearest to a layout by ratio. Without a stripe size, the best at the nearest count. */
const struct curve_point *curve_nearest(const struct curve *curve, struct striping striping);

void curve_codec(struct codec *codec, const struct schema *schema, struct curve *curve);

/* The paper's metrics (section III-A), for advice on patterns whose curves were measured. */
#pragma once

#include "base/stats.h"
#include "data/curve.h"

enum metric {
    METRIC_ACCURACY,    /* the count is that of Definition 1 */
    METRIC_VALID,       /* equation 3 holds */
    METRIC_PREDICT_ERR, /* the distance to the count of Definition 1 */
    METRIC_LOW_ERR,     /* the part of that distance due to too few targets */
    METRIC_HIGH_ERR,    /* the part due to too many */
    METRIC_BDW_LOST,    /* against the count of Definition 1, not against the peak */
    METRIC_MEAN_COUNT,
    METRICS
};

#define NO_ESTIMATE ((struct estimate){.mean = NAN, .low = NAN, .high = NAN})

struct metric_values {
    double of[METRICS];
};

/* The metric's key in JSON and CSV. */
const char *metric_key(enum metric metric);

/* `chosen` is a point of `curve`. */
struct metric_values score_choice(const struct curve *curve, const struct curve_point *chosen,
                                  double tolerance);

/* Means over the patterns, with confidence intervals. `scratch` has room for `count` numbers. */
void score_summarize(struct estimate out[METRICS], const struct metric_values *values, size_t count,
                     double *scratch);

/* The mean of the largest tenth of the losses, which it sorts. NaN if there are none. */
double worst_tenth_of(double *losses, size_t count);

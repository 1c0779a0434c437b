/* The paper's metrics (section III-A), for advice on patterns whose curves were measured. */
#ifndef STUDY_SCORE_H
#define STUDY_SCORE_H

#include "base/stats.h"
#include "data/curve.h"

enum metric {
    METRIC_ACCURACY,    /* the count is that of Definition 1 */
    METRIC_VALID,       /* equation 3 holds */
    METRIC_PREDICT_ERR, /* the distance to the count of Definition 1 */
    METRIC_LOW_ERR,     /* its part from too few */
    METRIC_HIGH_ERR,    /* and from too many */
    METRIC_BDW_LOST,    /* against the count of Definition 1, not against the peak */
    METRIC_MEAN_COUNT,
    METRICS
};

struct marks {
    double of[METRICS];
};

/* As in JSON and CSV. */
const char *metric_key(enum metric metric);

/* `chosen` is a point of `curve`. */
struct marks score_choice(const struct curve *curve, const struct curve_point *chosen,
                          double tolerance);

/* Means over patterns. The intervals say how much a mean owes to the choice of patterns. `values`
 * has room for `count`. */
void score_summarize(struct estimate out[METRICS], const struct marks *marks, size_t count,
                     double *values);

/* The mean of the largest tenth. It sorts them. NaN if there are none. */
double worst_tenth_of(double *losses, size_t count);

#endif

/* What a table shows before any model is trained: section II-A of Bandet et al. */
#pragma once

#include "base/stats.h"
#include "model/encoder.h"

enum behaviour {
    BEHAVIOUR_NEUTRAL, /* the highest median is below 1.3 times the lowest */
    BEHAVIOUR_RISING,  /* of the two ends, only the largest count is near the peak */
    BEHAVIOUR_FALLING, /* only the smallest count is */
    BEHAVIOUR_PEAKED,  /* neither end is near the peak */
    BEHAVIOUR_DIPPED,  /* both ends are */
    BEHAVIOURS
};

enum { SHOWN_COMPONENTS = 4 };

/* The fastest point at the count of `*next`, whatever its stripe size. Moves `*next` on to the
 * curve's next count. */
const struct curve_point *fastest_at_count(const struct curve *curve, size_t *next);

const char *behaviour_name(enum behaviour behaviour);
enum behaviour behaviour_of(const struct curve *curve, double tolerance);

struct count_facts {
    uint32_t count;
    size_t best;                  /* the sweeps whose best count it is */
    size_t repeated;              /* the patterns that were run more than once at it */
    struct quartiles variability; /* of those runs: the standard deviation over the median */
};

struct survey {
    size_t sweeps;
    double **runs; /* for each curve, its runs' bandwidths, sorted by point and then by value */

    size_t count_count;
    struct count_facts *counts; /* ascending */

    /* Item 0 is over all runs, and item 1 + b over those of behaviour b. Variable MAX_FEATURES is
     * the count. */
    struct behaviour_facts {
        size_t patterns;
        struct covariation with_bandwidth[MAX_FEATURES + 1];
    } behaviours[1 + BEHAVIOURS];

    /* Principal component analysis of the encoded and standardized features. */
    struct encoder encoder;
    size_t components;
    double explained[SHOWN_COMPONENTS];             /* the share of the variance */
    double loadings[MAX_COLUMNS][SHOWN_COMPONENTS]; /* a column's correlation with a component */
};

scast_status survey_make(struct survey *out, struct arena *arena, const struct measurements *runs,
                         const struct curve_set *set, double tolerance, scast_error *err);

/* A model's answer to a question, with all that a person needs to judge it. */
#pragma once

#include "model/question.h"

enum { NEAREST_SHOWN = 3 };

struct advice_point {
    struct striping striping;
    double mib_s, low, high; /* the median and its 80% range; NAN from a classifier */
    double chance;           /* of being near the peak; from a classifier, its share of the votes */
    enum basis basis;
    /* The share by which its expected time, relative to that at the largest count in the measured
     * range, exceeds the ratio of their medians. 0 from there on, and unless the question asks for
     * it. */
    double doubt;
};

/* A feature that the question left out, and what each of its values would lead to. */
struct open_feature {
    size_t feature;
    bool matters; /* whether any answer differs from the advice */
    /* 0 if other features are open too: each answer would then rest on a few imputations. */
    size_t answer_count;
    struct answer {
        double value;
        struct striping striping;
    } * answers;
};

struct influence {
    size_t feature;
    double counts; /* what it adds to the usual count, or takes from it */
};

/* The nearest value of one feature that gives another count. */
struct turning_point {
    size_t feature;
    double value;
    struct striping striping;
    double distance; /* in doublings; another level of a category counts as one */
};

/* Why a job gets the count that it gets. */
struct explanation {
    /* The mean advice for measured patterns. With the influences it adds up to the job's. */
    double usual_count;
    size_t influence_count, turn_count;
    struct influence influences[MAX_FEATURES];    /* the strongest first */
    struct turning_point turns[2 * MAX_FEATURES]; /* down and up; the nearest first */
};

struct advice {
    struct pattern pattern; /* as asked */
    double tolerance;
    size_t point_count;
    struct advice_point *points; /* one a count, each at its best stripe size */
    const struct advice_point *chosen;
    bool more_may_help; /* the chosen count is the largest that was measured, and there may be more
                           targets */

    /* Of the measured counts that are not allowed, the fastest, if it beats the advice by more than
     * the tolerance. */
    bool has_barred;
    struct advice_point barred;
    bool is_restricted;           /* some measured count is not allowed */
    const struct curve *measured; /* the curve of exactly this pattern, or NULL */

    /* The counts between which finished jobs like this one have corrected the curve; else 0. */
    uint32_t least_compared, most_compared;

    bool has_current;
    bool current_size_is_open; /* no stripe size was given, so the best is assumed */
    struct advice_point current;
    double gain, gain_low, gain_high; /* chosen over current, with an 80% range */

    size_t outlier_count;
    struct outlier *outliers;
    size_t open_count;
    struct open_feature open[MAX_FEATURES];
    struct explanation *explanation; /* if the question asked for one; else NULL */
};

/* The advice lives in `arena`, and points into the model and the question's schema. */
scast_status advise(struct advice *out, struct arena *arena, const struct model *model,
                    const struct question *question, scast_error *err);

const char *basis_name(enum basis basis);

/* The measured patterns that are most like the job, the nearest first. Returns how many. */
size_t advice_nearest(const struct curve *out[NEAREST_SHOWN], const struct advice *advice,
                      const struct model *model);

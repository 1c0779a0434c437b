/* Why a job gets the count that it gets. */
#pragma once

#include "model/question.h"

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

struct explanation {
    /* The mean advice for measured patterns. With the influences it adds up to the job's. */
    double usual_count;
    size_t influence_count, turn_count;
    struct influence influences[MAX_FEATURES];    /* the strongest first */
    struct turning_point turns[2 * MAX_FEATURES]; /* down and up; the nearest first */
};

/* `advised` is the count that the question got. */
scast_status explanation_make(struct explanation *out, const struct model *model,
                              const struct question *question, double tolerance, uint32_t advised,
                              scast_error *err);

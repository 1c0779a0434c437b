/* What the shared model is told about one job in one step. */
#ifndef FORECAST_INPUTS_H
#define FORECAST_INPUTS_H

#include "forecast/playback.h"

/* They come in four groups, numbered by the knowledge that each needs. Hiding a group is the same
 * as not having that knowledge, which is how one model learns to do with and without. */
enum {
    SETTINGS_INPUTS = 35,
    TARGETS_INPUTS = 15,
    REQUESTS_INPUTS = 24,
    JOINT_INPUTS = 7,
    INPUTS = SETTINGS_INPUTS + TARGETS_INPUTS + REQUESTS_INPUTS + JOINT_INPUTS
};

/* Where each group begins, and the last ends. */
extern const size_t INPUT_GROUPS[KNOWLEDGES + 1];

struct inputs {
    float values[INPUTS]; /* NAN where a value is not known */
    float base[VIEWS];    /* the logarithm of the MiB/s that a formula expects */
    unsigned knows;
};

void inputs_of(struct inputs *out, const struct running_job *running_job,
               const struct job_set *job_set);

static inline enum view view_of(unsigned knows)
{
    return knows & KNOWS_TARGETS ? VIEW_PLACED : VIEW_BLIND;
}

/* Gives the values that training saw a mean of 0 and a deviation of 1. */
struct standardizer {
    float *mean, *factor;
};

/* An unknown value becomes the mean, and an outlier is drawn in. */
void inputs_standardize(struct inputs *inputs, const struct standardizer *standardizer);

/* A network's input: the values that `knows` allows, and a flag for each kind of knowledge. */
enum { SHOWN_INPUTS = INPUTS + 2 };
void inputs_show(float *to, const struct inputs *inputs, unsigned knows);

#endif

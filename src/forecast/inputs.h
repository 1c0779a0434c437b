/* The features from which the default model's networks forecast one job in one step. */
#pragma once

#include "forecast/playback.h"

/* The features form four groups, numbered by the knowledge that each needs. Training masks groups
 * at random, so one model serves with and without that knowledge. */
enum {
    SETTINGS_INPUTS = 35,
    TARGETS_INPUTS = 15,
    REQUESTS_INPUTS = 24,
    JOINT_INPUTS = 7,
    INPUTS = SETTINGS_INPUTS + TARGETS_INPUTS + REQUESTS_INPUTS + JOINT_INPUTS
};

struct net_inputs {
    float values[INPUTS];         /* NAN where a value is not known */
    float base[PLACEMENT_MODELS]; /* the logarithm of the MiB/s that the analytic model expects */
    unsigned knows;
};

void net_inputs_of(struct net_inputs *out, const struct running_job *job,
                   const struct job_set *job_set);

/* Scales each feature to a mean of 0 and a standard deviation of 1 on the training data. */
struct standardizer {
    float *mean, *factor;
};

/* An unknown value becomes the mean, and an outlier is clipped. */
void net_inputs_standardize(struct net_inputs *inputs, const struct standardizer *standardizer);

/* A network's input: the values that `knows` allows, and a flag for each kind of knowledge. */
enum { NETWORK_INPUTS = INPUTS + 2 };
void net_inputs_mask(float *to, const struct net_inputs *inputs, unsigned knows);

/* The I/O patterns of simulated applications. Each has its measured bandwidths, and the predictions
 * of models that were trained without it. */
#pragma once

#include "allocate/sharing.h"
#include "base/notes.h"
#include "data/curve.h"
#include "model/training.h"

struct app_profile {
    struct curve curve; /* as measured: each count that fits, at its best stripe size */
    double *predicted;  /* the MiB/s at each point, by the curve model */
    size_t advised[ALGORITHM_COUNT]; /* the index of the point that each model advises */
};

struct app_profiles {
    const struct platform *platform;
    size_t count;
    struct app_profile *list;
    bool has_predictions; /* there were enough patterns to hold one out */
};

scast_status app_profiles_find(struct app_profiles *out, struct arena *arena,
                               const struct curve_set *set, size_t targets,
                               const struct train_options *options, const struct progress *progress,
                               scast_error *err);

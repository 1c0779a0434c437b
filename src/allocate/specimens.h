/* The patterns that simulated applications have: how each really fares, and what models that never
 * saw it expect. */
#ifndef ALLOCATE_SPECIMENS_H
#define ALLOCATE_SPECIMENS_H

#include "advise/training.h"
#include "allocate/sharing.h"
#include "base/notes.h"
#include "data/curve.h"

struct specimen {
    struct curve curve; /* as measured: each count that fits, at its best stripe size */
    double *predicted;  /* the MiB/s at those, by the model of curves */
    size_t advised[ALGORITHM_COUNT]; /* the number of a point, for the models that were asked */
};

struct specimens {
    const struct setting *setting;
    size_t count;
    struct specimen *list;
    bool has_predictions; /* there were patterns enough to hold one out */
};

scast_status specimens_find(struct specimens *out, struct arena *arena, const struct curve_set *set,
                            size_t targets, const struct train_options *options,
                            const struct progress *progress, scast_error *err);

#endif

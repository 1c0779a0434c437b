/* Trains a model for each split, and tries it on that split's patterns. */
#ifndef STUDY_EXPERIMENT_H
#define STUDY_EXPERIMENT_H

#include "base/notes.h"
#include "study/attempts.h"

/* How training departs from the whole table. {0} does not. */
struct variant {
    const bool *excluded; /* curves; or NULL */
    double share_dropped; /* of the other curves, at random */
    uint32_t hidden;      /* a bit for each feature that the model does not get */
};

struct experiment {
    enum algorithm algorithm;
    struct variant variant;
    struct attempts
        attempts; /* from attempts_new. A split that leaves nothing to learn from gets none */
    struct model **models; /* to keep those of the first `kept` splits in; else NULL */
    size_t kept;
};

/* The options' algorithm is not used. The caller frees the kept models, also on failure. */
scast_status experiments_run(struct experiment *list, size_t count,
                             const struct train_options *options, const struct progress *progress,
                             const char *stage, scast_error *err);

#endif

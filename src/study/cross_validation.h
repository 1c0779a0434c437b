/* Cross-validation: trains a model for each split, and tests it on that split's patterns. */
#pragma once

#include "base/notes.h"
#include "study/choices.h"

/* What is withheld from training. {0} withholds nothing. */
struct training_variant {
    const bool *excluded; /* a flag for each curve, or NULL */
    bool is_by_behaviour; /* curves were excluded for their shape, not for a feature */
    double share_dropped; /* of the other curves, at random */
    uint32_t hidden;      /* a bit for each feature that the model does not get */
};

struct cross_validation {
    enum algorithm algorithm;
    struct training_variant variant;
    struct choice_table choices;
    struct model **models; /* receives the models of the first `kept` splits */
    size_t kept;
};

/* Runs the whole list in parallel, ignoring `options->algorithm`. A split that leaves nothing to
 * train on makes no choices. The caller frees the kept models, also on failure. */
scast_status cross_validate(struct cross_validation *list, size_t count,
                            const struct train_options *options, const struct progress *progress,
                            const char *stage, scast_error *err);

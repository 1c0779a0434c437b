/* The whole patterns that a question may stand for, when it leaves features out. */
#ifndef MODEL_GUESS_H
#define MODEL_GUESS_H

#include "model/model.h"

enum { MAX_GUESSES = 48 };

struct guess {
    struct pattern pattern;
    double weight; /* they add up to 1 */
};

/* Fills what is left out with the values of measured patterns, each as often as it was measured,
 * and drops the features that the model lacks. A whole pattern gives one guess. */
scast_status guesses_make(struct guess **out, size_t *count, struct arena *arena,
                          const struct model *model, const struct schema *schema,
                          const struct pattern *asked, scast_error *err);

#endif

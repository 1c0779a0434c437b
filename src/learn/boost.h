/* Gradient boosting of classes: XGBoost's softmax objective, with its default settings. */
#pragma once

#include "learn/matrix.h"
#include "learn/tree.h"

struct boost {
    size_t classes, rounds;
    struct tree *trees; /* rounds × classes; a leaf's value adds to its class's score */
};

scast_status boost_fit(struct boost *out, struct arena *arena, const struct matrix *x,
                       const struct labels *labels, size_t rounds, size_t threads,
                       scast_error *err);

void boost_predict(const struct boost *boost, const float *x, double *probabilities);

void boost_codec(struct codec *codec, struct boost *boost, size_t columns, size_t classes);

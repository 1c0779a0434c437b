/* The nearest rows by Euclidean distance, and the classifier that lets them vote. */
#pragma once

#include "base/codec.h"
#include "learn/matrix.h"

enum { MAX_NEIGHBOURS = 100 };

struct neighbour {
    size_t row;
    float squared_distance;
};

/* Finds up to `wanted`, nearest first, the earlier row winning a tie, and returns how many. Columns
 * in which `x` is NaN do not count. */
size_t neighbours_find(struct neighbour *out, size_t wanted, const struct matrix *rows,
                       const float *x);

struct knn {
    size_t k;
    struct matrix x;
    struct labels labels;
};

scast_status knn_fit(struct knn *out, struct arena *arena, const struct matrix *x,
                     const struct labels *labels, size_t k, scast_error *err);

void knn_predict(const struct knn *knn, const float *x, double *probabilities);

void knn_codec(struct codec *codec, struct knn *knn, size_t columns, size_t classes);

/* The nearest rows by Euclidean distance, and the classifier that lets them vote. */
#pragma once

#include "base/codec.h"
#include "learn/matrix.h"

enum { MAX_NEIGHBOURS = 100 };

/* Rows to measure distances to. */
struct point_set {
    struct matrix x;
    float *by_column; /* the same values, so that neighbouring rows fill a vector */
};

/* Shares the values of `x`. */
scast_status point_set_make(struct point_set *out, struct arena *arena, const struct matrix *x,
                            scast_error *err);

void point_set_codec(struct codec *codec, struct point_set *set, size_t rows, size_t columns);

/* To `count` rows from `first` on. Columns in which `x` is NaN do not count. */
void squared_distances(float *out, const struct point_set *set, size_t first, size_t count,
                       const float *x);

struct neighbour {
    size_t row;
    float squared_distance;
};

/* Finds up to `wanted`, nearest first, the earlier row winning a tie, and returns how many. */
size_t neighbours_find(struct neighbour *out, size_t wanted, const struct point_set *set,
                       const float *x);

struct knn {
    size_t k;
    struct point_set points;
    struct labels labels;
};

scast_status knn_fit(struct knn *out, struct arena *arena, const struct matrix *x,
                     const struct labels *labels, size_t k, scast_error *err);

void knn_predict(const struct knn *knn, const float *x, double *probabilities);

void knn_codec(struct codec *codec, struct knn *knn, size_t columns, size_t classes);

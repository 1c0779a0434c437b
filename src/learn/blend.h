/* Predicts a vector by Extra Trees and Gaussian processes together.
 *
 * Trees follow sudden changes and a process follows trends. A vector is split into its level (the
 * mean of its values) and its shape (the rest), because the level varies far more and would take
 * all the attention. Each learner counts in inverse proportion to its held-out squared error.
 */
#pragma once

#include "learn/forest.h"
#include "learn/gp.h"
#include "learn/pca.h"

/* The level and the two main components of the shape get a process each; the rest share one. */
enum { BLEND_PROCESSES = 4 };

struct blend {
    size_t width;
    struct forest forest; /* its outputs are the shape, then the level */
    struct pca shapes;
    struct gp processes[BLEND_PROCESSES];
    double forest_share_of_shape, forest_share_of_level;
};

/* `y` and `held_out` are rows × width; the latter receives each row as predicted without it.
 * The options' `min_leaf` is here the largest that may be chosen. */
scast_status blend_fit(struct blend *out, struct arena *arena, const struct matrix *x,
                       const double *y, size_t width, double *held_out,
                       struct forest_options options, scast_error *err);

void blend_predict(const struct blend *blend, const float *x, double *y);

void blend_codec(struct codec *codec, struct blend *blend, size_t columns, size_t width);

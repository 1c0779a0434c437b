/* Least squares, as a network of one layer. */
#pragma once

#include "learn/matrix.h"
#include "learn/network.h"

/* Collinear inputs share their weight, as in the minimum-norm solution. */
scast_status linear_fit(struct network *out, float **weights, struct arena *arena,
                        struct arena *scratch, const struct matrix *x, const struct matrix *y,
                        scast_error *err);

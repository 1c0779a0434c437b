/* Gaussian process regression: a Matérn 3/2 kernel with a length for each column, plus a constant.
 *
 * Lengths and noise maximize the marginal likelihood, so nothing is tuned by hand. Several outputs
 * may share them, each with its own scale. Columns should span about 0 to 1.
 */
#pragma once

#include "base/codec.h"
#include "learn/matrix.h"

/* The cost is cubic in the points, so larger inputs are sampled. */
enum { MAX_GP_POINTS = 512, MAX_GP_OUTPUTS = 16 };

struct gp {
    size_t columns, points, outputs;
    double noise;            /* its variance, relative to the signal's */
    double *inverse_lengths; /* one for each column */
    double *positions;       /* columns × points, divided by the lengths */
    double *coefficients;    /* outputs × points */
    double *mean;            /* for each output */
};

/* `y` has `outputs` values for each row, `stride` apart. `held_out` is laid out alike
 * and receives the prediction for each row from the others. */
struct gp_targets {
    size_t outputs, stride;
    const double *y;
    double *held_out;
};

scast_status gp_fit(struct gp *out, struct arena *arena, const struct matrix *x,
                    struct gp_targets targets, uint64_t seed, scast_error *err);

void gp_predict(const struct gp *gp, const float *x, double *outputs);

void gp_codec(struct codec *codec, struct gp *gp, size_t columns, size_t outputs);

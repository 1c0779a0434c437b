/* Fills the gaps in rows of related values, by expectation maximization.
 *
 * A row is taken to be its expected values plus a Gaussian residual, whose covariance is learned.
 * What a row shows of its residual then tells about the part that is missing.
 */
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "learn/matrix.h"

enum { MAX_WIDTH = 128 };

struct completion {
    /* Set by the caller. */
    size_t rows, width;
    const double *observed; /* rows × width, NaN in the gaps; every row has a value */
    const double *prior;    /* width × width: the covariance before any data */
    /* Whether a whole row may lie anywhere, so that only the differences within it count. That is
     * safer, but learns nothing from rows with a single value. */
    bool free_offset;

    double *expected, *filled; /* rows × width */
    double *covariance;
    size_t known; /* values */
    double *factor, *gains, *gap_covariance, *scatter;
};

scast_status completion_start(struct completion *c, struct arena *arena, scast_error *err);

/* Fills the gaps, after the caller has put its best predictions into `expected`. */
void completion_update(struct completion *c);

/* Fills the gaps (NaN) in one residual with a random draw of what they might be. */
void completion_draw(struct completion *c, double *residual, struct random *random);

/* A draw from a zero-mean Gaussian. Destroys `covariance`. */
void draw_gaussian(double *out, double *covariance, size_t width, struct random *random);

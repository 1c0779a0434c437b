#include "learn/linear.h"

#include "learn/linalg.h"

static const double RIDGE = 1e-9; /* for each row; it matters only where inputs are collinear */

/* The lower triangle of XᵀX and the rows of YᵀX, where X ends with a column of ones. */
static void add_row(double *squares, double *products, double *values, size_t n, const float *y,
                    size_t outputs)
{
    for (size_t i = 0; i < n; i++) {
        if (values[i] == 0)
            continue;
        for (size_t j = 0; j <= i; j++)
            squares[i * n + j] += values[i] * values[j];
        for (size_t k = 0; k < outputs; k++)
            products[k * n + i] += values[i] * (double)y[k];
    }
}

static scast_status solve(float *weights, size_t stride, struct arena *scratch,
                          const struct matrix *x, const struct matrix *y, scast_error *err)
{
    size_t n = x->columns + 1;
    double *squares = ARENA_NEW(scratch, double, (n * n));
    double *products = ARENA_NEW(scratch, double, (y->columns * n));
    double *values = ARENA_NEW(scratch, double, n);
    TRY_MEMORY(!scratch->failed, err);
    for (size_t row = 0; row < x->rows; row++) {
        for (size_t i = 0; i < n; i++)
            values[i] = i < x->columns ? (double)matrix_row(x, row)[i] : 1;
        add_row(squares, products, values, n, matrix_row(y, row), y->columns);
    }
    for (size_t i = 0; i < n; i++)
        squares[i * n + i] += RIDGE * (double)x->rows;
    if (!cholesky(squares, n))
        return FAIL(err, SCAST_EINPUT, "the linear model has no solution for these values");
    for (size_t k = 0; k < y->columns; k++) {
        cholesky_solve(squares, products + k * n, n);
        for (size_t i = 0; i < n; i++)
            weights[i * stride + k] = (float)products[k * n + i];
    }
    return SCAST_OK;
}

scast_status linear_fit(struct network *out, float **weights, struct arena *arena,
                        const struct matrix *x, const struct matrix *y, scast_error *err)
{
    *out = (struct network){.inputs = x->columns,
                            .layer_count = 1,
                            .layers = {{.kind = LAYER_DENSE, .width = y->columns}}};
    network_lay_out(out);
    *weights = aligned_floats(arena, out->weight_count);
    TRY_MEMORY(*weights, err);
    struct arena scratch = {0};
    scast_status status = solve(*weights, out->layers->sums, &scratch, x, y, err);
    arena_free(&scratch);
    return status;
}

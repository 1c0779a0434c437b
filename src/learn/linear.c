#include "learn/linear.h"

#include "learn/linalg.h"

static const double RIDGE = 1e-9; /* for each row; it matters only where inputs are collinear */

scast_status linear_fit(struct network *out, float **weights, struct arena *arena,
                        struct arena *scratch, const struct matrix *x, const struct matrix *y,
                        scast_error *err)
{
    *out = (struct network){.inputs = x->columns,
                            .layer_count = 1,
                            .layers = {{.kind = LAYER_DENSE, .width = y->columns}}};
    network_lay_out(out);
    *weights = aligned_floats(arena, out->weight_count);
    size_t n = x->columns + 1;                             /* X ends with a column of ones */
    double *squares = ARENA_NEW(scratch, double, (n * n)); /* the lower triangle of XᵀX */
    double *products = ARENA_NEW(scratch, double, (y->columns * n)); /* YᵀX */
    double *values = ARENA_NEW(scratch, double, n);
    TRY_MEMORY(*weights && !scratch->failed, err);
    for (size_t row = 0; row < x->rows; row++)
        for (size_t i = 0; i < n; i++) {
            values[i] = i < x->columns ? (double)matrix_row(x, row)[i] : 1;
            if (values[i] == 0)
                continue;
            for (size_t j = 0; j <= i; j++)
                squares[i * n + j] += values[i] * values[j];
            for (size_t k = 0; k < y->columns; k++)
                products[k * n + i] += values[i] * (double)matrix_row(y, row)[k];
        }
    for (size_t i = 0; i < n; i++)
        squares[i * n + i] += RIDGE * (double)x->rows;
    if (!cholesky(squares, n))
        return FAIL(err, SCAST_EINPUT, "the linear model has no solution for these values");
    for (size_t k = 0; k < y->columns; k++) {
        cholesky_solve(squares, products + k * n, n);
        for (size_t i = 0; i < n; i++)
            (*weights)[i * out->layers->sums + k] = (float)products[k * n + i];
    }
    return SCAST_OK;
}

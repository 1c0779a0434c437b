/* All three solve triangular systems for a block of right-hand sides, which lie side by side in
 * `work`. So each entry of the factor is loaded once a block, and the sums stay in registers. */
#include "learn/inverse.h"

#include "base/memory.h"
#include "learn/vector.h"

enum { VECTORS = INVERSE_BLOCK / VECTOR_LENGTH };

/* Row j of `work` loses its rows from `begin` to `end`, each times its factor, and is scaled. */
static void eliminate(double *work, size_t j, const double *factors, size_t begin, size_t end,
                      double scale)
{
    double_vector *rows = (double_vector *)work;
    double_vector sums[VECTORS];
    for (size_t v = 0; v < VECTORS; v++)
        sums[v] = rows[j * VECTORS + v];
    for (size_t k = begin; k < end; k++)
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] -= factors[k] * rows[k * VECTORS + v];
    for (size_t v = 0; v < VECTORS; v++)
        rows[j * VECTORS + v] = sums[v] * scale;
}

/* The same for rows j and `next` at once, which halves the loads. The latter also loses row j. */
static void eliminate_two(double *work, const double *factor, size_t n, size_t j, size_t next,
                          size_t begin, size_t end)
{
    double_vector *rows = (double_vector *)work;
    double_vector sums[VECTORS];
    double_vector next_sums[VECTORS];
    for (size_t v = 0; v < VECTORS; v++) {
        sums[v] = rows[j * VECTORS + v];
        next_sums[v] = rows[next * VECTORS + v];
    }
    for (size_t k = begin; k < end; k++)
        for (size_t v = 0; v < VECTORS; v++) {
            sums[v] -= factor[j * n + k] * rows[k * VECTORS + v];
            next_sums[v] -= factor[next * n + k] * rows[k * VECTORS + v];
        }
    double scale = 1 / factor[j * n + j];
    double next_scale = 1 / factor[next * n + next];
    double link = factor[next * n + j];
    for (size_t v = 0; v < VECTORS; v++) {
        sums[v] = rows[j * VECTORS + v] = sums[v] * scale;
        rows[next * VECTORS + v] = (next_sums[v] - link * sums[v]) * next_scale;
    }
}

static void solve_forward(double *work, const double *factor, size_t n, size_t begin, size_t end)
{
    size_t j = begin;
    for (; j + 1 < end; j += 2)
        eliminate_two(work, factor, n, j, j + 1, begin, j);
    if (j < end)
        eliminate(work, j, factor + j * n, begin, j, 1 / factor[j * n + j]);
}

ALSO_FOR_AVX bool cholesky_blocked(double *a, double *work, size_t n)
{
    for (size_t first = 0; first < n; first += INVERSE_BLOCK) {
        size_t end = size_min(first + INVERSE_BLOCK, n);
        memset(work, 0, end * INVERSE_BLOCK * sizeof *work);
        for (size_t i = first; i < end; i++)
            for (size_t j = 0; j <= i; j++)
                work[j * INVERSE_BLOCK + i - first] = a[i * n + j];
        solve_forward(work, a, n, 0, first);
        for (size_t j = first; j < end; j++) {
            double *row = a + j * n;
            for (size_t k = 0; k < j; k++)
                row[k] = work[k * INVERSE_BLOCK + j - first];
            eliminate(work, j, row, 0, j, 1);
            double pivot = work[j * INVERSE_BLOCK + j - first];
            if (!(pivot > 0))
                return false;
            row[j] = sqrt(pivot);
            eliminate(work, j, row, 0, 0, 1 / row[j]);
        }
        for (size_t j = 0; j < end; j++)
            for (size_t i = size_max(first, j + 1); i < end; i++)
                a[j * n + i] = work[j * INVERSE_BLOCK + i - first];
    }
    return true;
}

/* A block of the columns of L⁻¹, which are zero above row `first`. */
static void invert_lower(double *work, const double *factor, size_t first, size_t n)
{
    memset(work, 0, n * INVERSE_BLOCK * sizeof *work);
    for (size_t j = first; j < size_min(first + INVERSE_BLOCK, n); j++)
        work[j * INVERSE_BLOCK + j - first] = 1;
    solve_forward(work, factor, n, first, n);
}

ALSO_FOR_AVX void cholesky_inverse(double *out, const double *factor, double *work, size_t n)
{
    for (size_t first = 0; first < n; first += INVERSE_BLOCK) {
        invert_lower(work, factor, first, n);
        size_t j = n;
        for (; j >= first + 2; j -= 2)
            eliminate_two(work, factor, n, j - 1, j - 2, j, n);
        if (j > first)
            eliminate(work, first, factor + first * n, j, n, 1 / factor[first * n + first]);
        for (j = first; j < n; j++)
            memcpy(out + j * n + first, work + j * INVERSE_BLOCK,
                   size_min(INVERSE_BLOCK, n - first) * sizeof *out);
    }
}

ALSO_FOR_AVX void cholesky_inverse_diagonal(double *out, const double *factor, double *work,
                                            size_t n)
{
    for (size_t first = 0; first < n; first += INVERSE_BLOCK) {
        double squares[INVERSE_BLOCK] = {0};
        invert_lower(work, factor, first, n);
        for (size_t j = first; j < n; j++)
            for (size_t i = 0; i < INVERSE_BLOCK; i++)
                squares[i] += work[j * INVERSE_BLOCK + i] * work[j * INVERSE_BLOCK + i];
        memcpy(out + first, squares, size_min(INVERSE_BLOCK, n - first) * sizeof *out);
    }
}

/* Small dense symmetric matrices, n × n, row after row. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Eight sums side by side, which a compiler can vectorize without changing the result. */
static inline double dot(const double *a, const double *b, size_t n)
{
    double sums[8] = {0};
    size_t i = 0;
    for (; i + 8 <= n; i += 8)
        for (size_t lane = 0; lane < 8; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    double rest = 0;
    for (; i < n; i++)
        rest += a[i] * b[i];
    return rest + ((sums[0] + sums[2]) + (sums[4] + sums[6])) +
           ((sums[1] + sums[3]) + (sums[5] + sums[7]));
}

/* Replaces the lower triangle with L, where A = L Lᵀ. False unless A is positive definite. */
bool cholesky(double *a, size_t n);

/* Replaces b with L⁻¹ b. */
void solve_lower(const double *factor, double *b, size_t n);

/* Replaces b with A⁻¹ b. */
void cholesky_solve(const double *factor, double *b, size_t n);

/* Eigenvalues, largest first, and their vectors as rows. Destroys `a`. */
void symmetric_eigen(double *values, double *vectors, double *a, size_t n);

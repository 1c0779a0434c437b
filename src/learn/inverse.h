/* Factors and inverts symmetric matrices of hundreds of rows, several times as fast as linalg.h
 * could. They are n × n, and `work` has room for n × INVERSE_BLOCK values. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { INVERSE_BLOCK = 16 };

/* Like cholesky(), but it also puts Lᵀ above the diagonal. */
bool cholesky_blocked(double *a, double *work, size_t n);

/* The lower triangle of A⁻¹, from the factor of cholesky_blocked(). */
void cholesky_inverse(double *out, const double *factor, double *work, size_t n);

/* The n values on the diagonal of A⁻¹, in half the time. */
void cholesky_inverse_diagonal(double *out, const double *factor, double *work, size_t n);

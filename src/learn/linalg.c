#include "learn/linalg.h"

#include <math.h>

#include "learn/vector.h"

bool cholesky(double *a, size_t n)
{
    /* Column by column, so that the entries of one pass do not wait for each other. */
    for (size_t j = 0; j < n; j++) {
        double *pivot_row = a + j * n;
        double pivot = pivot_row[j] - dot(pivot_row, pivot_row, j);
        if (!(pivot > 0))
            return false;
        pivot_row[j] = sqrt(pivot);
        double inverse = 1 / pivot_row[j];
        for (size_t i = j + 1; i < n; i++)
            a[i * n + j] = (a[i * n + j] - dot(a + i * n, pivot_row, j)) * inverse;
    }
    return true;
}

void solve_lower(const double *factor, double *b, size_t n)
{
    for (size_t i = 0; i < n; i++)
        b[i] = (b[i] - dot(factor + i * n, b, i)) / factor[i * n + i];
}

ALSO_FOR_AVX void cholesky_solve(const double *factor, double *b, size_t n)
{
    solve_lower(factor, b, n);
    for (size_t i = n; i-- > 0;) {
        double solved = b[i] /= factor[i * n + i];
        for (size_t j = 0; j < i; j++)
            b[j] -= factor[i * n + j] * solved;
    }
}

static void rotate(double *p, double *q, size_t n, size_t stride, double cosine, double sine)
{
    for (size_t i = 0; i < n * stride; i += stride) {
        double first = p[i];
        p[i] = cosine * first - sine * q[i];
        q[i] = sine * first + cosine * q[i];
    }
}

/* One sweep of Jacobi rotations. Returns whether any was needed. */
static bool sweep(double *a, double *vectors, size_t n, double negligible)
{
    bool rotated = false;
    for (size_t p = 0; p < n; p++)
        for (size_t q = p + 1; q < n; q++) {
            if (fabs(a[p * n + q]) <= negligible)
                continue;
            double ratio = (a[q * n + q] - a[p * n + p]) / (2 * a[p * n + q]);
            double tangent = copysign(1, ratio) / (fabs(ratio) + hypot(ratio, 1));
            double cosine = 1 / hypot(tangent, 1);
            rotate(a + p, a + q, n, n, cosine, tangent * cosine);
            rotate(a + p * n, a + q * n, n, 1, cosine, tangent * cosine);
            rotate(vectors + p * n, vectors + q * n, n, 1, cosine, tangent * cosine);
            rotated = true;
        }
    return rotated;
}

static void swap(double *a, double *b, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        double held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

void symmetric_eigen(double *values, double *vectors, double *a, size_t n)
{
    for (size_t i = 0; i < n * n; i++)
        vectors[i] = i % (n + 1) == 0;
    double negligible = 1e-14 * sqrt(dot(a, a, n * n));
    for (int sweeps = 0; sweeps < 50; sweeps++)
        if (!sweep(a, vectors, n, negligible))
            break;
    for (size_t i = 0; i < n; i++)
        values[i] = a[i * n + i];
    for (size_t i = 0; i < n; i++) {
        size_t largest = i;
        for (size_t j = i + 1; j < n; j++)
            largest = values[j] > values[largest] ? j : largest;
        swap(values + i, values + largest, 1);
        swap(vectors + i * n, vectors + largest * n, n);
    }
}

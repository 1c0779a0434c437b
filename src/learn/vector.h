/* Arithmetic on several doubles at once, with the same result on every processor. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { VECTOR_LENGTH = 4 };

/* It may lie wherever a double may. The compiler splits it for narrower registers. */
typedef double double_vector
    __attribute__((vector_size(VECTOR_LENGTH * sizeof(double)), aligned(sizeof(double))));

#define VECTOR_SUM(v) (((v)[0] + (v)[2]) + ((v)[1] + (v)[3]))

/* Compiles a function for AVX2 and AVX-512 as well, with all that it calls in its file, and the
 * loader picks the copy that the processor can run. All do the same operations in the same order.
 * ThreadSanitizer cannot run code as early as that choice is made. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 8 && !defined(__clang__) &&           \
    !defined(__SANITIZE_THREAD__)
#define ALSO_FOR_AVX __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define ALSO_FOR_AVX
#endif

/* The exponential of x from -700 to 700, with a relative error of at most 1e-11. A loop over it can
 * be vectorized, unlike one over the C library's. */
static inline double rough_exp(double x)
{
    static const double WHOLE = 0x1.8p52; /* adding it leaves an integer in the low bits */
    double shifted = x * M_LOG2E + WHOLE;
    double r = x - (shifted - WHOLE) * M_LN2;
    double r2 = r * r;
    double r4 = r2 * r2;
    double low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
    double middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
    double series = low + r4 * (middle + r4 * (1. / 40320 + r * (1. / 362880)));
    uint64_t exponent;
    uint64_t bits;
    memcpy(&exponent, &shifted, sizeof exponent);
    memcpy(&bits, &series, sizeof bits);
    bits += exponent << 52;
    memcpy(&series, &bits, sizeof series);
    return series;
}

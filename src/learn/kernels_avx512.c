/* For 32 registers of 16 lanes. The build gives this file alone the flag for AVX-512. */
#include "learn/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 16UL
#define TILE_ROWS 6
#define TILE_VECTORS 4
#include "learn/kernels_vector.h"

const struct kernels AVX512_KERNELS = KERNELS_NAMED("avx512");
#endif

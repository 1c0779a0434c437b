/* For 16 registers of 8 lanes. The build gives this file alone the flags for AVX2 and FMA. */
#include "learn/kernels.h"

#ifdef __x86_64__
#define LANES 8UL
#define TILE_ROWS 6
#define TILE_VECTORS 2
#include "learn/kernels_vector.h"

const struct kernels AVX2_KERNELS = KERNELS_NAMED("avx2");
#endif

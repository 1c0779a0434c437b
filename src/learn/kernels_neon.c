/* For 32 registers of 4 lanes, which every 64-bit Arm processor has. */
#include "learn/kernels.h"

#ifdef __aarch64__
#define LANES 4UL
#define TILE_ROWS 6
#define TILE_VECTORS 4
#include "learn/kernels_vector.h"

const struct kernels NEON_KERNELS = KERNELS_NAMED("neon");
#endif

/* Seeded random numbers (SplitMix64): the same on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

static inline uint64_t mix_bits(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

/* Each piece of parallel work takes its own stream, so that threads cannot change a result. */
static inline struct random random_stream(uint64_t seed, uint64_t stream)
{
    return (struct random){mix_bits(mix_bits(seed + 1) + stream)};
}

static inline uint64_t random_bits(struct random *random)
{
    random->state += 0x9E3779B97F4A7C15U;
    return mix_bits(random->state);
}

/* In [0, bound), for bounds far below 2^32. */
static inline uint32_t random_below(struct random *random, size_t bound)
{
    return (uint32_t)(((random_bits(random) >> 32) * bound) >> 32);
}

/* In [0, 1). */
static inline double random_unit(struct random *random)
{
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_normal(struct random *random);

/* Fills `order` with 0 to count - 1 in random order. */
void random_order(struct random *random, uint32_t *order, size_t count);

/* Adam (Kingma and Ba), with PyTorch's constants and decoupled weight decay. */
#ifndef LEARN_ADAM_H
#define LEARN_ADAM_H

#include <stddef.h>
#include <stdint.h>

/* The moments start at zero. */
struct adam {
    size_t count;
    float *mean, *square;
    uint64_t steps;
};

void adam_step(struct adam *adam, float *weights, const float *gradient, double rate, double decay);

#endif

/* The arithmetic of neural networks, once in plain C and once for each kind of vector unit. */
#ifndef LEARN_KERNELS_H
#define LEARN_KERNELS_H

#include <stdbool.h>
#include <stddef.h>

/* Every width that a kernel works across is a multiple of this. */
enum { KERNEL_WIDTH = 16, MAX_KERNEL_SETS = 4 };

static inline size_t padded_width(size_t width)
{
    return (width + KERNEL_WIDTH - 1) / KERNEL_WIDTH * KERNEL_WIDTH;
}

/* Models store these numbers. */
enum activation {
    ACTIVATION_NONE,
    ACTIVATION_RELU,
    ACTIVATION_TANH,
    ACTIVATION_SIGMOID,
    ACTIVATIONS
};

/* C = start + A B. A has two strides, so it may as well be a transpose. */
struct product {
    size_t rows, columns, depth;
    const float *a;
    size_t a_row, a_column;
    const float *b;
    size_t b_row;
    const float *start; /* C itself to add to it; one row with a stride of 0; or NULL for zeros */
    size_t start_row;
    float *c;
    size_t c_row;
    /* One row uses each value of B once, so it waits for memory. If B is used again and again,
     * going back through it every other time starts with what the nearest cache still holds. */
    bool goes_back;
};

/* One step of an LSTM for some rows. */
struct lstm_step {
    size_t rows, width;
    float *gates;            /* rows × 4 width: input, forget, candidate, output */
    const float *before;     /* rows × width: the cells */
    float *cells, *squashed; /* the new cells, and their tanh */
    float *hidden;
    size_t hidden_row;
};

struct kernels {
    const char *name;
    void (*multiply)(const struct product *product);
    void (*activate)(float *values, size_t count, enum activation activation);
    /* Replaces the sums in `gates` with their activations. */
    void (*lstm_forward)(const struct lstm_step *step);
    /* Replaces those with the derivatives by the sums. It reads the derivatives by the outputs from
     * `hidden`, and turns those by the new cells in `carried` into those by the old. */
    void (*lstm_backward)(const struct lstm_step *step, float *carried);
};

/* Those that this processor can run, the fastest first and the plain one last. */
size_t kernels_available(const struct kernels *out[MAX_KERNEL_SETS]);

/* The fastest, unless $STRIPECAST_KERNELS names another that is available. */
const struct kernels *kernels_choose(void);

extern const struct kernels PLAIN_KERNELS, AVX2_KERNELS, AVX512_KERNELS, NEON_KERNELS;

#endif

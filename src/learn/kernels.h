/* The arithmetic of neural networks, once in plain C and once for each kind of vector unit. */
#pragma once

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

struct operand {
    const float *values;
    size_t stride; /* from row to row */
};

/* C = start + A B. A has two strides, so it may as well be a transpose. */
struct product {
    size_t rows, columns, depth;
    struct operand a, b;
    size_t a_column;      /* the stride within a row of A */
    struct operand start; /* C itself to add to it; one row with a stride of 0; or NULL for zeros */
    struct {
        float *values;
        size_t stride;
    } c;
    /* One row uses each value of B once, so it waits for memory. If B is used again and again,
     * going back through it every other time starts with what the nearest cache still holds. */
    bool is_reversed;
};

/* One step of an LSTM for some rows. */
struct lstm_step {
    size_t rows, width;
    float *gates;             /* rows × 4 width: input, forget, candidate, output */
    const float *old_cells;   /* rows × width */
    float *cells, *cell_tanh; /* the new cells, and their tanh */
    float *hidden;
    size_t hidden_row;
};

struct kernels {
    const char *name;
    void (*multiply)(const struct product *product);
    void (*activate)(float *values, size_t count, enum activation activation);
    /* Replaces the sums in `gates` with their activations. */
    void (*lstm_forward)(const struct lstm_step *step);
    /* Replaces `gates` with the gradients of the sums. It reads the gradients of the outputs from
     * `hidden`, and turns `cell_grads` from those of the new cells into those of the old. */
    void (*lstm_backward)(const struct lstm_step *step, float *cell_grads);
};

/* The sets that this processor can run, the fastest first and the plain one last. */
size_t kernels_available(const struct kernels *out[MAX_KERNEL_SETS]);

/* The fastest, unless $STRIPECAST_KERNELS names another that is available. */
const struct kernels *kernels_choose(void);

/* The initializer of a set, in a file that defines the four functions. */
#define KERNELS_NAMED(label)                                                                       \
    {                                                                                              \
        .name = (label), .multiply = multiply, .activate = activate, .lstm_forward = lstm_forward, \
        .lstm_backward = lstm_backward                                                             \
    }

extern const struct kernels PLAIN_KERNELS, AVX2_KERNELS, AVX512_KERNELS, NEON_KERNELS;

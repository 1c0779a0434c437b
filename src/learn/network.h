/* A stack of dense and recurrent layers, which works on a batch of sequences. */
#pragma once

#include "base/codec.h"
#include "base/random.h"
#include "learn/kernels.h"

enum { MAX_LAYERS = 6, MAX_LAYER_WIDTH = 1024, MAX_SEQUENCE_STEPS = 128 };

/* Models store these numbers. */
enum layer_kind { LAYER_DENSE, LAYER_RNN, LAYER_LSTM, LAYER_KINDS };

struct layer {
    enum layer_kind kind;
    size_t width;               /* of a recurrent layer, a multiple of KERNEL_WIDTH */
    enum activation activation; /* of a dense layer */
    bool passes_input;          /* a recurrent layer's input follows its own output */
    bool takes_last_step;       /* a dense layer, and all after it, get the last step only */

    /* From network_lay_out. Its weights are a row of `sums` for each input, then for each of its
     * own outputs if it is recurrent, and last a row of biases. */
    size_t inputs, sums, outputs, offset;
};

/* The shape only. The weights are one array, which is kept apart. */
struct network {
    size_t inputs, layer_count;
    struct layer layers[MAX_LAYERS];
    size_t weight_count, state_size; /* from network_lay_out */
};

void network_lay_out(struct network *network);

static inline size_t layer_rows(const struct layer *layer)
{
    return layer->inputs + (layer->kind == LAYER_DENSE ? 0 : layer->width) + 1;
}

/* As Keras does, but with plain random numbers for the recurrent weights too. */
void network_initialize(float *weights, const struct network *network, struct random *random);

/* Sequences from the longest to the shortest, packed step after step, so none needs padding. */
struct packing {
    size_t steps;
    size_t rows[MAX_SEQUENCE_STEPS]; /* the sequences that reach each step */
};

/* One thread's buffers for a forward and a backward pass. */
struct network_pass {
    const struct network *network;
    const struct kernels *kernels;
    struct packing packing;
    size_t rows; /* of all steps */

    float *input; /* rows × the network's inputs; the caller fills it */
    struct layer_values {
        float *output, *output_grad; /* rows × the padded outputs */
        float *sums, *previous, *old_cells, *cells, *cell_tanh;
    } layers[MAX_LAYERS];
    float *transposed, *cell_grads;
};

/* `rows` is the most that a batch has, over all steps. False if memory ran out. */
bool network_pass_new(struct network_pass *out, struct arena *arena, const struct network *network,
                      size_t rows, bool for_training);

/* The caller has set the packing and the input. With `states`, each sequence starts from its own
 * and leaves its last there; they lie `state_row` floats apart. Returns the outputs. */
const float *network_forward(struct network_pass *pass, const float *weights, float *states,
                             size_t state_row);

static inline size_t network_output_stride(const struct network *network)
{
    return padded_width(network->layers[network->layer_count - 1].outputs);
}

/* Zeroed, and shaped like the outputs. The caller fills in the gradient of the loss. */
float *network_output_grad(struct network_pass *pass);

/* Adds to the `gradient` of the weights. It overwrites the values of the forward pass. */
void network_backward(struct network_pass *pass, const float *weights, float *gradient);

void network_codec(struct codec *codec, struct network *network);

/* Zeroed, and aligned for the widest vector. */
float *aligned_floats(struct arena *arena, size_t count);

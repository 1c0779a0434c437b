/* A network's shape and memory. passes.c computes with it. */
#include "learn/network.h"

#include <math.h>

enum { ALIGNMENT = 64 };

float *aligned_floats(struct arena *arena, size_t count)
{
    float *block = ARENA_NEW(arena, float, count + ALIGNMENT / sizeof(float));
    return block ? block + (ALIGNMENT - (uintptr_t)block % ALIGNMENT) % ALIGNMENT / sizeof(float)
                 : NULL;
}

void network_lay_out(struct network *network)
{
    size_t inputs = network->inputs;
    network->weight_count = network->state_size = 0;
    for (struct layer *l = network->layers; l < network->layers + network->layer_count; l++) {
        l->inputs = inputs;
        l->sums = padded_width(l->width) * (l->kind == LAYER_LSTM ? 4 : 1);
        l->outputs = inputs = l->width + (l->passes_input ? inputs : 0);
        l->offset = network->weight_count;
        network->weight_count += layer_rows(l) * l->sums;
        network->state_size += l->kind == LAYER_DENSE  ? 0
                               : l->kind == LAYER_LSTM ? 2 * l->width
                                                       : l->width;
    }
}

void network_initialize(float *weights, const struct network *network, struct random *random)
{
    for (const struct layer *l = network->layers; l < network->layers + network->layer_count; l++) {
        size_t used = l->kind == LAYER_DENSE ? l->width : l->sums; /* padding stays zero */
        for (size_t row = 0; row < layer_rows(l); row++) {
            double reach = sqrt(6 / (double)((row < l->inputs ? l->inputs : l->width) + used));
            float *values = weights + l->offset + row * l->sums;
            for (size_t j = 0; j < l->sums; j++) {
                bool is_forget = l->kind == LAYER_LSTM && j / l->width == 1;
                values[j] = row + 1 == layer_rows(l) ? (float)is_forget
                            : j < used ? (float)(reach * (2 * random_unit(random) - 1))
                                       : 0;
            }
        }
    }
}

bool pass_new(struct pass *out, struct arena *arena, const struct network *network, size_t rows,
              bool learns)
{
    *out = (struct pass){network, kernels_choose(),
                         .input = aligned_floats(arena, rows * network->inputs)};
    size_t largest = 0;
    size_t widest = 0;
    for (size_t i = 0; i < network->layer_count; i++) {
        const struct layer *l = &network->layers[i];
        struct layer_values *v = &out->layers[i];
        v->output = aligned_floats(arena, rows * padded_width(l->outputs));
        v->by_output = learns ? aligned_floats(arena, rows * padded_width(l->outputs)) : NULL;
        if (l->kind != LAYER_DENSE) {
            v->sums = aligned_floats(arena, rows * l->sums);
            v->previous = aligned_floats(arena, rows * l->width);
            widest = size_max(widest, l->width);
        }
        if (l->kind == LAYER_LSTM) {
            v->before = aligned_floats(arena, rows * l->width);
            v->cells = aligned_floats(arena, rows * l->width);
            v->squashed = aligned_floats(arena, rows * l->width);
        }
        largest = size_max(largest, l->sums * padded_width(size_max(l->inputs, l->width)));
    }
    out->transposed = learns ? aligned_floats(arena, largest) : NULL;
    out->carried = learns ? aligned_floats(arena, rows * widest) : NULL;
    return !arena->failed;
}

void network_codec(struct codec *codec, struct network *network)
{
    codec_size(codec, &network->inputs, MAX_LAYER_WIDTH);
    codec_size(codec, &network->layer_count, MAX_LAYERS);
    codec_require(codec, network->inputs > 0 && network->layer_count > 0);
    bool is_past_steps = false;
    for (struct layer *l = network->layers; l < network->layers + network->layer_count; l++) {
        size_t kind = l->kind;
        size_t activation = l->activation;
        codec_size(codec, &kind, LAYER_KINDS - 1);
        codec_size(codec, &activation, ACTIVATIONS - 1);
        codec_size(codec, &l->width, MAX_LAYER_WIDTH);
        codec_bool(codec, &l->passes_input);
        codec_bool(codec, &l->takes_last_step);
        l->kind = (enum layer_kind)kind;
        l->activation = (enum activation)activation;
        is_past_steps |= l->takes_last_step;
        codec_require(codec, l->width > 0 && (kind == LAYER_DENSE ? !l->passes_input
                                                                  : l->width % KERNEL_WIDTH == 0 &&
                                                                        !is_past_steps));
    }
    if (codec_reading(codec))
        network_lay_out(network);
}

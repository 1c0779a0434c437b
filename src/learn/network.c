#include "learn/network.h"

#include <math.h>
#include <string.h>

enum { ALIGNMENT = 64, CHANGE_DEPTH = 8 };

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

bool network_pass_new(struct network_pass *out, struct arena *arena, const struct network *network,
                      size_t rows, bool for_training)
{
    *out = (struct network_pass){.network = network,
                                 .kernels = kernels_choose(),
                                 .input = aligned_floats(arena, rows * network->inputs)};
    size_t largest = 0;
    size_t widest = 0;
    for (size_t i = 0; i < network->layer_count; i++) {
        const struct layer *l = &network->layers[i];
        struct layer_values *v = &out->layers[i];
        v->output = aligned_floats(arena, rows * padded_width(l->outputs));
        v->output_grad =
            for_training ? aligned_floats(arena, rows * padded_width(l->outputs)) : NULL;
        if (l->kind != LAYER_DENSE) {
            v->sums = aligned_floats(arena, rows * l->sums);
            v->previous = aligned_floats(arena, rows * l->width);
            widest = size_max(widest, l->width);
        }
        if (l->kind == LAYER_LSTM) {
            v->old_cells = aligned_floats(arena, rows * l->width);
            v->cells = aligned_floats(arena, rows * l->width);
            v->cell_tanh = aligned_floats(arena, rows * l->width);
        }
        largest = size_max(largest, l->sums * padded_width(size_max(l->inputs, l->width)));
    }
    out->transposed = for_training ? aligned_floats(arena, largest) : NULL;
    out->cell_grads = for_training ? aligned_floats(arena, rows * widest) : NULL;
    return !arena->failed;
}

/* Some rows of a matrix. */
struct block {
    float *values;
    size_t rows, stride;
};

static void copy_rows(float *to, size_t to_row, const float *from, size_t from_row, size_t rows,
                      size_t width)
{
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_row, from + row * from_row, width * sizeof *to);
}

/* What layer `index` takes: the input, or the outputs of the one before, or their gradients. */
static struct block layer_input(const struct network_pass *pass, size_t index, bool of_gradients)
{
    const struct network *network = pass->network;
    struct block block = {.values = pass->input, .rows = pass->rows, .stride = network->inputs};
    if (index > 0) {
        block.values =
            of_gradients ? pass->layers[index - 1].output_grad : pass->layers[index - 1].output;
        block.stride = padded_width(network->layers[index - 1].outputs);
    }
    for (size_t i = 0; i <= index; i++)
        if (network->layers[i].takes_last_step) {
            size_t last = pass->packing.rows[pass->packing.steps - 1];
            block.values += i == index ? (block.rows - last) * block.stride : 0;
            block.rows = last;
        }
    return block;
}

static struct lstm_step step_at(const struct layer *l, const struct layer_values *v, size_t first,
                                size_t rows, float *hidden)
{
    size_t stride = padded_width(l->outputs);
    size_t at = first * l->width;
    return (struct lstm_step){.rows = rows,
                              .width = l->width,
                              .gates = v->sums + first * l->sums,
                              .old_cells = v->old_cells + at,
                              .cells = v->cells + at,
                              .cell_tanh = v->cell_tanh + at,
                              .hidden = hidden + first * stride,
                              .hidden_row = stride};
}

static void load_states(float *to, const float *states, size_t state_row, size_t rows, size_t width)
{
    if (states)
        copy_rows(to, width, states, state_row, rows, width);
    else
        memset(to, 0, rows * width * sizeof *to);
}

/* Runs a recurrent layer through the steps. `sums` already holds the inputs' part. */
static void forward_recurrent(const struct network_pass *pass, const struct layer *l,
                              const struct layer_values *v, const float *weights, float *states,
                              size_t state_row)
{
    const struct packing *packing = &pass->packing;
    size_t n = l->width;
    size_t stride = padded_width(l->outputs);
    bool is_lstm = l->kind == LAYER_LSTM;
    load_states(v->previous, states, state_row, packing->rows[0], n);
    if (is_lstm)
        load_states(v->old_cells, states ? states + n : NULL, state_row, packing->rows[0], n);
    for (size_t t = 0, first = 0; t < packing->steps; first += packing->rows[t++]) {
        size_t rows = packing->rows[t];
        size_t next = t + 1 < packing->steps ? packing->rows[t + 1] : 0;
        float *sums = v->sums + first * l->sums;
        float *output = v->output + first * stride;
        if (t > 0 || states)
            pass->kernels->multiply(&(struct product){.rows = rows,
                                                      .columns = l->sums,
                                                      .depth = n,
                                                      .a = {v->previous + first * n, n},
                                                      .a_column = 1,
                                                      .b = {weights + l->inputs * l->sums, l->sums},
                                                      .start = {sums, l->sums},
                                                      .c = {sums, l->sums},
                                                      .is_reversed = t % 2 == 1});
        if (is_lstm) {
            struct lstm_step step = step_at(l, v, first, rows, v->output);
            pass->kernels->lstm_forward(&step);
            memcpy(v->old_cells + (first + rows) * n, step.cells, next * n * sizeof(float));
            if (states)
                copy_rows(states + n, state_row, step.cells, n, rows, n);
        } else {
            pass->kernels->activate(sums, rows * n, ACTIVATION_TANH);
            copy_rows(output, stride, sums, n, rows, n);
        }
        copy_rows(v->previous + (first + rows) * n, n, output, stride, next, n);
        if (states)
            copy_rows(states, state_row, output, stride, rows, n);
    }
}

/* A single sequence often repeats most of its inputs from step to step, as a job's settings do. So
 * each step's sums start from those of the step before, and add only what has changed. */
static void sum_changes(const struct network_pass *pass, const struct product *whole)
{
    static const float ZEROS[CHANGE_DEPTH];
    for (size_t row = 0; row < whole->rows; row++) {
        const float *inputs = whole->a.values + row * whole->a.stride;
        float *sums = whole->c.values + row * whole->c.stride;
        float changes[CHANGE_DEPTH];
        memcpy(sums, row > 0 ? sums - whole->c.stride : whole->start.values,
               whole->columns * sizeof *sums);
        for (size_t first = 0; first < whole->depth; first += CHANGE_DEPTH) {
            const float *former = row > 0 ? inputs - whole->a.stride + first : ZEROS;
            size_t depth = size_min(whole->depth - first, CHANGE_DEPTH);
            bool has_changed = false;
            for (size_t k = 0; k < depth; k++) {
                changes[k] = inputs[first + k] - former[k];
                has_changed |= changes[k] != 0;
            }
            if (has_changed)
                pass->kernels->multiply(&(struct product){
                    .rows = 1,
                    .columns = whole->columns,
                    .depth = depth,
                    .a = {changes, 0},
                    .a_column = 1,
                    .b = {whole->b.values + first * whole->b.stride, whole->b.stride},
                    .start = {sums, 0},
                    .c = {sums, 0}});
        }
    }
}

const float *network_forward(struct network_pass *pass, const float *weights, float *states,
                             size_t state_row)
{
    const struct network *network = pass->network;
    pass->rows = 0;
    for (size_t t = 0; t < pass->packing.steps; t++)
        pass->rows += pass->packing.rows[t];
    for (size_t i = 0; i < network->layer_count; i++) {
        const struct layer *l = &network->layers[i];
        const struct layer_values *v = &pass->layers[i];
        const float *own = weights + l->offset;
        const float *biases = own + (layer_rows(l) - 1) * l->sums;
        struct block x = layer_input(pass, i, false);
        float *sums = l->kind == LAYER_DENSE ? v->output : v->sums;
        struct product product = {.rows = x.rows,
                                  .columns = l->sums,
                                  .depth = l->inputs,
                                  .a = {x.values, x.stride},
                                  .a_column = 1,
                                  .b = {own, l->sums},
                                  .start = {biases, 0},
                                  .c = {sums, l->sums}};
        if (i == 0 && l->kind != LAYER_DENSE && pass->packing.rows[0] == 1)
            sum_changes(pass, &product);
        else
            pass->kernels->multiply(&product);
        if (l->kind == LAYER_DENSE) {
            pass->kernels->activate(sums, x.rows * l->sums, l->activation);
            continue;
        }
        forward_recurrent(pass, l, v, own, states, state_row);
        if (states)
            states += l->kind == LAYER_LSTM ? 2 * l->width : l->width;
        if (l->passes_input)
            copy_rows(v->output + l->width, padded_width(l->outputs), x.values, x.stride, x.rows,
                      l->inputs);
    }
    return pass->layers[network->layer_count - 1].output;
}

float *network_output_grad(struct network_pass *pass)
{
    size_t last = pass->network->layer_count - 1;
    float *output_grad = pass->layers[last].output_grad;
    memset(output_grad, 0,
           layer_input(pass, last, false).rows * network_output_stride(pass->network) *
               sizeof(float));
    return output_grad;
}

/* Turns the gradients of activations into those of their sums. */
static void backward_activation(float *restrict grad, const float *restrict outputs, size_t count,
                                enum activation activation)
{
    if (activation == ACTIVATION_RELU)
        for (size_t i = 0; i < count; i++)
            grad[i] = outputs[i] > 0 ? grad[i] : 0;
    else if (activation == ACTIVATION_TANH)
        for (size_t i = 0; i < count; i++)
            grad[i] *= 1 - outputs[i] * outputs[i];
    else if (activation == ACTIVATION_SIGMOID)
        for (size_t i = 0; i < count; i++)
            grad[i] *= outputs[i] * (1 - outputs[i]);
}

/* Returns the stride of the transpose. */
static size_t transpose(const struct network_pass *pass, const float *weights, size_t rows,
                        size_t sums)
{
    size_t stride = padded_width(rows);
    for (size_t j = 0; j < sums; j++)
        for (size_t row = 0; row < stride; row++)
            pass->transposed[j * stride + row] = row < rows ? weights[row * sums + j] : 0;
    return stride;
}

/* Backpropagation through time. It overwrites `sums` with their gradients. */
static void backward_recurrent(const struct network_pass *pass, const struct layer *l,
                               const struct layer_values *v, const float *weights)
{
    const struct packing *packing = &pass->packing;
    size_t n = l->width;
    size_t stride = padded_width(l->outputs);
    transpose(pass, weights + l->inputs * l->sums, n, l->sums);
    memset(pass->cell_grads, 0, packing->rows[0] * n * sizeof(float));
    for (size_t t = packing->steps, first = pass->rows; t-- > 0;) {
        size_t rows = packing->rows[t];
        first -= rows;
        float *sums = v->sums + first * l->sums;
        if (l->kind == LAYER_LSTM) {
            struct lstm_step step = step_at(l, v, first, rows, v->output_grad);
            pass->kernels->lstm_backward(&step, pass->cell_grads);
        }
        for (size_t row = 0; row < rows && l->kind == LAYER_RNN; row++) {
            memcpy(sums + row * n, v->output_grad + (first + row) * stride, n * sizeof(float));
            backward_activation(sums + row * n, v->output + (first + row) * stride, n,
                                ACTIVATION_TANH);
        }
        if (t == 0)
            break;
        float *earlier = v->output_grad + (first - packing->rows[t - 1]) * stride;
        pass->kernels->multiply(&(struct product){.rows = rows,
                                                  .columns = n,
                                                  .depth = l->sums,
                                                  .a = {sums, l->sums},
                                                  .a_column = 1,
                                                  .b = {pass->transposed, n},
                                                  .start = {earlier, stride},
                                                  .c = {earlier, stride}});
    }
}

/* Adds Xᵀ times the gradients of the sums, for the `width` columns of X. */
static void add_gradient(const struct network_pass *pass, float *gradient, const float *x,
                         size_t x_row, size_t width, struct block sums_grad)
{
    pass->kernels->multiply(&(struct product){.rows = width,
                                              .columns = sums_grad.stride,
                                              .depth = sums_grad.rows,
                                              .a = {x, 1},
                                              .a_column = x_row,
                                              .b = {sums_grad.values, sums_grad.stride},
                                              .start = {gradient, sums_grad.stride},
                                              .c = {gradient, sums_grad.stride}});
}

static void backward_to_input(const struct network_pass *pass, size_t index, const float *weights,
                              struct block sums_grad)
{
    const struct layer *l = &pass->network->layers[index];
    struct block input_grad = layer_input(pass, index, true);
    float *all = pass->layers[index - 1].output_grad;
    /* Steps before the last have no gradient if the layer took only the last. */
    memset(all, 0, (size_t)(input_grad.values - all) * sizeof *all);
    size_t stride = transpose(pass, weights, l->inputs, l->sums);
    pass->kernels->multiply(&(struct product){
        .rows = sums_grad.rows,
        .columns = stride,
        .depth = l->sums,
        .a = {sums_grad.values, l->sums},
        .a_column = 1,
        .b = {pass->transposed, stride},
        .start = {l->passes_input ? pass->layers[index].output_grad + l->width : NULL,
                  padded_width(l->outputs)},
        .c = {input_grad.values, input_grad.stride}});
}

void network_backward(struct network_pass *pass, const float *weights, float *gradient)
{
    static const float ONE = 1;
    for (size_t i = pass->network->layer_count; i-- > 0;) {
        const struct layer *l = &pass->network->layers[i];
        const struct layer_values *v = &pass->layers[i];
        float *own = gradient + l->offset;
        struct block x = layer_input(pass, i, false);
        struct block sums_grad = {.values = l->kind == LAYER_DENSE ? v->output_grad : v->sums,
                                  .rows = x.rows,
                                  .stride = l->sums};
        if (l->kind == LAYER_DENSE) {
            backward_activation(v->output_grad, v->output, x.rows * l->sums, l->activation);
        } else {
            backward_recurrent(pass, l, v, weights + l->offset);
            add_gradient(pass, own + l->inputs * l->sums, v->previous, l->width, l->width,
                         sums_grad);
        }
        add_gradient(pass, own, x.values, x.stride, l->inputs, sums_grad);
        add_gradient(pass, own + (layer_rows(l) - 1) * l->sums, &ONE, 0, 1, sums_grad);
        if (i > 0)
            backward_to_input(pass, i, weights + l->offset, sums_grad);
    }
}

void network_codec(struct codec *codec, struct network *network)
{
    codec_size(codec, &network->inputs, MAX_LAYER_WIDTH);
    codec_size(codec, &network->layer_count, MAX_LAYERS);
    codec_require(codec, network->inputs > 0 && network->layer_count > 0);
    bool is_past_steps = false;
    for (struct layer *l = network->layers; l < network->layers + network->layer_count; l++) {
        l->kind = codec_enum(codec, l->kind, LAYER_KINDS - 1);
        l->activation = codec_enum(codec, l->activation, ACTIVATIONS - 1);
        codec_size(codec, &l->width, MAX_LAYER_WIDTH);
        codec_bool(codec, &l->passes_input);
        codec_bool(codec, &l->takes_last_step);
        is_past_steps |= l->takes_last_step;
        bool can_recur = l->width % KERNEL_WIDTH == 0 && !is_past_steps;
        codec_require(codec,
                      l->width > 0 && (l->kind == LAYER_DENSE ? !l->passes_input : can_recur));
    }
    if (codec_reading(codec))
        network_lay_out(network);
}

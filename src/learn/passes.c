/* A batch through a network, forward and back. */
#include <string.h>

#include "learn/network.h"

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

/* What layer `index` takes: the input, or the outputs of the one before, or their derivatives. */
static struct block block_before(const struct pass *pass, size_t index, bool derivatives)
{
    const struct network *network = pass->network;
    struct block block = {pass->input, pass->rows, network->inputs};
    if (index > 0) {
        block.values =
            derivatives ? pass->layers[index - 1].by_output : pass->layers[index - 1].output;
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
    return (struct lstm_step){
        rows,          l->width,         v->sums + first * l->sums, v->before + at,
        v->cells + at, v->squashed + at, hidden + first * stride,   stride};
}

static void start_from(float *to, const float *states, size_t state_row, size_t rows, size_t width)
{
    if (states)
        copy_rows(to, width, states, state_row, rows, width);
    else
        memset(to, 0, rows * width * sizeof *to);
}

/* The inputs' part of the sums is there already. */
static void recur(const struct pass *pass, const struct layer *l, const struct layer_values *v,
                  const float *weights, float *states, size_t state_row)
{
    const struct packing *packing = &pass->packing;
    size_t n = l->width;
    size_t stride = padded_width(l->outputs);
    bool is_lstm = l->kind == LAYER_LSTM;
    start_from(v->previous, states, state_row, packing->rows[0], n);
    if (is_lstm)
        start_from(v->before, states ? states + n : NULL, state_row, packing->rows[0], n);
    for (size_t t = 0, first = 0; t < packing->steps; first += packing->rows[t++]) {
        size_t rows = packing->rows[t];
        size_t next = t + 1 < packing->steps ? packing->rows[t + 1] : 0;
        float *sums = v->sums + first * l->sums;
        float *output = v->output + first * stride;
        if (t > 0 || states)
            pass->kernels->multiply(&(struct product){rows, l->sums, n, v->previous + first * n, n,
                                                      1, weights + l->inputs * l->sums, l->sums,
                                                      sums, l->sums, sums, l->sums, t % 2 == 1});
        if (is_lstm) {
            struct lstm_step step = step_at(l, v, first, rows, v->output);
            pass->kernels->lstm_forward(&step);
            memcpy(v->before + (first + rows) * n, step.cells, next * n * sizeof(float));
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

const float *network_forward(struct pass *pass, const float *weights, float *states,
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
        struct block x = block_before(pass, i, false);
        float *sums = l->kind == LAYER_DENSE ? v->output : v->sums;
        pass->kernels->multiply(&(struct product){x.rows, l->sums, l->inputs, x.values, x.stride, 1,
                                                  own, l->sums, own + (layer_rows(l) - 1) * l->sums,
                                                  0, sums, l->sums});
        if (l->kind == LAYER_DENSE) {
            pass->kernels->activate(sums, x.rows * l->sums, l->activation);
            continue;
        }
        recur(pass, l, v, own, states, state_row);
        if (states)
            states += l->kind == LAYER_LSTM ? 2 * l->width : l->width;
        if (l->passes_input)
            copy_rows(v->output + l->width, padded_width(l->outputs), x.values, x.stride, x.rows,
                      l->inputs);
    }
    return pass->layers[network->layer_count - 1].output;
}

float *pass_by_outputs(struct pass *pass)
{
    size_t last = pass->network->layer_count - 1;
    float *by_output = pass->layers[last].by_output;
    memset(by_output, 0,
           block_before(pass, last, false).rows * output_row(pass->network) * sizeof(float));
    return by_output;
}

/* From the derivatives by activations to those by their sums. */
static void undo_activation(float *restrict by, const float *restrict outputs, size_t count,
                            enum activation activation)
{
    if (activation == ACTIVATION_RELU)
        for (size_t i = 0; i < count; i++)
            by[i] = outputs[i] > 0 ? by[i] : 0;
    else if (activation == ACTIVATION_TANH)
        for (size_t i = 0; i < count; i++)
            by[i] *= 1 - outputs[i] * outputs[i];
    else if (activation == ACTIVATION_SIGMOID)
        for (size_t i = 0; i < count; i++)
            by[i] *= outputs[i] * (1 - outputs[i]);
}

/* Returns the stride of the transpose. */
static size_t transpose(const struct pass *pass, const float *weights, size_t rows, size_t sums)
{
    size_t stride = padded_width(rows);
    for (size_t j = 0; j < sums; j++)
        for (size_t row = 0; row < stride; row++)
            pass->transposed[j * stride + row] = row < rows ? weights[row * sums + j] : 0;
    return stride;
}

/* Leaves the derivatives by the sums in their place. */
static void recur_back(const struct pass *pass, const struct layer *l, const struct layer_values *v,
                       const float *weights)
{
    const struct packing *packing = &pass->packing;
    size_t n = l->width;
    size_t stride = padded_width(l->outputs);
    transpose(pass, weights + l->inputs * l->sums, n, l->sums);
    memset(pass->carried, 0, packing->rows[0] * n * sizeof(float));
    for (size_t t = packing->steps, first = pass->rows; t-- > 0;) {
        size_t rows = packing->rows[t];
        first -= rows;
        float *sums = v->sums + first * l->sums;
        if (l->kind == LAYER_LSTM) {
            struct lstm_step step = step_at(l, v, first, rows, v->by_output);
            pass->kernels->lstm_backward(&step, pass->carried);
        }
        for (size_t row = 0; row < rows && l->kind == LAYER_RNN; row++) {
            memcpy(sums + row * n, v->by_output + (first + row) * stride, n * sizeof(float));
            undo_activation(sums + row * n, v->output + (first + row) * stride, n, ACTIVATION_TANH);
        }
        if (t == 0)
            break;
        float *earlier = v->by_output + (first - packing->rows[t - 1]) * stride;
        pass->kernels->multiply(&(struct product){rows, n, l->sums, sums, l->sums, 1,
                                                  pass->transposed, n, earlier, stride, earlier,
                                                  stride});
    }
}

/* Adds Xᵀ times the derivatives by the sums, for the `width` columns of X. */
static void add_gradient(const struct pass *pass, float *gradient, const float *x, size_t x_row,
                         size_t width, struct block by_sums)
{
    pass->kernels->multiply(&(struct product){width, by_sums.stride, by_sums.rows, x, 1, x_row,
                                              by_sums.values, by_sums.stride, gradient,
                                              by_sums.stride, gradient, by_sums.stride});
}

static void hand_back(const struct pass *pass, size_t index, const float *weights,
                      struct block by_sums)
{
    const struct layer *l = &pass->network->layers[index];
    struct block by_input = block_before(pass, index, true);
    float *all = pass->layers[index - 1].by_output;
    memset(all, 0,
           (size_t)(by_input.values - all) * sizeof *all); /* the steps that were not taken */
    size_t stride = transpose(pass, weights, l->inputs, l->sums);
    pass->kernels->multiply(&(struct product){
        by_sums.rows, stride, l->sums, by_sums.values, l->sums, 1, pass->transposed, stride,
        l->passes_input ? pass->layers[index].by_output + l->width : NULL, padded_width(l->outputs),
        by_input.values, by_input.stride});
}

void network_backward(struct pass *pass, const float *weights, float *gradient)
{
    static const float ONE = 1;
    for (size_t i = pass->network->layer_count; i-- > 0;) {
        const struct layer *l = &pass->network->layers[i];
        const struct layer_values *v = &pass->layers[i];
        float *own = gradient + l->offset;
        struct block x = block_before(pass, i, false);
        struct block by_sums = {l->kind == LAYER_DENSE ? v->by_output : v->sums, x.rows, l->sums};
        if (l->kind == LAYER_DENSE) {
            undo_activation(v->by_output, v->output, x.rows * l->sums, l->activation);
        } else {
            recur_back(pass, l, v, weights + l->offset);
            add_gradient(pass, own + l->inputs * l->sums, v->previous, l->width, l->width, by_sums);
        }
        add_gradient(pass, own, x.values, x.stride, l->inputs, by_sums);
        add_gradient(pass, own + (layer_rows(l) - 1) * l->sums, &ONE, 0, 1, by_sums);
        if (i > 0)
            hand_back(pass, i, weights + l->offset, by_sums);
    }
}

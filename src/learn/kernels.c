/* The plain kernels, which tests hold the others to, and the choice among them all. */
#include "learn/kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void multiply(const struct product *p)
{
    for (size_t i = 0; i < p->rows; i++) {
        float *c = p->c.values + i * p->c.stride;
        for (size_t j = 0; j < p->columns; j++)
            c[j] = p->start.values ? p->start.values[i * p->start.stride + j] : 0;
        for (size_t k = 0; k < p->depth; k++) {
            float a = p->a.values[i * p->a.stride + k * p->a_column];
            for (size_t j = 0; j < p->columns; j++)
                c[j] += a * p->b.values[k * p->b.stride + j];
        }
    }
}

static float sigmoid(float x)
{
    return 1 / (1 + expf(-x));
}

static void activate(float *values, size_t count, enum activation activation)
{
    for (size_t i = 0; i < count && activation != ACTIVATION_NONE; i++)
        values[i] = activation == ACTIVATION_RELU   ? (values[i] < 0 ? 0 : values[i])
                    : activation == ACTIVATION_TANH ? tanhf(values[i])
                                                    : sigmoid(values[i]);
}

static void lstm_forward(const struct lstm_step *s)
{
    size_t n = s->width;
    for (size_t row = 0; row < s->rows; row++) {
        float *gates = s->gates + row * 4 * n;
        activate(gates, 2 * n, ACTIVATION_SIGMOID);
        activate(gates + 2 * n, n, ACTIVATION_TANH);
        activate(gates + 3 * n, n, ACTIVATION_SIGMOID);
        for (size_t j = 0, at = row * n; j < n; j++, at++) {
            s->cells[at] = gates[n + j] * s->old_cells[at] + gates[j] * gates[2 * n + j];
            s->cell_tanh[at] = tanhf(s->cells[at]);
            s->hidden[row * s->hidden_row + j] = gates[3 * n + j] * s->cell_tanh[at];
        }
    }
}

static void lstm_backward(const struct lstm_step *s, float *cell_grads)
{
    size_t n = s->width;
    for (size_t row = 0; row < s->rows; row++)
        for (size_t j = 0, at = row * n; j < n; j++, at++) {
            float *gates = s->gates + row * 4 * n + j;
            float input = gates[0];
            float forget = gates[n];
            float candidate = gates[2 * n];
            float output = gates[3 * n];
            float hidden_grad = s->hidden[row * s->hidden_row + j];
            float cell_grad =
                cell_grads[at] + hidden_grad * output * (1 - s->cell_tanh[at] * s->cell_tanh[at]);
            gates[0] = cell_grad * candidate * input * (1 - input);
            gates[n] = cell_grad * s->old_cells[at] * forget * (1 - forget);
            gates[2 * n] = cell_grad * input * (1 - candidate * candidate);
            gates[3 * n] = hidden_grad * s->cell_tanh[at] * output * (1 - output);
            cell_grads[at] = cell_grad * forget;
        }
}

const struct kernels PLAIN_KERNELS = KERNELS_NAMED("plain");

size_t kernels_available(const struct kernels *out[MAX_KERNEL_SETS])
{
    size_t count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f"))
        out[count++] = &AVX512_KERNELS;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        out[count++] = &AVX2_KERNELS;
#elif defined(__aarch64__)
    out[count++] = &NEON_KERNELS;
#endif
    out[count++] = &PLAIN_KERNELS;
    return count;
}

const struct kernels *kernels_choose(void)
{
    const struct kernels *sets[MAX_KERNEL_SETS];
    size_t count = kernels_available(sets);
    const char *wanted = getenv("STRIPECAST_KERNELS");
    for (size_t i = 0; wanted && i < count; i++)
        if (strcmp(wanted, sets[i]->name) == 0)
            return sets[i];
    return sets[0];
}

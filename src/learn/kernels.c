/* The plain kernels, which tests hold the others to, and the choice among them all. */
#include "learn/kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void multiply(const struct product *p)
{
    for (size_t i = 0; i < p->rows; i++) {
        float *c = p->c + i * p->c_row;
        for (size_t j = 0; j < p->columns; j++)
            c[j] = p->start ? p->start[i * p->start_row + j] : 0;
        for (size_t k = 0; k < p->depth; k++) {
            float a = p->a[i * p->a_row + k * p->a_column];
            for (size_t j = 0; j < p->columns; j++)
                c[j] += a * p->b[k * p->b_row + j];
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
            s->cells[at] = gates[n + j] * s->before[at] + gates[j] * gates[2 * n + j];
            s->squashed[at] = tanhf(s->cells[at]);
            s->hidden[row * s->hidden_row + j] = gates[3 * n + j] * s->squashed[at];
        }
    }
}

static void lstm_backward(const struct lstm_step *s, float *carried)
{
    size_t n = s->width;
    for (size_t row = 0; row < s->rows; row++)
        for (size_t j = 0, at = row * n; j < n; j++, at++) {
            float *gates = s->gates + row * 4 * n + j;
            float input = gates[0];
            float forget = gates[n];
            float candidate = gates[2 * n];
            float output = gates[3 * n];
            float by_hidden = s->hidden[row * s->hidden_row + j];
            float by_cell =
                carried[at] + by_hidden * output * (1 - s->squashed[at] * s->squashed[at]);
            gates[0] = by_cell * candidate * input * (1 - input);
            gates[n] = by_cell * s->before[at] * forget * (1 - forget);
            gates[2 * n] = by_cell * input * (1 - candidate * candidate);
            gates[3 * n] = by_hidden * s->squashed[at] * output * (1 - output);
            carried[at] = by_cell * forget;
        }
}

const struct kernels PLAIN_KERNELS = {"plain", multiply, activate, lstm_forward, lstm_backward};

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

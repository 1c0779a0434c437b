/* The kernels in the compiler's vector types. A file for each instruction set includes this, after
 * it has defined the LANES of a vector and the TILE_ROWS and TILE_VECTORS that fill its registers.
 * Every set adds up in the same order, with fused multiply-adds. */
#include <stdint.h>
#include <string.h>

#include "learn/kernels.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 24")

typedef float vector __attribute__((vector_size(4 * LANES)));
typedef int32_t mask __attribute__((vector_size(4 * LANES)));

/* A single row has no others to overlap its additions with, so it takes half of the registers. */
enum { ROW_VECTORS = 4 * TILE_VECTORS, ROW_GROUPS = 4, DEPTH_AT_ONCE = 128 };

INLINE vector load(const float *from)
{
    vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store(float *to, vector v)
{
    memcpy(to, &v, sizeof v);
}

INLINE vector all(float value)
{
    return value - (vector){0};
}

INLINE vector choose(mask where, vector yes, vector no)
{
    return (vector)((where & (mask)yes) | (~where & (mask)no));
}

/* The sizes are constants at every call, so the sums stay in registers. */
INLINE void multiply_tile(const struct product *p, size_t row, size_t column, size_t rows,
                          size_t vectors)
{
    vector sums[TILE_ROWS][TILE_VECTORS];
    const float *start = p->start.values;
    UNROLLED for (size_t i = 0; i < rows; i++) UNROLLED for (size_t j = 0; j < vectors; j++)
        sums[i][j] =
            start ? load(start + (row + i) * p->start.stride + column + j * LANES) : all(0);
    const float *a = p->a.values + row * p->a.stride;
    const float *b = p->b.values + column;
    for (size_t k = 0; k < p->depth; k++) {
        vector factors[TILE_VECTORS];
        UNROLLED for (size_t j = 0; j < vectors; j++) factors[j] =
            load(b + k * p->b.stride + j * LANES);
        UNROLLED for (size_t i = 0; i < rows; i++)
        {
            vector value = all(a[i * p->a.stride + k * p->a_column]);
            UNROLLED for (size_t j = 0; j < vectors; j++) sums[i][j] += value * factors[j];
        }
    }
    float *c = p->c.values + row * p->c.stride + column;
    size_t c_row = p->c.stride;
    UNROLLED for (size_t i = 0; i < rows; i++) UNROLLED for (size_t j = 0; j < vectors; j++)
        store(c + i * c_row + j * LANES, sums[i][j]);
}

INLINE void multiply_strip(const struct product *p, size_t column, size_t vectors)
{
    size_t row = 0;
    for (; row + TILE_ROWS <= p->rows && p->rows - row != TILE_ROWS + 2; row += TILE_ROWS)
        multiply_tile(p, row, column, TILE_ROWS, vectors);
    for (; row + 4 <= p->rows; row += 4)
        multiply_tile(p, row, column, 4, vectors);
    for (; row + 2 <= p->rows; row += 2)
        multiply_tile(p, row, column, 2, vectors);
    if (row < p->rows)
        multiply_tile(p, row, column, 1, vectors);
}

INLINE void add_multiple(vector *sums, const struct product *p, size_t k, size_t column,
                         size_t vectors)
{
    vector value = all(p->a.values[k * p->a_column]);
    const float *b = p->b.values + k * p->b.stride + column;
    UNROLLED for (size_t j = 0; j < vectors; j++) sums[j] += value * load(b + j * LANES);
}

/* Rows of B that lie ROW_GROUPS apart share the same sets of the nearest cache, which still holds
 * about half of them from the last product. Those of one group are used while the others of the
 * group before are fetched, so that neither waits and no row is pushed out before its use. */
INLINE void multiply_row(const struct product *p, size_t column, size_t vectors)
{
    vector sums[ROW_VECTORS];
    UNROLLED for (size_t j = 0; j < vectors; j++) sums[j] =
        p->start.values ? load(p->start.values + column + j * LANES) : all(0);
    size_t half = p->depth / ROW_GROUPS / 2;
    size_t grouped = 2 * half * ROW_GROUPS;
    for (size_t group = 0; group <= ROW_GROUPS; group++)
        for (size_t i = 0; i < half; i++) {
            size_t held = ROW_GROUPS * (p->is_reversed ? 2 * half - 1 - i : i);
            size_t fetched = ROW_GROUPS * (p->is_reversed ? half - 1 - i : half + i);
            if (group < ROW_GROUPS)
                add_multiple(sums, p, held + group, column, vectors);
            if (group > 0)
                add_multiple(sums, p, fetched + group - 1, column, vectors);
        }
    for (size_t k = grouped; k < p->depth; k++)
        add_multiple(sums, p, k, column, vectors);
    float *c = p->c.values + column;
    UNROLLED for (size_t j = 0; j < vectors; j++) store(c + j * LANES, sums[j]);
}

static void multiply_one_row(const struct product *p)
{
    size_t column = 0;
    for (; column + ROW_VECTORS * LANES <= p->columns; column += ROW_VECTORS * LANES)
        multiply_row(p, column, ROW_VECTORS);
    for (; column + 4 * LANES <= p->columns; column += 4 * LANES)
        multiply_row(p, column, 4);
    for (; column < p->columns; column += KERNEL_WIDTH)
        multiply_row(p, column, KERNEL_WIDTH / LANES);
}

static void multiply_shallow(const struct product *p)
{
    size_t column = 0;
    for (; column + TILE_VECTORS * LANES <= p->columns; column += TILE_VECTORS * LANES)
        multiply_strip(p, column, TILE_VECTORS);
#if TILE_VECTORS * LANES > 16
    for (; column + 2 * LANES <= p->columns; column += 2 * LANES)
        multiply_strip(p, column, 2);
    if (column < p->columns)
        multiply_strip(p, column, 1);
#endif
}

/* A stretch of the depth at a time, so that its strip of B stays in the nearest cache. */
static void multiply(const struct product *whole)
{
    if (whole->rows == 1) {
        multiply_one_row(whole);
        return;
    }
    struct product part = *whole;
    for (size_t done = 0; done == 0 || done < whole->depth; done += DEPTH_AT_ONCE) {
        part.depth = whole->depth - done < DEPTH_AT_ONCE ? whole->depth - done : DEPTH_AT_ONCE;
        part.a.values = whole->a.values + done * whole->a_column;
        part.b.values = whole->b.values + done * whole->b.stride;
        multiply_shallow(&part);
        part.start.values = part.c.values;
        part.start.stride = part.c.stride;
    }
}

/* 2 to the power of a number from -0.5 to 0.5. */
INLINE vector power_of_rest(vector rest)
{
    vector series = all(1.5403530e-4F);
    series = series * rest + 1.3333558e-3F;
    series = series * rest + 9.6181291e-3F;
    series = series * rest + 5.5504109e-2F;
    series = series * rest + 2.4022651e-1F;
    series = series * rest + 6.9314718e-1F;
    return series * rest + 1;
}

/* 2 to the power x, as a whole power times that of the rest. NaN stays NaN. */
INLINE vector power_of_two(vector x)
{
    const float rounder = 12582912; /* adding it leaves a whole number in the lowest bits */
#if LANES == 16                     /* AVX-512 has instructions that save half of the steps */
    x = _mm512_min_ps(all(60), _mm512_max_ps(all(-60), x));
    vector whole = x + rounder - rounder;
    return _mm512_scalef_ps(power_of_rest(x - whole), whole);
#else
    x = choose(x > all(60), all(60), choose(x < all(-60), all(-60), x));
    vector shifted = x + rounder;
    return power_of_rest(x - (shifted - rounder)) * (vector)((((mask)shifted + 127) & 0xFF) << 23);
#endif
}

INLINE vector sigmoid(vector x)
{
    return 1 / (1 + power_of_two(x * -1.44269504F));
}

INLINE vector tanh_of(vector x)
{
    return 2 / (1 + power_of_two(x * -2.88539008F)) - 1;
}

static void activate(float *values, size_t count, enum activation activation)
{
    for (size_t i = 0; i < count && activation != ACTIVATION_NONE; i += LANES) {
        vector x = load(values + i);
        store(values + i, activation == ACTIVATION_RELU   ? choose(x < all(0), all(0), x)
                          : activation == ACTIVATION_TANH ? tanh_of(x)
                                                          : sigmoid(x));
    }
}

static void lstm_forward(const struct lstm_step *step)
{
    struct lstm_step s = *step;
    size_t n = s.width;
    for (size_t row = 0; row < s.rows; row++)
        for (size_t j = 0, at = row * n; j < n; j += LANES, at += LANES) {
            float *gates = s.gates + row * 4 * n + j;
            vector input = sigmoid(load(gates));
            vector forget = sigmoid(load(gates + n));
            vector candidate = tanh_of(load(gates + 2 * n));
            store(s.cells + at, forget * load(s.old_cells + at) + input * candidate);
            store(gates, input);
            store(gates + n, forget);
            store(gates + 2 * n, candidate);
            store(gates + 3 * n, sigmoid(load(gates + 3 * n)));
        }
    /* Apart, since one long chain of steps that wait for each other would leave the units idle. */
    for (size_t row = 0; row < s.rows; row++)
        for (size_t j = 0, at = row * n; j < n; j += LANES, at += LANES) {
            vector cell_tanh = tanh_of(load(s.cells + at));
            store(s.cell_tanh + at, cell_tanh);
            store(s.hidden + row * s.hidden_row + j,
                  load(s.gates + row * 4 * n + 3 * n + j) * cell_tanh);
        }
}

static void lstm_backward(const struct lstm_step *step, float *cell_grads)
{
    struct lstm_step s = *step;
    size_t n = s.width;
    for (size_t row = 0; row < s.rows; row++)
        for (size_t j = 0, at = row * n; j < n; j += LANES, at += LANES) {
            float *gates = s.gates + row * 4 * n + j;
            vector input = load(gates);
            vector forget = load(gates + n);
            vector candidate = load(gates + 2 * n);
            vector output = load(gates + 3 * n);
            vector cell_tanh = load(s.cell_tanh + at);
            vector hidden_grad = load(s.hidden + row * s.hidden_row + j);
            vector cell_grad =
                load(cell_grads + at) + hidden_grad * output * (1 - cell_tanh * cell_tanh);
            store(gates, cell_grad * candidate * input * (1 - input));
            store(gates + n, cell_grad * load(s.old_cells + at) * forget * (1 - forget));
            store(gates + 2 * n, cell_grad * input * (1 - candidate * candidate));
            store(gates + 3 * n, hidden_grad * cell_tanh * output * (1 - output));
            store(cell_grads + at, cell_grad * forget);
        }
}

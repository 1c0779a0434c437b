#include "learn/complete.h"

#include <math.h>
#include <string.h>

#include "learn/linalg.h"

enum { ROUNDS = 3 };

static const double FREE_VARIANCE = 100;
static const double JITTER = 1e-6;

/* Fills a residual's gaps with their conditional means, and sets `gap_covariance`. Returns
 * whether there were any. */
static bool condition(struct completion *c, double *residual)
{
    size_t width = c->width;
    size_t seen[MAX_WIDTH];
    double values[MAX_WIDTH];
    size_t n = 0;
    for (size_t i = 0; i < width; i++)
        if (!isnan(residual[i])) {
            values[n] = residual[i];
            seen[n++] = i;
        }
    if (n == width)
        return false;

    double offset = c->free_offset ? FREE_VARIANCE : 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            c->factor[i * n + j] =
                c->covariance[seen[i] * width + seen[j]] + offset + (i == j ? JITTER : 0);
    if (!cholesky(c->factor, n))
        n = 0; /* only rounding can do this; the gaps then keep their expected values */
    solve_lower(c->factor, values, n);

    memset(c->gap_covariance, 0, width * width * sizeof *c->gap_covariance);
    size_t gaps[MAX_WIDTH];
    for (size_t i = 0, gap_count = 0; i < width; i++) {
        if (!isnan(residual[i]))
            continue;
        double *gain = c->gains + i * width;
        for (size_t j = 0; j < n; j++)
            gain[j] = c->covariance[i * width + seen[j]] + offset;
        solve_lower(c->factor, gain, n);
        residual[i] = dot(gain, values, n);
        gaps[gap_count++] = i;
        for (size_t g = 0; g < gap_count; g++) {
            size_t j = gaps[g];
            c->gap_covariance[i * width + j] = c->gap_covariance[j * width + i] =
                c->covariance[i * width + j] + offset - dot(gain, c->gains + j * width, n);
        }
    }
    return true;
}

/* The variance within a row, apart from its offset. */
static double inner_variance(const double *covariance, size_t width)
{
    double diagonal = 0;
    double all = 0;
    for (size_t i = 0; i < width * width; i++) {
        diagonal += i % (width + 1) == 0 ? covariance[i] : 0;
        all += covariance[i];
    }
    return fmax(diagonal - all / (double)width, JITTER);
}

static void fill_and_learn(struct completion *c)
{
    size_t width = c->width;
    memset(c->scatter, 0, width * width * sizeof *c->scatter);
    for (size_t at = 0; at < c->rows * width; at += width) {
        double residual[MAX_WIDTH];
        for (size_t i = 0; i < width; i++)
            residual[i] = c->observed[at + i] - c->expected[at + i];
        bool gaps = condition(c, residual);
        for (size_t i = 0; i < width; i++) {
            c->filled[at + i] = c->expected[at + i] + residual[i];
            for (size_t j = 0; j < width; j++)
                c->scatter[i * width + j] +=
                    residual[i] * residual[j] + (gaps ? c->gap_covariance[i * width + j] : 0);
        }
    }
    /* The prior gives only a shape, and counts as one row for each value in a row. */
    double rows = (double)c->rows;
    double prior_weight =
        (double)width * inner_variance(c->scatter, width) / rows / inner_variance(c->prior, width);
    for (size_t i = 0; i < width * width; i++)
        c->covariance[i] = (c->scatter[i] + prior_weight * c->prior[i]) / (rows + (double)width);
}

/* With many gaps each round learns little, so they start from a prior of the right size. */
static void scale_prior(struct completion *c)
{
    size_t width = c->width;
    double found = JITTER;
    double assumed = JITTER;
    for (size_t at = 0; at < c->rows * width; at += width) {
        size_t seen[MAX_WIDTH];
        size_t n = 0;
        for (size_t i = 0; i < width; i++)
            if (!isnan(c->observed[at + i]))
                seen[n++] = i;
        for (size_t i = 0; i < n * n; i++) {
            size_t a = seen[i / n];
            size_t b = seen[i % n];
            double weight = (a == b ? 1 : 0) - (c->free_offset ? 1 / (double)n : 0);
            found += weight * (c->observed[at + a] - c->expected[at + a]) *
                     (c->observed[at + b] - c->expected[at + b]);
            assumed += weight * c->prior[a * width + b];
        }
    }
    for (size_t i = 0; i < width * width; i++)
        c->covariance[i] = c->prior[i] * fmax(found / assumed, JITTER);
}

void completion_update(struct completion *c)
{
    if (c->covariance[0] == 0)
        scale_prior(c);
    for (size_t round = 0; round < ROUNDS; round++)
        fill_and_learn(c);
}

scast_status completion_start(struct completion *c, struct arena *arena, scast_error *err)
{
    size_t cells = c->rows * c->width;
    size_t square = c->width * c->width;
    c->expected = ARENA_NEW(arena, double, cells);
    c->filled = arena_copy(arena, c->observed, cells, sizeof *c->filled);
    c->covariance = ARENA_NEW(arena, double, square);
    c->factor = ARENA_NEW(arena, double, square);
    c->gains = ARENA_NEW(arena, double, square);
    c->gap_covariance = ARENA_NEW(arena, double, square);
    c->scatter = ARENA_NEW(arena, double, square);
    c->known = 0;
    for (size_t i = 0; i < cells; i++)
        c->known += isnan(c->observed[i]) ? 0 : 1;
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

void draw_gaussian(double *out, double *covariance, size_t width, struct random *random)
{
    double normal[MAX_WIDTH];
    for (size_t i = 0; i < width; i++) {
        covariance[i * width + i] += 1e-9; /* lets rows of zeros through */
        normal[i] = random_normal(random);
    }
    bool factored = cholesky(covariance, width);
    for (size_t i = 0; i < width; i++)
        out[i] = factored ? dot(covariance + i * width, normal, i + 1) : 0;
}

void completion_draw(struct completion *c, double *residual, struct random *random)
{
    if (!condition(c, residual))
        return;
    double draw[MAX_WIDTH];
    draw_gaussian(draw, c->gap_covariance, c->width, random);
    for (size_t i = 0; i < c->width; i++)
        residual[i] += draw[i];
}

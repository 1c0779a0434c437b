#include "learn/gp.h"

#include <math.h>

#include "base/random.h"
#include "learn/inverse.h"
#include "learn/linalg.h"
#include "learn/minimize.h"
#include "learn/vector.h"

/* The search for lengths solves the system many times, so it takes fewer points. */
enum { MAX_SEARCH_POINTS = 160, MAX_SEARCH_STEPS = 25 };

static const double ROOT_3 = 1.7320508075688772;
static const double MIN_NOISE = 1e-4;   /* keeps the system well conditioned */
static const double MAX_DISTANCE = 300; /* at which a point has long had no influence */
static const double PRIOR_NOISE = 0.1;
static const double PRIOR_WIDTH = 1.5; /* of each logarithm; it matters only for a few rows */

/* The variables are log(1 / length²) for each column, then log(noise). */
struct gp_solver {
    struct gp *gp;
    const struct matrix *x;
    const uint32_t *sample; /* the row of each point */
    size_t n;               /* the points in use */
    double *y;              /* outputs × gp->points, centred */
    double *factor;         /* n × n */
    double *inverse;        /* during the search its lower triangle, and in the end its diagonal */
    double *decay;          /* during the search, n × n: exp(-distance) */
    double *work;
};

static double squared(double x)
{
    return x * x;
}

/* The distances from a scaled position to the first n points, times √3. */
static void find_distances(double *restrict distances, const struct gp *gp, const double *position,
                           size_t n)
{
    for (size_t p = 0; p < n; p++)
        distances[p] = 0;
    size_t c = 0;
    for (; c + 2 <= gp->columns; c += 2) { /* two at a time, which halves the stores */
        const double *restrict others = gp->positions + c * gp->points;
        const double *restrict next = others + gp->points;
        for (size_t p = 0; p < n; p++)
            distances[p] += squared(others[p] - position[c]) + squared(next[p] - position[c + 1]);
    }
    for (size_t p = 0; p < n && c < gp->columns; p++)
        distances[p] += squared(gp->positions[c * gp->points + p] - position[c]);
    for (size_t p = 0; p < n; p++)
        distances[p] = smaller(ROOT_3 * sqrt(distances[p]), MAX_DISTANCE);
}

static double kernel(double distance, double decay)
{
    return (1 + distance) * decay + 1;
}

/* Sets the process up for these variables and solves it. Returns half the log determinant. */
ALSO_FOR_AVX static double solve(struct gp_solver *f, const double *variables)
{
    struct gp *gp = f->gp;
    size_t n = f->n;
    gp->noise = MIN_NOISE + exp(variables[gp->columns]);
    for (size_t c = 0; c < gp->columns; c++) {
        gp->inverse_lengths[c] = exp(variables[c] / 2);
        for (size_t p = 0; p < n; p++)
            gp->positions[c * gp->points + p] =
                gp->inverse_lengths[c] * (double)matrix_row(f->x, f->sample[p])[c];
    }
    for (size_t i = 0; i < n; i++) {
        double position[MAX_COLUMNS];
        for (size_t c = 0; c < gp->columns; c++)
            position[c] = gp->positions[c * gp->points + i];
        double *restrict row = f->factor + i * n;
        double *restrict decay = f->decay + (n <= MAX_SEARCH_POINTS ? i * n : 0);
        find_distances(row, gp, position, i + 1);
        for (size_t j = 0; j <= i; j++) {
            decay[j] = rough_exp(-row[j]);
            row[j] = kernel(row[j], decay[j]);
        }
        row[i] += gp->noise;
    }
    if (!cholesky_blocked(f->factor, f->work, n))
        return HUGE_VAL;
    double half_log_determinant = 0;
    for (size_t i = 0; i < n; i++)
        half_log_determinant += log(f->factor[i * n + i]);
    for (size_t k = 0; k < gp->outputs; k++) {
        double *coefficients = gp->coefficients + k * gp->points;
        memcpy(coefficients, f->y + k * gp->points, n * sizeof *coefficients);
        cholesky_solve(f->factor, coefficients, n);
    }
    return half_log_determinant;
}

static double prior_centre(const struct gp *gp, size_t variable)
{
    return variable < gp->columns ? -log((double)gp->columns) : log(PRIOR_NOISE);
}

/* Adds the likelihood's derivatives. `scales` are the outputs' variances. */
ALSO_FOR_AVX static void add_gradient(double *gradient, const struct gp_solver *f,
                                      const double *scales)
{
    const struct gp *gp = f->gp;
    size_t n = f->n;
    /* Twice the derivative by each entry of a row of the kernel. */
    double *restrict kernel_grad = f->work;
    double gaps[MAX_SEARCH_POINTS];
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++)
            kernel_grad[j] = (double)gp->outputs * f->inverse[i * n + j];
        for (size_t k = 0; k < gp->outputs; k++) {
            const double *coefficients = gp->coefficients + k * gp->points;
            double own = coefficients[i] / scales[k];
            for (size_t j = 0; j <= i; j++)
                kernel_grad[j] -= own * coefficients[j];
        }
        gradient[gp->columns] += kernel_grad[i] / 2 * (gp->noise - MIN_NOISE);
        for (size_t j = 0; j < i; j++)
            kernel_grad[j] *= -1.5 * f->decay[i * n + j];
        for (size_t c = 0; c < gp->columns; c++) {
            const double *positions = gp->positions + c * gp->points;
            for (size_t j = 0; j < i; j++)
                gaps[j] = (positions[i] - positions[j]) * (positions[i] - positions[j]);
            gradient[c] += dot(kernel_grad, gaps, i);
        }
    }
}

/* Each output's scale is taken at its most likely value. */
static double negative_log_posterior(void *context, const double *variables, double *gradient)
{
    struct gp_solver *f = context;
    const struct gp *gp = f->gp;
    double value = (double)gp->outputs * solve(f, variables);
    if (!isfinite(value))
        return HUGE_VAL;
    double scales[MAX_GP_OUTPUTS] = {0};
    for (size_t k = 0; k < gp->outputs; k++) {
        double fit = dot(f->y + k * gp->points, gp->coefficients + k * gp->points, f->n);
        scales[k] = fit / (double)f->n + 1e-9;
        value += (double)f->n / 2 * log(scales[k]);
    }
    for (size_t v = 0; v <= gp->columns; v++) {
        double offset = (variables[v] - prior_centre(gp, v)) / PRIOR_WIDTH;
        value += offset * offset / 2;
        gradient[v] = offset / PRIOR_WIDTH;
    }
    cholesky_inverse(f->inverse, f->factor, f->work, f->n);
    add_gradient(gradient, f, scales);
    return value;
}

static void centre_targets(struct gp_solver *f, struct gp_targets targets)
{
    struct gp *gp = f->gp;
    for (size_t k = 0; k < gp->outputs; k++) {
        for (size_t row = 0; row < f->x->rows; row++)
            gp->mean[k] += targets.y[row * targets.stride + k] / (double)f->x->rows;
        for (size_t p = 0; p < gp->points; p++)
            f->y[k * gp->points + p] = targets.y[f->sample[p] * targets.stride + k] - gp->mean[k];
    }
}

static void predict_held_out(const struct gp_solver *f, struct gp_targets targets)
{
    const struct gp *gp = f->gp;
    for (size_t p = 0; p < f->x->rows; p++) {
        size_t at = f->sample[p] * targets.stride;
        if (p >= gp->points) {
            gp_predict(gp, matrix_row(f->x, f->sample[p]), targets.held_out + at);
            continue;
        }
        /* Leaving one point out has a closed form (Rasmussen and Williams, equation 5.12). */
        for (size_t k = 0; k < gp->outputs; k++)
            targets.held_out[at + k] =
                targets.y[at + k] - gp->coefficients[k * gp->points + p] / f->inverse[p];
    }
}

static scast_status fit(struct gp *gp, struct arena *arena, struct arena *scratch,
                        const struct matrix *x, struct gp_targets targets, uint64_t seed,
                        scast_error *err)
{
    size_t n = gp->points;
    size_t searched = size_min(n, MAX_SEARCH_POINTS);
    gp->inverse_lengths = ARENA_NEW(arena, double, gp->columns);
    gp->positions = ARENA_NEW(arena, double, (gp->columns * n));
    gp->coefficients = ARENA_NEW(arena, double, (gp->outputs * n));
    gp->mean = ARENA_NEW(arena, double, gp->outputs);
    uint32_t *sample = ARENA_NEW(scratch, uint32_t, x->rows);
    struct gp_solver f = {
        .gp = gp,
        .x = x,
        .sample = sample,
        .n = searched,
        .y = ARENA_NEW(scratch, double, (gp->outputs * n)),
        .factor = ARENA_NEW(scratch, double, (n * n)),
        .inverse = ARENA_NEW(scratch, double, (searched * searched)),
        .decay = ARENA_NEW(scratch, double, (searched * searched)),
        .work = ARENA_NEW(scratch, double, (n * INVERSE_BLOCK)),
    };
    TRY_MEMORY(!arena->failed && !scratch->failed, err);
    struct random random = random_stream(seed, 0);
    random_order(&random, sample, x->rows);
    centre_targets(&f, targets);

    double variables[MAX_VARIABLES];
    for (size_t v = 0; v <= gp->columns; v++)
        variables[v] = prior_centre(gp, v);
    lbfgs_minimize(variables, gp->columns + 1, negative_log_posterior, &f, MAX_SEARCH_STEPS, 0.01);
    f.n = n;
    if (!isfinite(solve(&f, variables)))
        return FAIL(err, SCAST_EINPUT, "the Gaussian process has no solution for these values");
    cholesky_inverse_diagonal(f.inverse, f.factor, f.work, n);
    predict_held_out(&f, targets);
    return SCAST_OK;
}

scast_status gp_fit(struct gp *out, struct arena *arena, const struct matrix *x,
                    struct gp_targets targets, uint64_t seed, scast_error *err)
{
    *out = (struct gp){.columns = x->columns,
                       .points = size_min(x->rows, MAX_GP_POINTS),
                       .outputs = targets.outputs};
    struct arena scratch = {0};
    scast_status status = fit(out, arena, &scratch, x, targets, seed, err);
    arena_free(&scratch);
    return status;
}

ALSO_FOR_AVX void gp_predict(const struct gp *gp, const float *x, double *outputs)
{
    double position[MAX_COLUMNS];
    double similarity[MAX_GP_POINTS];
    for (size_t c = 0; c < gp->columns; c++)
        position[c] = gp->inverse_lengths[c] * (double)x[c];
    find_distances(similarity, gp, position, gp->points);
    for (size_t p = 0; p < gp->points; p++)
        similarity[p] = kernel(similarity[p], rough_exp(-similarity[p]));
    for (size_t k = 0; k < gp->outputs; k++)
        outputs[k] = gp->mean[k] + dot(similarity, gp->coefficients + k * gp->points, gp->points);
}

void gp_codec(struct codec *codec, struct gp *gp, size_t columns, size_t outputs)
{
    gp->columns = columns;
    gp->outputs = outputs;
    codec_size(codec, &gp->points, MAX_GP_POINTS);
    codec_double(codec, &gp->noise);
    codec_doubles(codec, &gp->inverse_lengths, columns);
    codec_doubles(codec, &gp->positions, columns * gp->points);
    codec_doubles(codec, &gp->coefficients, outputs * gp->points);
    codec_doubles(codec, &gp->mean, outputs);
}

#include "model/curve_model.h"

#include <string.h>

#include "base/stats.h"
#include "learn/cluster.h"
#include "learn/complete.h"
#include "model/plateau.h"

_Static_assert((int)MAX_KNOTS <= (int)MAX_WIDTH, "a curve must fit the learners");

/* Advice works through knots × scenarios values, so wide grids get fewer scenarios. */
enum { SCENARIO_VALUES = 4096, LEAST_SCENARIOS = 48 };

struct training {
    const struct curve_set *set;
    const struct grid *grid;
    size_t knots;
    struct arena scratch;
    uint32_t *pool_of_curve;
    struct matrix all; /* a row for each curve */
    struct matrix x;   /* a row for each pool */
    struct completion completion;
};

/* Adds a curve's logarithms to the sums at their nearest knots. */
static void add_to_knots(double *sums, double *counts, const struct grid *grid,
                         const struct curve *curve)
{
    for (size_t i = 0; i < curve->length; i++) {
        size_t knot = grid_nearest(grid, curve->points[i].striping);
        sums[knot] += log(curve->points[i].mib_s);
        counts[knot]++;
    }
}

static void take_means(double *sums, const double *counts, size_t length)
{
    for (size_t i = 0; i < length; i++)
        sums[i] = counts[i] > 0 ? sums[i] / counts[i] : NAN;
}

static scast_status pool_curves(struct training *t, const struct encoder *encoder, scast_error *err)
{
    size_t pools;
    TRY(encode_curves(&t->all, &t->scratch, encoder, t->set->curves, t->set->count, err));
    struct matrix all = t->all;
    t->pool_of_curve = ARENA_NEW(&t->scratch, uint32_t, all.rows);
    if (!t->pool_of_curve)
        return FAIL_MEMORY(err);
    TRY(cluster_rows(t->pool_of_curve, &pools, &all, MAX_POOLS, err));

    t->x =
        (struct matrix){pools, all.columns, ARENA_NEW(&t->scratch, float, (pools * all.columns))};
    float *members = ARENA_NEW(&t->scratch, float, pools);
    double *observed = ARENA_NEW(&t->scratch, double, (pools * t->knots));
    double *counts = ARENA_NEW(&t->scratch, double, (pools * t->knots));
    if (t->scratch.failed)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < all.rows; i++) {
        size_t pool = t->pool_of_curve[i];
        float *centre = matrix_row(&t->x, pool);
        members[pool]++;
        for (size_t c = 0; c < all.columns; c++)
            centre[c] += (matrix_row(&all, i)[c] - centre[c]) / members[pool];
        add_to_knots(observed + pool * t->knots, counts + pool * t->knots, t->grid,
                     &t->set->curves[i]);
    }
    take_means(observed, counts, pools * t->knots);
    t->completion = (struct completion){.rows = pools, .width = t->knots, .observed = observed};
    return SCAST_OK;
}

static double share_along(const struct axis *axis, size_t index)
{
    double span = axis->position[axis->length - 1] - axis->position[0];
    return span > 0 ? (axis->position[index] - axis->position[0]) / span : 0;
}

/* What is assumed of a curve before any data: a level, a slope and a random walk along each axis,
 * each of about a factor of e, and a little noise. */
static void fill_prior(double *prior, const struct grid *grid)
{
    size_t knots = grid_knots(grid);
    size_t sizes = grid->sizes.length;
    for (size_t i = 0; i < knots; i++)
        for (size_t j = 0; j < knots; j++) {
            double u[2] = {share_along(&grid->counts, i / sizes),
                           share_along(&grid->counts, j / sizes)};
            double v[2] = {share_along(&grid->sizes, i % sizes),
                           share_along(&grid->sizes, j % sizes)};
            prior[i * knots + j] = (1 + fmin(u[0], u[1])) * (1 + fmin(v[0], v[1])) + u[0] * u[1] +
                                   v[0] * v[1] + (i == j ? 0.02 : 0);
        }
}

/* A pool's features, followed by a knot's place on the grid. */
static void encode_point(float *x, const struct training *t, size_t cell)
{
    size_t columns = t->x.columns;
    size_t sizes = t->grid->sizes.length;
    memcpy(x, matrix_row(&t->x, cell / t->knots), columns * sizeof *x);
    x[columns] = (float)share_along(&t->grid->counts, cell % t->knots / sizes);
    x[columns + 1] = (float)share_along(&t->grid->sizes, cell % t->knots % sizes);
}

/* The blend needs whole curves. To fill the gaps a first time, this takes each measured point by
 * itself, with the layout as two more features; that works even if no pattern has two points. */
static scast_status expect_by_points(struct training *t, uint64_t seed, scast_error *err)
{
    struct completion *c = &t->completion;
    size_t columns = t->x.columns + 2;
    struct matrix x = {0, columns, ARENA_NEW(&t->scratch, float, (c->known * columns))};
    double *y = ARENA_NEW(&t->scratch, double, c->known);
    double *held_out = ARENA_NEW(&t->scratch, double, c->known);
    if (t->scratch.failed)
        return FAIL_MEMORY(err);
    for (size_t cell = 0; cell < c->rows * c->width; cell++)
        if (!isnan(c->observed[cell])) {
            encode_point(matrix_row(&x, x.rows), t, cell);
            y[x.rows++] = c->observed[cell];
        }
    struct gp gp;
    TRY(gp_fit(&gp, &t->scratch, &x, (struct gp_targets){1, 1, y, held_out}, seed, err));
    for (size_t cell = 0; cell < c->rows * c->width; cell++) {
        float point[MAX_COLUMNS];
        encode_point(point, t, cell);
        if (isnan(c->observed[cell]))
            gp_predict(&gp, point, &c->expected[cell]);
        else
            c->expected[cell] = *held_out++;
    }
    return SCAST_OK;
}

/* Leaves the held-out predictions in `completion.expected`. */
static scast_status fit_blend(struct blend *out, struct arena *arena, struct training *t,
                              struct forest_options options, scast_error *err)
{
    struct completion *c = &t->completion;
    double *prior = ARENA_NEW(&t->scratch, double, (t->knots * t->knots));
    if (!prior)
        return FAIL_MEMORY(err);
    fill_prior(prior, t->grid);
    c->prior = prior;
    c->free_offset = mostly_sweeps(t->set);
    TRY(completion_start(c, &t->scratch, err));
    if (c->known < c->rows * c->width) {
        TRY(expect_by_points(t, options.seed, err));
        completion_update(c);
        plateaus_hold(c->filled, c->observed, c->rows, t->grid);
    }
    TRY(blend_fit(out, arena, &t->x, c->filled, t->knots, c->expected, options, err));
    completion_update(c);
    return SCAST_OK;
}

static void draw_error(double *error, struct training *t, size_t curve, struct random *random)
{
    double counts[MAX_KNOTS] = {0};
    memset(error, 0, t->knots * sizeof *error);
    add_to_knots(error, counts, t->grid, &t->set->curves[curve]);
    take_means(error, counts, t->knots);
    for (size_t k = 0; k < t->knots; k++)
        error[k] -= t->completion.expected[t->pool_of_curve[curve] * t->knots + k];
    completion_draw(&t->completion, error, random);
}

static void measure_errors(struct curve_model *model, size_t knots)
{
    size_t scenarios = model->scenarios;
    double total = 0;
    for (size_t k = 0; k < knots; k++) {
        double sizes[MAX_SCENARIOS];
        for (size_t s = 0; s < scenarios; s++) {
            sizes[s] = fabs((double)model->errors[k * scenarios + s]);
            model->severities[s] += (float)sizes[s];
            total += sizes[s];
        }
        sort_doubles(sizes, scenarios);
        model->margins[k] = quantile_of_sorted(sizes, scenarios, RANGE_COVERAGE);
    }
    for (size_t s = 0; s < scenarios; s++)
        model->severities[s] =
            total > 0 ? (float)((double)model->severities[s] * (double)scenarios / total) : 1;
}

static scast_status collect_errors(struct curve_model *out, struct arena *arena, struct training *t,
                                   uint64_t seed, scast_error *err)
{
    /* The prior counts as one more pattern, so that a few cannot make the model sure. A single
     * pattern has nothing to be held out from, and then the prior is all there is. */
    size_t patterns = t->set->count > 1 ? t->set->count : 0;
    size_t most = size_min(MAX_SCENARIOS, size_max(LEAST_SCENARIOS, SCENARIO_VALUES / t->knots));
    out->scenarios = patterns + 1 < most ? most - most % (patterns + 1) : most;
    size_t of_patterns = out->scenarios - out->scenarios / (patterns + 1);
    size_t columns = t->all.columns;
    out->sources =
        (struct matrix){of_patterns, columns, ARENA_NEW(arena, float, (of_patterns * columns))};
    out->errors = ARENA_NEW(arena, float, (t->knots * out->scenarios));
    out->margins = ARENA_NEW(arena, double, t->knots);
    out->severities = ARENA_NEW(arena, float, out->scenarios);
    uint32_t *order = ARENA_NEW(&t->scratch, uint32_t, patterns);
    double *covariance = ARENA_NEW(&t->scratch, double, (t->knots * t->knots));
    if (arena->failed || t->scratch.failed)
        return FAIL_MEMORY(err);

    struct random random = random_stream(seed, MAX_SCENARIOS);
    random_order(&random, order, patterns);
    for (size_t s = 0; s < out->scenarios; s++) {
        double error[MAX_KNOTS];
        if (patterns > 0 && s < of_patterns) {
            size_t curve = order[s % patterns];
            draw_error(error, t, curve, &random);
            memcpy(matrix_row(&out->sources, s), matrix_row(&t->all, curve),
                   columns * sizeof(float));
        } else {
            fill_prior(covariance, t->grid);
            draw_gaussian(error, covariance, t->knots, &random);
        }
        for (size_t k = 0; k < t->knots; k++)
            out->errors[k * out->scenarios + s] = (float)error[k];
    }
    measure_errors(out, t->knots);
    return SCAST_OK;
}

scast_status curve_model_fit(struct curve_model *out, struct arena *arena,
                             const struct curve_set *set, const struct encoder *encoder,
                             const struct grid *grid, struct forest_options options,
                             scast_error *err)
{
    struct training t = {.set = set, .grid = grid, .knots = grid_knots(grid)};
    scast_status status = pool_curves(&t, encoder, err);
    if (status == SCAST_OK)
        status = fit_blend(&out->blend, arena, &t, options, err);
    if (status == SCAST_OK)
        status = collect_errors(out, arena, &t, options.seed, err);
    arena_free(&t.scratch);
    return status;
}

void curve_model_codec(struct codec *codec, struct curve_model *model, size_t columns, size_t knots)
{
    blend_codec(codec, &model->blend, columns, knots);
    codec_size(codec, &model->scenarios, MAX_SCENARIOS);
    codec_require(codec, model->scenarios > 0);
    codec_floats(codec, &model->errors, knots * model->scenarios);
    codec_doubles(codec, &model->margins, knots);
    codec_floats(codec, &model->severities, model->scenarios);
    model->sources.columns = columns;
    codec_size(codec, &model->sources.rows, model->scenarios);
    codec_floats(codec, &model->sources.values, model->sources.rows * columns);
}

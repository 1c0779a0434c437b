#include "model/curve_model.h"

#include <string.h>

#include "base/stats.h"
#include "learn/cluster.h"
#include "learn/complete.h"
#include "learn/vector.h"

_Static_assert((int)MAX_KNOTS <= (int)MAX_WIDTH, "a curve must fit the learners");

/* Advice works through knots × scenarios values, so wide grids get fewer scenarios. */
enum { SCENARIO_VALUES = 4096, MIN_SCENARIOS = 48 };

struct curve_fit {
    const struct curve_set *set;
    const struct grid *grid;
    const struct backbone *backbone;
    size_t knots;
    struct arena *scratch;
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

static scast_status pool_curves(struct curve_fit *fit, const struct encoder *encoder,
                                scast_error *err)
{
    size_t pools;
    TRY(encode_curves(&fit->all, fit->scratch, encoder, fit->set->curves, fit->set->count, err));
    struct matrix all = fit->all;
    fit->pool_of_curve = ARENA_NEW(fit->scratch, uint32_t, all.rows);
    TRY_MEMORY(fit->pool_of_curve, err);
    TRY(cluster_rows(fit->pool_of_curve, &pools, &all, MAX_POOLS, err));

    fit->x = matrix_new(fit->scratch, pools, all.columns);
    float *members = ARENA_NEW(fit->scratch, float, pools);
    double *observed = ARENA_NEW(fit->scratch, double, (pools * fit->knots));
    double *counts = ARENA_NEW(fit->scratch, double, (pools * fit->knots));
    TRY_MEMORY(!fit->scratch->failed, err);
    for (size_t i = 0; i < all.rows; i++) {
        size_t pool = fit->pool_of_curve[i];
        float *centre = matrix_row(&fit->x, pool);
        members[pool]++;
        for (size_t c = 0; c < all.columns; c++)
            centre[c] += (matrix_row(&all, i)[c] - centre[c]) / members[pool];
        add_to_knots(observed + pool * fit->knots, counts + pool * fit->knots, fit->grid,
                     &fit->set->curves[i]);
    }
    take_means(observed, counts, pools * fit->knots);
    fit->completion = (struct completion){.rows = pools, .width = fit->knots, .observed = observed};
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
static void encode_point(float *x, const struct curve_fit *fit, size_t cell)
{
    size_t columns = fit->x.columns;
    size_t sizes = fit->grid->sizes.length;
    memcpy(x, matrix_row(&fit->x, cell / fit->knots), columns * sizeof *x);
    x[columns] = (float)share_along(&fit->grid->counts, cell % fit->knots / sizes);
    x[columns + 1] = (float)share_along(&fit->grid->sizes, cell % fit->knots % sizes);
}

/* Of a first guess at a gap. The rest is what the other patterns show there, whatever the reason.
 */
static const double BACKBONE_SHARE = 0.5;

/* For each pool, that of its last curve. */
static void expect_by_backbone(double *expected, const struct curve_fit *fit)
{
    for (size_t i = 0; i < fit->set->count; i++) {
        struct backbone_curves curve;
        backbone_curves_of(&curve, fit->backbone, false, &fit->set->curves[i].pattern,
                           fit->set->platform->resource, 0);
        for (size_t k = 0; k < fit->knots; k++)
            expected[fit->pool_of_curve[i] * fit->knots + k] =
                BACKBONE_SHARE * backbone_at(&curve, grid_striping(fit->grid, k).count);
    }
}

/* The blend needs whole curves. To fill the gaps a first time, this corrects the backbone by each
 * measured point, with the layout as two more features; that works even if no pattern has two. */
static scast_status expect_by_points(struct curve_fit *fit, uint64_t seed, scast_error *err)
{
    struct completion *c = &fit->completion;
    struct matrix x = matrix_new(fit->scratch, c->known, fit->x.columns + 2);
    double *y = ARENA_NEW(fit->scratch, double, c->known);
    double *held_out = ARENA_NEW(fit->scratch, double, c->known);
    TRY_MEMORY(!fit->scratch->failed, err);
    expect_by_backbone(c->expected, fit);
    for (size_t cell = 0, row = 0; cell < c->rows * c->width; cell++)
        if (!isnan(c->observed[cell])) {
            encode_point(matrix_row(&x, row), fit, cell);
            y[row++] = c->observed[cell] - c->expected[cell];
        }
    struct gp gp;
    struct gp_targets targets = {.outputs = 1, .stride = 1, .y = y, .held_out = held_out};
    TRY(gp_fit(&gp, fit->scratch, &x, targets, seed, err));
    for (size_t cell = 0; cell < c->rows * c->width; cell++) {
        float point[MAX_COLUMNS];
        encode_point(point, fit, cell);
        double correction;
        if (isnan(c->observed[cell]))
            gp_predict(&gp, point, &correction);
        else
            correction = *held_out++;
        c->expected[cell] += correction;
    }
    return SCAST_OK;
}

/* Plateaus are trusted if at most this share of them rose again where a sweep went on. */
static const double MAX_BROKEN = 0.2;

/* What one curve shows along the counts, at one stripe size. */
struct sweep_shape {
    size_t last; /* the largest measured count's index */
    double peak;
    bool on_plateau;     /* the last doubling of the count gained less than the tolerance */
    size_t held, broken; /* the points after a plateau that stayed on it, and that rose */
};

static struct sweep_shape scan_counts(const double *values, const struct grid *grid)
{
    const struct axis *counts = &grid->counts;
    double margin = -log(1 - DEFAULT_TOLERANCE);
    double level = -HUGE_VAL;
    double since = 0;
    struct sweep_shape sweep = {.peak = -HUGE_VAL};
    for (size_t c = counts->value[0] == 0; c < counts->length; c++) {
        double value = values[c * grid->sizes.length];
        if (isnan(value))
            continue;
        bool rises = value > level + margin;
        sweep.broken += sweep.on_plateau && rises;
        sweep.held += sweep.on_plateau && !rises;
        if (rises) {
            level = value;
            since = counts->position[c];
        }
        sweep.on_plateau = counts->position[c] >= since + 1 - 1e-9;
        sweep.peak = fmax(sweep.peak, value);
        sweep.last = c;
    }
    return sweep;
}

/* People end a sweep once more targets stop helping, so its gaps are no random sample: filling them
 * from the patterns that went on would make every curve rise. So a curve that ended on a plateau is
 * capped at its peak. Both arrays are rows × knots of logarithms; gaps in `observed` are NaN. */
static void cap_at_plateaus(double *filled, const double *observed, size_t rows,
                            const struct grid *grid)
{
    size_t sizes = grid->sizes.length;
    size_t held = 0;
    size_t broken = 0;
    for (size_t i = 0; i < rows * sizes; i++) {
        struct sweep_shape sweep =
            scan_counts(observed + i / sizes * grid_knots(grid) + i % sizes, grid);
        held += sweep.held;
        broken += sweep.broken;
    }
    if ((double)broken > MAX_BROKEN * (double)(held + broken))
        return;
    for (size_t i = 0; i < rows * sizes; i++) {
        size_t start = i / sizes * grid_knots(grid) + i % sizes;
        struct sweep_shape sweep = scan_counts(observed + start, grid);
        for (size_t c = sweep.last + 1; sweep.on_plateau && c < grid->counts.length; c++)
            filled[start + c * sizes] = fmin(filled[start + c * sizes], sweep.peak);
    }
}

/* Leaves the held-out predictions in `completion.expected`. */
static scast_status fit_blend(struct blend *out, struct arena *arena, struct curve_fit *fit,
                              struct forest_options options, scast_error *err)
{
    struct completion *c = &fit->completion;
    double *prior = ARENA_NEW(fit->scratch, double, (fit->knots * fit->knots));
    TRY_MEMORY(prior, err);
    fill_prior(prior, fit->grid);
    c->prior = prior;
    c->free_offset = curves_are_mostly_sweeps(fit->set);
    TRY(completion_start(c, fit->scratch, err));
    if (c->known < c->rows * c->width) {
        TRY(expect_by_points(fit, options.seed, err));
        completion_update(c);
        cap_at_plateaus(c->filled, c->observed, c->rows, fit->grid);
    }
    TRY(blend_fit(out, arena, &fit->x, c->filled, fit->knots, c->expected, options, err));
    completion_update(c);
    return SCAST_OK;
}

static void draw_error(double *error, struct curve_fit *fit, size_t curve, struct random *random)
{
    double counts[MAX_KNOTS] = {0};
    memset(error, 0, fit->knots * sizeof *error);
    add_to_knots(error, counts, fit->grid, &fit->set->curves[curve]);
    take_means(error, counts, fit->knots);
    for (size_t k = 0; k < fit->knots; k++)
        error[k] -= fit->completion.expected[fit->pool_of_curve[curve] * fit->knots + k];
    completion_draw(&fit->completion, error, random);
}

static scast_status find_factors(struct curve_model *model, struct arena *arena, size_t knots,
                                 scast_error *err)
{
    model->factors = ARENA_NEW(arena, double, (knots * model->scenarios));
    TRY_MEMORY(model->factors, err);
    for (size_t i = 0; i < knots * model->scenarios; i++)
        model->factors[i] = rough_exp(clamp_log((double)model->errors[i]));
    return SCAST_OK;
}

static void summarize_errors(struct curve_model *model, size_t knots)
{
    size_t scenarios = model->scenarios;
    double total = 0;
    for (size_t k = 0; k < knots; k++) {
        double sizes[MAX_SCENARIOS];
        for (size_t s = 0; s < scenarios; s++) {
            sizes[s] = fabs((double)model->errors[k * scenarios + s]);
            model->error_scales[s] += (float)sizes[s];
            total += sizes[s];
        }
        sort_doubles(sizes, scenarios);
        model->margins[k] = quantile_of_sorted(sizes, scenarios, RANGE_COVERAGE);
    }
    for (size_t s = 0; s < scenarios; s++)
        model->error_scales[s] =
            total > 0 ? (float)((double)model->error_scales[s] * (double)scenarios / total) : 1;
}

/* The patterns, less those that ran only at the count at which most such did. */
static size_t count_informative(const struct curve_fit *fit)
{
    size_t alone[MAX_GRID_COUNTS] = {0};
    size_t most = 0;
    for (const struct curve *c = fit->set->curves; c < fit->set->curves + fit->set->count; c++)
        if (!curve_is_sweep(c))
            most = size_max(
                most,
                ++alone[grid_nearest(fit->grid, c->points->striping) / fit->grid->sizes.length]);
    return fit->set->count - most;
}

static scast_status collect_errors(struct curve_model *out, struct arena *arena,
                                   struct curve_fit *fit, uint64_t seed, scast_error *err)
{
    /* The prior counts as one more of the patterns that show anything about the count, so that a
     * few cannot make the model sure. A single pattern has nothing to be held out from, and then
     * the prior is all there is. */
    size_t patterns = fit->set->count > 1 ? fit->set->count : 0;
    size_t limit = size_min(MAX_SCENARIOS, size_max(MIN_SCENARIOS, SCENARIO_VALUES / fit->knots));
    out->scenarios = patterns + 1 < limit ? limit - limit % (patterns + 1) : limit;
    size_t of_patterns =
        out->scenarios - out->scenarios / (size_min(patterns, count_informative(fit)) + 1);
    size_t columns = fit->all.columns;
    struct matrix sources = matrix_new(arena, of_patterns, columns);
    out->errors = ARENA_NEW(arena, float, (fit->knots * out->scenarios));
    out->margins = ARENA_NEW(arena, double, fit->knots);
    out->error_scales = ARENA_NEW(arena, float, out->scenarios);
    uint32_t *order = ARENA_NEW(fit->scratch, uint32_t, patterns);
    double *covariance = ARENA_NEW(fit->scratch, double, (fit->knots * fit->knots));
    TRY_MEMORY(!arena->failed && !fit->scratch->failed, err);

    struct random random = random_stream(seed, MAX_SCENARIOS);
    random_order(&random, order, patterns);
    for (size_t s = 0; s < out->scenarios; s++) {
        double error[MAX_KNOTS];
        if (patterns > 0 && s < of_patterns) {
            size_t curve = order[s % patterns];
            draw_error(error, fit, curve, &random);
            memcpy(matrix_row(&sources, s), matrix_row(&fit->all, curve), columns * sizeof(float));
        } else {
            fill_prior(covariance, fit->grid);
            draw_gaussian(error, covariance, fit->knots, &random);
        }
        for (size_t k = 0; k < fit->knots; k++)
            out->errors[k * out->scenarios + s] = (float)error[k];
    }
    summarize_errors(out, fit->knots);
    TRY(find_factors(out, arena, fit->knots, err));
    return point_set_make(&out->sources, arena, &sources, err);
}

scast_status curve_model_fit(struct curve_model *out, struct arena *arena, struct arena *scratch,
                             const struct curve_set *set, const struct encoder *encoder,
                             const struct grid *grid, const struct backbone *backbone,
                             struct forest_options options, double tolerance, scast_error *err)
{
    struct curve_fit fit = {.set = set,
                            .grid = grid,
                            .backbone = backbone,
                            .knots = grid_knots(grid),
                            .scratch = scratch};
    TRY(pool_curves(&fit, encoder, err));
    TRY(fit_blend(&out->blend, arena, &fit, options, err));
    const double **held_out = ARENA_NEW(scratch, const double *, set->count);
    TRY_MEMORY(held_out, err);
    for (size_t i = 0; i < set->count; i++)
        held_out[i] = fit.completion.expected + fit.pool_of_curve[i] * fit.knots;
    fallback_choose(&out->fallback, set, grid, held_out, tolerance);
    return collect_errors(out, arena, &fit, options.seed, err);
}

void curve_model_codec(struct codec *codec, struct curve_model *model, size_t columns, size_t knots)
{
    blend_codec(codec, &model->blend, columns, knots);
    codec_size(codec, &model->scenarios, MAX_SCENARIOS);
    codec_require(codec, model->scenarios > 0);
    codec_floats(codec, &model->errors, knots * model->scenarios);
    if (codec_reading(codec) && codec_ok(codec))
        codec->status = find_factors(model, codec->arena, knots, NULL);
    codec_doubles(codec, &model->margins, knots);
    codec_floats(codec, &model->error_scales, model->scenarios);
    size_t sources = model->sources.x.rows;
    codec_size(codec, &sources, model->scenarios);
    point_set_codec(codec, &model->sources, sources, columns);
    if (codec->version >= 2)
        fallback_codec(codec, &model->fallback);
}

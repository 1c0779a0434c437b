#include "campaign/planner.h"

#include "campaign/explore.h"
#include "model/prediction.h"

enum { FAILURES_TO_CLOSE = 2 };

/* A median of three outvotes one wild run. A residual counts as an outlier from four times the
 * tolerance; the fit smooths smaller ones. */
enum { RUNS_TO_CONFIRM = 3, OUTLIER_TOLERANCES = 4 };

/* A sweep has the smallest and the largest striping, and a stratified sample of those between, so
 * that different patterns cover different counts. */
static void mark_sweep(struct plan_cell *cells, size_t length, struct random *random)
{
    for (size_t i = 0; i < length; i++)
        cells[i].is_in_sweep = length <= MAX_SWEEP_CELLS || i == 0 || i + 1 == length;
    for (size_t part = 0, parts = MAX_SWEEP_CELLS - 2; part < parts && length > MAX_SWEEP_CELLS;
         part++) {
        size_t first = 1 + part * (length - 2) / parts;
        size_t end = 1 + (part + 1) * (length - 2) / parts;
        cells[first + random_below(random, end - first)].is_in_sweep = true;
    }
}

static scast_status list_cells(struct planner *p, scast_error *err)
{
    const struct curve_set *space = p->space;
    p->first_cell = ARENA_NEW(&p->arena, size_t, space->count + 1);
    TRY_MEMORY(p->first_cell, err);
    for (size_t i = 0; i < space->count; i++)
        p->first_cell[i + 1] = p->cell_count += space->curves[i].length;
    p->cells = ARENA_NEW(&p->arena, struct plan_cell, p->cell_count);
    p->order = ARENA_NEW(&p->arena, uint32_t, p->cell_count);
    TRY_MEMORY(!p->arena.failed, err);
    struct random random = random_stream(p->options.seed, 0);
    for (size_t i = 0; i < space->count; i++) {
        const struct curve *curve = &space->curves[i];
        for (size_t j = 0; j < curve->length; j++)
            planner_cells(p, i)[j] =
                (struct plan_cell){.curve = curve, .striping = curve->points[j].striping};
        mark_sweep(planner_cells(p, i), curve->length, &random);
    }
    p->at = p->cell_count;
    return SCAST_OK;
}

scast_status planner_start(struct planner *out, const struct curve_set *space,
                           struct plan_options options, scast_error *err)
{
    *out = (struct planner){.options = options, .space = space};
    measurements_init(&out->results);
    out->results.platform = *space->platform;
    struct domain domain;
    struct encoder encoder;
    domain_build(&domain, space);
    TRY(encoder_build(&encoder, space, &domain, true, err));
    TRY(encode_curves(&out->patterns, &out->arena, &encoder, space->curves, space->count, err));
    return list_cells(out, err);
}

void planner_free(struct planner *planner)
{
    arena_free(&planner->arena);
    measurements_free(&planner->results);
}

/* The first cell of a pattern, or NULL if it is not in the space. */
static struct plan_cell *find_cells(const struct planner *p, const struct pattern *pattern)
{
    const struct curve *curve = curves_find(p->space->curves, p->space->count, pattern);
    return curve ? planner_cells(p, (size_t)(curve - p->space->curves)) : NULL;
}

/* Each round of the full grid has its own random order, and skips the cells that already have a run
 * in that round from before a resume. */
static struct plan_cell *next_of_grid(struct planner *p)
{
    for (size_t passed = 0; passed < 2 * p->cell_count; p->at++, passed++) {
        if (p->at == p->cell_count) {
            p->round = SIZE_MAX;
            for (size_t i = 0; i < p->cell_count; i++)
                p->round = p->cells[i].is_closed ? p->round : size_min(p->round, p->cells[i].runs);
            struct random random = random_stream(p->options.seed, p->round + 2);
            random_order(&random, p->order, p->cell_count);
            p->at = 0;
        }
        struct plan_cell *cell = &p->cells[p->order[p->at]];
        if (!cell->is_closed && cell->runs <= p->round) {
            p->at++;
            return cell;
        }
    }
    return NULL;
}

bool planner_has_tried(const struct planner *p, size_t pattern)
{
    for (const struct plan_cell *cell = planner_cells(p, pattern);
         cell < planner_cells(p, pattern + 1); cell++)
        if (cell->runs + cell->failures > 0)
            return true;
    return false;
}

/* Whether a pruned cell should be run after all: the next larger cell of the sweep has turned out
 * near the peak, or the next smaller one is the peak. */
static bool borders_on_peak(const struct planner *p, const struct plan_cell *cells, size_t at)
{
    size_t length = cells->curve->length;
    double peak = -HUGE_VAL;
    const struct plan_cell *below = NULL;
    const struct plan_cell *above = NULL;
    for (size_t i = 0; i < length; i++) {
        if (cells[i].runs > 0)
            peak = larger(peak, cells[i].mean);
        if (cells[i].is_in_sweep && i < at && cells[i].striping.count > 0)
            below = &cells[i];
        if (cells[i].is_in_sweep && i > at && !above)
            above = &cells[i];
    }
    return (above && above->runs > 0 &&
            is_near_peak(exp(above->mean - peak), 1, p->options.tolerance)) ||
           (below && below->runs > 0 && below->mean == peak);
}

/* The cells are taken from both ends inwards, so that a sweep that is cut short still shows the
 * trend. */
struct plan_cell *planner_sweep_next(const struct planner *p, size_t pattern)
{
    struct plan_cell *next = NULL;
    struct plan_cell *reinstated = NULL;
    struct plan_cell *cells = planner_cells(p, pattern);
    for (size_t i = 0, length = p->space->curves[pattern].length; i < length; i++) {
        struct plan_cell *cell = &cells[i % 2 ? i / 2 : length - 1 - i / 2];
        if (!cell->is_in_sweep || cell->is_closed || cell->runs > 0)
            continue;
        if (!cell->is_pruned && (!next || cell->failures < next->failures))
            next = cell;
        if (cell->is_pruned && borders_on_peak(p, cells, (size_t)(cell - cells)))
            reinstated = cell;
    }
    return next ? next : reinstated;
}

/* The smallest striping within the tolerance of the peak, among the cells that were run. It goes by
 * the `predicted` logarithms of bandwidth, or by the measured ones if that is NULL. */
static struct plan_cell *best_of(struct plan_cell *cells, const double *predicted, double tolerance,
                                 struct plan_cell **peak)
{
    size_t length = cells->curve->length;
    double most = -HUGE_VAL;
    for (size_t i = 0; i < length; i++)
        if (cells[i].runs > 0 && (predicted ? predicted[i] : cells[i].mean) > most) {
            most = predicted ? predicted[i] : cells[i].mean;
            *peak = &cells[i];
        }
    for (size_t i = 0; i < length; i++)
        if (cells[i].runs > 0 &&
            is_near_peak(exp((predicted ? predicted[i] : cells[i].mean) - most), 1, tolerance))
            return &cells[i];
    return NULL;
}

static bool wants_confirming(const struct plan_cell *cell)
{
    return !cell->is_closed && cell->runs < RUNS_TO_CONFIRM;
}

/* Finds the pattern whose runs and whose fit disagree most about the best count. `*out` is one of
 * the two cells in dispute and `pending` the other; NULL if none disagrees by much. */
static scast_status find_outlier(struct plan_cell **out, struct planner *p,
                                 const struct model *model, struct arena *scratch, scast_error *err)
{
    double *predicted = ARENA_NEW(scratch, double, MAX_CURVE_POINTS);
    struct curve_prediction *prediction = ARENA_NEW(scratch, struct curve_prediction, 1);
    TRY_MEMORY(!scratch->failed, err);
    double tolerance = p->options.tolerance;
    double most = OUTLIER_TOLERANCES * -log(1 - larger(tolerance, DEFAULT_TOLERANCE));
    *out = NULL;
    struct curve_set measured = model_measured_curves(model);
    for (size_t i = 0; i < measured.count; i++) {
        const struct pattern *pattern = &measured.curves[i].pattern;
        struct plan_cell *cells = find_cells(p, pattern);
        predict_curve(prediction, model, pattern, 0);
        prediction->anchors = NULL; /* the fit alone, not pinned to this pattern's own runs */
        for (size_t j = 0; j < cells->curve->length; j++) {
            struct point_prediction point;
            prediction_at(&point, prediction, cells[j].striping);
            predicted[j] = log(point.mib_s);
        }
        struct plan_cell *peak;
        struct plan_cell *by_runs = best_of(cells, NULL, tolerance, &peak);
        struct plan_cell *by_fit = best_of(cells, predicted, tolerance, &peak);
        if (!by_runs || !by_fit || !(wants_confirming(by_runs) || wants_confirming(by_fit)))
            continue;
        double residual = fabs(by_runs->mean - by_fit->mean -
                               (predicted[by_runs - cells] - predicted[by_fit - cells]));
        if (residual > most) {
            most = residual;
            *out = wants_confirming(by_runs) ? by_runs : by_fit;
            p->pending = *out == by_runs && wants_confirming(by_fit) ? by_fit : NULL;
        }
    }
    return SCAST_OK;
}

static double pooled_variance(const struct planner *p)
{
    double squares = DEFAULT_TOLERANCE * DEFAULT_TOLERANCE; /* as if from one pair of repeats */
    double degrees = 1;
    for (const struct plan_cell *cell = p->cells; cell < p->cells + p->cell_count; cell++) {
        squares += cell->squares;
        degrees += cell->runs > 0 ? (double)cell->runs - 1 : 0;
    }
    return squares / degrees;
}

/* By how much one more run of `cell` would lessen the expected loss, if its difference from `other`
 * decides the count at `threshold`. */
static double value_of_repeat(const struct plan_cell *cell, const struct plan_cell *other,
                              double threshold, double variance)
{
    double runs = (double)cell->runs;
    double error = sqrt(variance / runs + variance / (double)other->runs);
    double z = (fabs(cell->mean - other->mean) - threshold) / error;
    return exp(-z * z / 2) / error * variance / (runs * (runs + 1));
}

/* The open cell at which noise is likeliest to decide the best count, or NULL. */
static struct plan_cell *most_uncertain_cell(const struct planner *p)
{
    double variance = pooled_variance(p);
    double slack = -log(1 - p->options.tolerance);
    struct plan_cell *closest = NULL;
    double most = -1;
    for (size_t i = 0; i < p->space->count; i++) {
        struct plan_cell *peak = NULL;
        const struct plan_cell *best =
            best_of(planner_cells(p, i), NULL, p->options.tolerance, &peak);
        best = peak ? best : NULL;
        for (struct plan_cell *cell = planner_cells(p, i); cell < planner_cells(p, i + 1); cell++) {
            double score = 1e-9 / (double)(cell->runs + 1); /* ties go to the fewest runs */
            if (best && cell->runs == 0)
                score += cell + 1 == best ? sqrt(variance) : 0; /* the sweep left it out */
            else if (best && cell < best)
                score += value_of_repeat(cell, peak, slack, variance);
            else if (best && cell == best)
                score += larger(cell != peak ? value_of_repeat(cell, peak, slack, variance) : 0,
                                cell > planner_cells(p, i) && cell[-1].runs > 0
                                    ? value_of_repeat(cell, cell - 1, slack, variance)
                                    : 0);
            else if (best)
                score += value_of_repeat(cell, best, slack, variance);
            if (!cell->is_closed && score > most) {
                closest = cell;
                most = score;
            }
        }
    }
    return closest;
}

static scast_status choose(struct plan_cell **out, struct planner *p, struct model **model,
                           struct arena *scratch, scast_error *err)
{
    bool has_new = false;
    for (size_t i = 0; i < p->space->count && !has_new; i++)
        has_new = planner_sweep_next(p, i) != NULL;
    struct curve_set curves;
    TRY(curves_build(&curves, scratch, &p->results, err));
    if (has_new && curves.count > 2 && model_check_input(&curves, NULL) == SCAST_OK) {
        struct train_options options = train_defaults();
        options.tolerance = p->options.tolerance;
        options.seed = p->options.seed;
        options.threads = 1;
        TRY(model_fit(model, &curves, &options, err));
        TRY(find_outlier(out, p, *model, scratch, err));
    }
    if (!*out && has_new)
        TRY(explore_next_sweep(out, p, *model, scratch, err));
    if (!*out)
        *out = most_uncertain_cell(p);
    return SCAST_OK;
}

scast_status planner_next(struct plan_cell **out, struct planner *p, scast_error *err)
{
    if (p->options.is_full) {
        *out = next_of_grid(p);
        return SCAST_OK;
    }
    *out = p->pending && !p->pending->is_closed ? p->pending : NULL;
    p->pending = NULL;
    for (size_t i = 0; i < p->space->count && !*out; i++)
        *out = planner_has_tried(p, i) ? planner_sweep_next(p, i) : NULL;
    if (*out)
        return SCAST_OK;
    struct arena scratch = {0};
    struct model *model = NULL;
    scast_status status = choose(out, p, &model, &scratch, err);
    model_free(model);
    arena_free(&scratch);
    return status;
}

scast_status planner_record(struct planner *p, struct plan_cell *cell, double mib_s,
                            scast_error *err)
{
    double value = log(mib_s);
    double deviation = value - cell->mean;
    cell->mean += deviation / (double)++cell->runs;
    cell->squares += deviation * (value - cell->mean);
    cell->is_closed |= cell->runs >= p->options.repeats;
    return measurements_add(&p->results, &cell->curve->pattern, cell->striping, mib_s, err);
}

/* Whether the pattern has failed a few times and never worked. */
static bool is_given_up(const struct planner *p, size_t pattern)
{
    size_t runs = 0;
    size_t failures = 0;
    for (const struct plan_cell *cell = planner_cells(p, pattern);
         cell < planner_cells(p, pattern + 1); cell++) {
        runs += cell->runs;
        failures += cell->failures;
    }
    return runs == 0 && failures > FAILURES_TO_CLOSE;
}

/* The feature whose value in `pattern` occurs in no successful run. MAX_FEATURES unless there is
 * exactly one such. */
static size_t only_unproven_feature(const struct planner *p, const struct pattern *pattern)
{
    size_t suspect = MAX_FEATURES;
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        bool has_worked = false;
        for (size_t i = 0; i < p->results.patterns.count && !has_worked; i++)
            has_worked = measurements_pattern(&p->results, i)->value[f] == pattern->value[f];
        /* A new number of processes follows from a new number of nodes, and is no second cause. */
        if (has_worked || (f == FEATURE_PROCS && suspect == FEATURE_NODES))
            continue;
        if (suspect != MAX_FEATURES)
            return MAX_FEATURES;
        suspect = f;
    }
    return suspect;
}

/* If one feature value alone explains why two patterns were given up, as with an API that the probe
 * lacks, every pattern with that value is closed. */
void planner_record_failure(struct planner *p, struct plan_cell *cell)
{
    const struct curve *curves = p->space->curves;
    cell->is_closed |= ++cell->failures >= FAILURES_TO_CLOSE + cell->runs;
    if (!is_given_up(p, (size_t)(cell->curve - curves)))
        return;
    size_t suspect = only_unproven_feature(p, &cell->curve->pattern);
    double value = suspect < MAX_FEATURES ? cell->curve->pattern.value[suspect] : NAN;
    size_t failed_patterns = 0;
    for (size_t i = 0; i < p->space->count && is_known(value); i++)
        failed_patterns += curves[i].pattern.value[suspect] == value && is_given_up(p, i) &&
                           only_unproven_feature(p, &curves[i].pattern) == suspect;
    for (struct plan_cell *other = p->cells; other < p->cells + p->cell_count; other++)
        other->is_closed |= other->curve == cell->curve ||
                            (failed_patterns > 1 && other->curve->pattern.value[suspect] == value);
}

void planner_resume(struct planner *p)
{
    const struct measurements *results = &p->results;
    /* The last pattern's sweep may be unfinished, so its missing cells are not taken for pruned. */
    for (size_t i = 0; i + 1 < results->patterns.count; i++) {
        struct plan_cell *cells = find_cells(p, measurements_pattern(results, i));
        size_t run = 0;
        for (size_t j = 0; j < cells->curve->length; j++)
            run += cells[j].runs > 0;
        for (size_t j = 0; j < cells->curve->length; j++)
            cells[j].is_pruned = run > 1;
    }
}

void planner_close_from(struct planner *p, double totaldata)
{
    for (size_t i = 0; i < p->cell_count; i++)
        p->cells[i].is_closed |= p->cells[i].curve->pattern.value[FEATURE_TOTALDATA] >= totaldata;
}

struct plan_cell *planner_find(const struct planner *p, const struct pattern *pattern,
                               struct striping striping)
{
    struct plan_cell *cells = find_cells(p, pattern);
    for (size_t i = 0; cells && i < cells->curve->length; i++)
        if (cells[i].striping.count == striping.count &&
            (!cells[i].striping.stripe_size ||
             cells[i].striping.stripe_size == striping.stripe_size))
            return &cells[i];
    return NULL;
}

#include "campaign/repeat.h"

#include "model/prediction.h"

/* A median of three outvotes one wild run. A residual counts as an outlier from four times the
 * tolerance; the fit smooths smaller ones. */
enum { RUNS_TO_CONFIRM = 3, OUTLIER_TOLERANCES = 4 };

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

scast_status repeat_find_outlier(struct plan_cell **out, struct planner *p,
                                 const struct model *model, struct arena *scratch, scast_error *err)
{
    double *predicted = ARENA_NEW(scratch, double, MAX_CURVE_POINTS);
    struct curve_prediction *prediction = ARENA_NEW(scratch, struct curve_prediction, 1);
    if (scratch->failed)
        return FAIL_MEMORY(err);
    double tolerance = p->options.tolerance;
    double most = OUTLIER_TOLERANCES * -log(1 - larger(tolerance, DEFAULT_TOLERANCE));
    *out = NULL;
    for (size_t i = 0; i < model->evidence.count; i++) {
        const struct pattern *pattern = &model->evidence.curves[i].pattern;
        const struct curve *curve = curves_find(p->space->curves, p->space->count, pattern);
        struct plan_cell *cells = planner_cells(p, (size_t)(curve - p->space->curves));
        predict_curve(prediction, model, pattern);
        prediction->anchors = NULL; /* the fit alone, not pinned to this pattern's own runs */
        for (size_t j = 0; j < curve->length; j++) {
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

struct plan_cell *repeat_most_uncertain(const struct planner *p)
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

#include "model/prediction.h"

#include <string.h>

#include "base/stats.h"
#include "learn/linalg.h"
#include "learn/vector.h"

static const double MAX_WIDENING = 4;
static const double ANCHOR_REACH = 0.5;  /* doublings */
static const double SAME_PATTERN = 0.01; /* doublings within which a figure counts as measured */
static const double OTHER_SHAPE = 0.25;  /* a correction of this size makes a curve another */

/* Some kinds of pattern are harder to predict than others, so the errors made on patterns near this
 * one count more: by the inverse square of their distance. Returns the errors' relative size. */
ALSO_FOR_AVX static double set_scenario_weights(double *weight, const struct model *model,
                                                const float *x)
{
    const struct curve_model *curve = &model->curve;
    size_t sources = curve->sources.x.rows;
    double softening = model->evidence.usual_distance * model->evidence.usual_distance + 1e-6;
    float distances[MAX_SCENARIOS];
    double scales[MAX_SCENARIOS];
    squared_distances(distances, &curve->sources, 0, sources, x);
    for (size_t s = 0; s < sources; s++)
        weight[s] = 1 / (softening + (double)distances[s]);
    double to_mean = sources > 0 ? 1 / mean_of(weight, sources) : 0;
    for (size_t s = 0; s < curve->scenarios; s++) {
        weight[s] = (s < sources ? weight[s] * to_mean : 1) / (double)curve->scenarios;
        scales[s] = (double)curve->error_scales[s];
    }
    return dot(weight, scales, curve->scenarios);
}

static double interpolate(const struct stencil *stencil, const double *at_knot)
{
    double sum = 0;
    for (size_t t = 0; t < stencil->terms; t++)
        sum += stencil->term[t].weight * at_knot[stencil->term[t].knot];
    return sum;
}

struct anchor {
    const struct curve_point *point;
    double weight;
};

/* The measured points on either side of a layout's count, weighted by nearness. */
static size_t find_anchors(struct anchor anchors[2], const struct curve *curve,
                           struct striping striping)
{
    size_t above = 0;
    while (above + 1 < curve->length && curve->points[above].striping.count < striping.count)
        above++;
    struct striping upper = {curve->points[above].striping.count, striping.stripe_size};
    anchors[0] = (struct anchor){curve_nearest(curve, upper), 1};
    if (above == 0 || upper.count <= striping.count)
        return 1;
    struct striping lower = {curve->points[above - 1].striping.count, striping.stripe_size};
    if (lower.count == 0)
        return 1;
    anchors[0].weight = (count_position(striping.count) - count_position(lower.count)) /
                        (count_position(upper.count) - count_position(lower.count));
    anchors[1] = (struct anchor){curve_nearest(curve, lower), 1 - anchors[0].weight};
    return 2;
}

/* What the learners and the anchors say. Beyond the measured counts it is that of the nearest. */
static double learned_at(struct point_prediction *out, const struct curve_prediction *prediction,
                         struct striping striping)
{
    const struct model *model = prediction->model;
    struct stencil *error = &out->error;
    *error = grid_stencil(&model->grid, striping);
    out->own_margin = error->beyond_sizes;
    out->margin = interpolate(error, model->curve.margins) * prediction->widening + out->own_margin;
    double centre = interpolate(error, prediction->at_knot);

    /* Where the pattern was measured the prediction's error is known, and it carries over to the
     * layouts nearby. */
    struct anchor anchors[2];
    size_t anchor_count =
        prediction->anchors ? find_anchors(anchors, prediction->anchors, striping) : 0;
    for (size_t a = 0; a < anchor_count; a++) {
        const struct curve_point *point = anchors[a].point;
        double weight = prediction->pull * anchors[a].weight;
        double noise = NORMAL_80 * evidence_standard_error(&model->evidence, point);
        struct stencil there = grid_stencil(&model->grid, point->striping);
        centre += weight * (log(point->mib_s) - interpolate(&there, prediction->at_knot));
        if (striping_compare(&point->striping, &striping) == 0) {
            out->own_margin = weight * noise;
            out->margin = out->own_margin + (1 - weight) * out->margin;
            error->basis =
                prediction->anchors == prediction->measured ? BASIS_MEASURED : error->basis;
        }
        out->margin = fmax(out->margin, weight * noise);
        for (size_t t = 0; t < there.terms; t++) {
            there.term[t].weight *= -weight;
            error->term[error->terms++] = there.term[t];
        }
    }
    return centre;
}

static void choose_anchors(struct curve_prediction *out, const struct evidence *evidence,
                           const struct pattern *pattern, const float *x)
{
    const struct schema *schema = &out->model->platform.schema;
    struct neighbour nearest[2] = {{0}};
    size_t found = neighbours_find(nearest, 2, &evidence->patterns, x);
    /* The errors were measured at the usual distance from a neighbour, and grow beyond it. */
    double gap = sqrt((double)nearest->squared_distance);
    if (gap > evidence->usual_distance && evidence->usual_distance > 0)
        out->widening *= fmin(gap / evidence->usual_distance, MAX_WIDENING);

    const struct curve *same = curves_find(evidence->curves, evidence->count, pattern);
    const struct curve *curve = same ? same : &evidence->curves[nearest->row];
    double distance = pattern_distance(schema, pattern, &curve->pattern);
    double reach = ANCHOR_REACH;
    if (found > 1 && !same)
        reach =
            fmin(reach, (distance + pattern_distance(schema, pattern,
                                                     &evidence->curves[nearest[1].row].pattern)) /
                            2);
    double fading = same ? 1 : distance < reach ? 1 - pow(distance / reach, 2) : 0;
    out->pull = fading * fading;
    out->measured = fading > 0 && distance < SAME_PATTERN ? curve : NULL;
    out->anchors = fading > 0 && evidence_is_reliable(evidence, curve) ? curve : NULL;
}

static void ask_learners(struct curve_prediction *out, const struct pattern *pattern)
{
    const struct model *model = out->model;
    float x[MAX_COLUMNS];
    encode_pattern(x, &model->encoder, pattern);
    blend_predict(&model->curve.blend, x, out->at_knot);
    out->widening = set_scenario_weights(out->weight, model, x);
    choose_anchors(out, &model->evidence, pattern, x);
}

/* A pattern that ran at one count widens no range of sweeps, but is itself measured. So around it
 * the learners are asked about the job itself, and less so with the distance. */
static struct pattern nearest_measured(const struct model *model, const struct pattern *job)
{
    const struct schema *schema = &model->platform.schema;
    struct pattern any = domain_nearest(model->domain.all, schema, job);
    struct pattern swept = domain_nearest(model->domain.covered, schema, job);
    if (pattern_compare(&any, &swept) == 0)
        return any;
    const struct evidence *evidence = &model->evidence;
    double away = 1;
    for (const struct curve *c = evidence->curves; c < evidence->curves + evidence->count; c++)
        if (!curve_is_sweep(c))
            away =
                smaller(away, pow(pattern_distance(schema, &any, &c->pattern) / ANCHOR_REACH, 2));
    for (size_t f = 0; f < schema->count && away < 1; f++) {
        double gap = swept.value[f] - any.value[f];
        bool is_number = schema->features[f].kind != KIND_CATEGORY && is_known(gap);
        swept.value[f] = any.value[f] + (is_number ? away * gap : 0);
    }
    return swept;
}

void predict_curve(struct curve_prediction *out, const struct model *model,
                   const struct pattern *pattern, uint32_t targets)
{
    const struct grid *grid = &model->grid;
    struct pattern job = domain_comparable(&model->domain, pattern);
    struct pattern nearest = nearest_measured(model, &job);
    double learned[MAX_KNOTS] = {0};
    *out = (struct curve_prediction){.model = model};
    for (size_t s = 0; model_is_rule(model) && s < model->curve.scenarios; s++)
        out->weight[s] = 1 / (double)model->curve.scenarios;
    if (!model_is_rule(model))
        ask_learners(out, &nearest);
    for (size_t k = 0; k < grid_knots(grid); k++) {
        struct point_prediction point;
        learned[k] =
            out->anchors ? learned_at(&point, out, grid_striping(grid, k)) : out->at_knot[k];
    }
    extrapolation_start(&out->onward, model, &job, &nearest, learned, targets);
    /* Where a calibration measured the very pattern, its shape stands. */
    production_effect_of(&out->of_jobs, &model->production, &model->platform.schema, pattern,
                         out->anchors && !out->onward.is_outside ? 1 - out->pull : 1);
    if (model_is_rule(model) && out->of_jobs.nearest)
        extrapolation_pin(&out->onward, &out->of_jobs.nearest->pattern,
                          out->of_jobs.nearest->count);
    if (out->onward.doublings >= SAME_PATTERN || out->onward.trust < NEARLY_WHOLE_TRUST)
        out->measured = NULL;
    /* A rule that did well on the measurements says nothing of a job whose curve is another. */
    double alike = larger(out->onward.trust - NEARLY_WHOLE_TRUST, 0) / (1 - NEARLY_WHOLE_TRUST);
    alike *= exp(-pow(out->of_jobs.shape_size / OTHER_SHAPE, 2));
    double margin = model->curve.fallback.margin;
    /* The job's own runs replace the rule, but runs at one count cannot show which is best. */
    if (out->anchors) {
        double own = curve_is_sweep(out->anchors) ? 0 : smaller(margin, model->options.tolerance);
        margin += out->pull * (own - margin);
    }
    if (fallback_count(&out->fallback_count, &model->curve.fallback, &job))
        out->fallback_margin = margin * alike;
}

void prediction_at(struct point_prediction *out, const struct curve_prediction *prediction,
                   struct striping striping)
{
    const struct extrapolation *onward = &prediction->onward;
    struct stencil *error = &out->error;
    struct stencil of_grid = grid_stencil(&prediction->model->grid, striping);
    struct extrapolated moved;
    extrapolate(&moved, onward, striping.count, &of_grid, learned_at(out, prediction, striping));
    out->striping = striping;
    out->mib_s = exp(clamp_log(moved.centre));
    out->margin = clamp_log(hypot(onward->trust * out->margin, moved.margin));
    out->own_margin = hypot(onward->trust * out->own_margin, moved.shape_margin);
    memcpy(out->drift, moved.drift, sizeof out->drift);
    for (size_t t = 0; t < error->terms; t++)
        error->term[t].weight *= onward->trust;
    if (error->basis == BASIS_MEASURED && prediction->pull == 1 && !onward->is_outside) {
        /* Exactly, since a tie with 90% of the peak must fall as it does in the table. */
        out->mib_s = curve_nearest(prediction->measured, striping)->mib_s;
        error->terms = 0;
    }
    if (model_is_rule(prediction->model))
        error->basis = BASIS_RULE;
    else if (onward->doublings > RANGE_SLACK || onward->trust < NEARLY_WHOLE_TRUST)
        error->basis = BASIS_EXTRAPOLATED;
    const struct production_effect *jobs = &prediction->of_jobs;
    if (!jobs->nearest)
        return;
    out->mib_s *= exp(clamp_log(jobs->level + production_shape_at(jobs, striping.count)));
    out->margin = clamp_log(hypot(out->margin, NORMAL_80 * jobs->level_spread));
    error->basis = error->basis == BASIS_MEASURED ? BASIS_PREDICTED : error->basis;
}

void scenario_errors(double *errors, const struct point_prediction *point,
                     const struct curve_model *model)
{
    for (size_t s = 0; s < model->scenarios; s += BACKBONE_DRAWS)
        memcpy(errors + s, point->drift,
               size_min(BACKBONE_DRAWS, model->scenarios - s) * sizeof *errors);
    for (size_t t = 0; t < point->error.terms; t++) {
        const float *at_knot = model->errors + point->error.term[t].knot * model->scenarios;
        double weight = point->error.term[t].weight;
        for (size_t s = 0; s < model->scenarios; s++)
            errors[s] += weight * (double)at_knot[s];
    }
}

/* For each scenario its peak bandwidth, and the best count by Definition 1 with its bandwidth. */
struct scenario_optima {
    double peak[MAX_SCENARIOS];
    double best_position[MAX_SCENARIOS], best_mib_s[MAX_SCENARIOS];
};

static void find_optima(struct scenario_optima *optima, const struct point_prediction *points,
                        size_t count, size_t scenarios, double tolerance, const double *mib_s)
{
    for (size_t s = 0; s < scenarios; s++) {
        optima->peak[s] = optima->best_mib_s[s] = 0;
        optima->best_position[s] = HUGE_VAL;
    }
    for (size_t j = 0; j < count; j++)
        for (size_t s = 0; s < scenarios; s++)
            optima->peak[s] = larger(mib_s[j * scenarios + s], optima->peak[s]);
    for (size_t j = 0; j < count; j++) {
        double position = count_position(points[j].striping.count);
        for (size_t s = 0; s < scenarios; s++) {
            double here = mib_s[j * scenarios + s];
            double near = is_near_peak(here, optima->peak[s], tolerance) ? position : HUGE_VAL;
            double best = smaller(near, optima->best_position[s]);
            double rival = position == best ? here : 0; /* another stripe size at the best count */
            optima->best_position[s] = best;
            optima->best_mib_s[s] = larger(rival, optima->best_mib_s[s]);
        }
    }
}

/* A count at which every run of the pattern failed gives next to nothing. */
static double expected_mib_s(const struct point_prediction *point,
                             const struct curve_prediction *prediction)
{
    bool failed =
        prediction->measured && curve_failed_at(prediction->measured, point->striping.count);
    return failed ? exp(-MAX_LOG) : point->mib_s;
}

/* Uncertainty may add targets, but is no reason to take fewer than the predicted curve needs. */
static void penalize_too_few(double *regret, const struct point_prediction *points, size_t count,
                             const struct curve_prediction *prediction, double tolerance)
{
    double peak = 0;
    for (size_t j = 0; j < count; j++)
        peak = larger(peak, expected_mib_s(&points[j], prediction));
    size_t best = 0;
    while (best + 1 < count &&
           !is_near_peak(expected_mib_s(&points[best], prediction), peak, tolerance))
        best++;
    for (size_t j = 0; j < best; j++)
        regret[j] = larger(regret[j], regret[best] + 1e-9);
}

static void favour_fallback(double *regret, const struct point_prediction *points, size_t count,
                            const struct curve_prediction *prediction)
{
    double wanted = count_position(prediction->fallback_count);
    double least = HUGE_VAL;
    for (size_t j = 0; j < count; j++)
        least = smaller(least, fabs(count_position(points[j].striping.count) - wanted));
    for (size_t j = 0; j < count; j++)
        if (fabs(count_position(points[j].striping.count) - wanted) > least)
            regret[j] += prediction->fallback_margin;
}

static void scenario_bandwidths(double *mib_s, const struct point_prediction *point,
                                const struct curve_prediction *prediction)
{
    const struct curve_model *model = &prediction->model->curve;
    double centre = expected_mib_s(point, prediction);
    /* Most points lie at a knot and within the measurements, so their errors are the knot's. */
    bool is_plain = model->factors && point->error.terms == 1 && point->error.term->weight == 1;
    for (size_t d = 0; d < BACKBONE_DRAWS; d++)
        is_plain &= point->drift[d] == 0;
    if (is_plain) {
        const double *factors = model->factors + point->error.term->knot * model->scenarios;
        for (size_t s = 0; s < model->scenarios; s++)
            mib_s[s] = centre * factors[s];
        return;
    }
    scenario_errors(mib_s, point, model);
    for (size_t s = 0; s < model->scenarios; s++)
        mib_s[s] = centre * rough_exp(clamp_log(mib_s[s]));
}

ALSO_FOR_AVX void prediction_regrets(double *regret, double *chance,
                                     const struct point_prediction *points, size_t count,
                                     const struct curve_prediction *prediction, double tolerance,
                                     double *work)
{
    const struct curve_model *model = &prediction->model->curve;
    size_t scenarios = model->scenarios;
    for (size_t j = 0; j < count; j++)
        scenario_bandwidths(work + j * scenarios, &points[j], prediction);
    struct scenario_optima optima;
    find_optima(&optima, points, count, scenarios, tolerance, work);
    double per_best[MAX_SCENARIOS];
    for (size_t s = 0; s < scenarios; s++)
        per_best[s] = 1 / optima.best_mib_s[s];
    for (size_t j = 0; j < count; j++) {
        const double *mib_s = work + j * scenarios;
        double position = count_position(points[j].striping.count);
        double costs[MAX_SCENARIOS];
        double is_near[MAX_SCENARIOS];
        for (size_t s = 0; s < scenarios; s++) {
            /* (x + |x|) / 2 is x or 0, without a branch that would often be mispredicted. */
            double lost = (optima.best_mib_s[s] - mib_s[s]) * per_best[s];
            double excess = excess_doublings(position, optima.best_position[s]);
            costs[s] = lost + fabs(lost) + tolerance * (excess + fabs(excess));
            is_near[s] = is_near_peak(mib_s[s], optima.peak[s], tolerance) ? 1.0 : 0.0;
        }
        regret[j] = dot(prediction->weight, costs, scenarios) / 2;
        double near = dot(prediction->weight, is_near, scenarios);
        chance[j] = near > 1 - 1e-9 ? 1 : near;
    }
    if (tolerance <= prediction->model->options.tolerance) /* for which the rule was chosen */
        favour_fallback(regret, points, count, prediction);
    penalize_too_few(regret, points, count, prediction, tolerance);
}

#include "model/extrapolation.h"

#include "base/stats.h"

/* The learners' shape counts for a third where the backbone's differs from it by this much, or
 * by more where the backbone misses more of the measured shapes. */
static const double SHAPE_DIFFERENCE = 0.25;

static const double NO_TRUST = 0.02; /* so that far jobs need not work out the nearest pattern */

/* Of the learners' correction, for a job far away. Part of it is the one pattern's own noise. */
static const double SHAPE_KEPT = 0.5;

/* What no term of the backbone foresees, for each doubling of the way. */
static const double SPREAD_PER_DOUBLING = 0.15;

/* The backbone's count for a count of the grid, or for the nearest of them. */
static uint32_t count_within(const struct axis *counts, uint32_t count)
{
    uint64_t least = counts->value[counts->length > 1 && counts->value[0] == 0];
    return count == 0
               ? 0
               : (uint32_t)size_min(size_max(count, least), counts->value[counts->length - 1]);
}

static void compare_with_nearest(struct extrapolation *e, const double *learned)
{
    const struct grid *grid = &e->model->grid;
    size_t length = grid->counts.length;
    double expected[MAX_GRID_COUNTS];
    double gaps[MAX_GRID_COUNTS];
    size_t peak = 0;
    for (size_t c = 0; c < length; c++) {
        expected[c] = backbone_at(&e->nearest, (uint32_t)grid->counts.value[c]);
        gaps[c] = backbone_at(&e->job, (uint32_t)grid->counts.value[c]) - expected[c];
        peak = expected[c] > expected[peak] ? c : peak;
    }
    double reach = larger(SHAPE_DIFFERENCE, 2 * e->model->backbone.shape_misfit);
    e->trust =
        larger((exp(-pow(deviation_of(gaps, length) / reach, 2)) - NO_TRUST) / (1 - NO_TRUST), 0);
    for (size_t s = 0; s < grid->sizes.length; s++) {
        for (size_t c = 0; c < length; c++)
            gaps[c] = learned[c * grid->sizes.length + s] - expected[c];
        e->level[s] = quartiles_of(gaps, length).median;
        for (size_t c = 0; c < length; c++)
            e->shape[c] += (learned[c * grid->sizes.length + s] - expected[c] - e->level[s]) /
                           (double)grid->sizes.length;
    }
    e->shift = backbone_bend(&e->job) - backbone_bend(&e->nearest);
    double at_peak[1 + BACKBONE_DRAWS];
    backbone_draws_at(at_peak, &e->nearest, (uint32_t)grid->counts.value[peak]);
    for (size_t d = 0; d < BACKBONE_DRAWS; d++)
        e->level_of_draw[d] = at_peak[1 + d] - *at_peak;
}

void extrapolation_start(struct extrapolation *out, const struct model *model,
                         const struct pattern *job, const struct pattern *nearest,
                         const double *learned, uint32_t targets)
{
    const struct backbone *backbone = &model->backbone;
    const struct axis *counts = &model->grid.counts;
    enum resource resource = model->platform.resource;
    struct pattern asked = backbone_complete(job);
    struct pattern measured = backbone_complete(nearest);
    out->model = model;
    out->is_outside = model_is_rule(model) || pattern_compare(&asked, &measured) != 0;
    out->trust = !model_is_rule(model);
    out->doublings = pattern_distance(&model->platform.schema, job, nearest);
    /* Within the measurements only a count beyond them needs the draws. */
    bool with_draws = out->is_outside || targets > counts->value[counts->length - 1];
    out->pattern = *job;
    backbone_curves_of(&out->job, backbone, with_draws, job, resource, targets);
    if (out->is_outside && !model_is_rule(model)) {
        backbone_curves_of(&out->nearest, backbone, true, nearest, resource, targets);
        compare_with_nearest(out, learned);
    }
    size_t sizes = model->grid.sizes.length;
    size_t last = counts->length - 1;
    for (size_t s = 0; s < sizes && last > 0; s++)
        out->last_slope[s] = (learned[last * sizes + s] - learned[(last - 1) * sizes + s]) /
                             (counts->position[last] - counts->position[last - 1]);
}

void extrapolation_pin(struct extrapolation *e, const struct pattern *pattern, uint32_t count)
{
    double there[1 + BACKBONE_DRAWS];
    backbone_curves_of(&e->nearest, &e->model->backbone, true, pattern, RESOURCE_TARGETS,
                       e->job.targets);
    backbone_draws_at(there, &e->nearest, count);
    for (size_t d = 0; d < BACKBONE_DRAWS; d++)
        e->level_of_draw[d] = there[1 + d] - *there;
}

static double at_stripe_size(const double *of_size, const struct stencil *stencil, size_t sizes)
{
    double sum = 0;
    for (size_t t = 0; t < stencil->terms; t++)
        sum += stencil->term[t].weight * of_size[stencil->term[t].knot % sizes];
    return sum;
}

/* The learners' correction where the nearest pattern is as far from its bend as the job is. */
static double shape_at(const struct extrapolation *e, uint32_t count)
{
    const struct axis *counts = &e->model->grid.counts;
    double position = count_position(count) - e->shift;
    size_t c = counts->length > 1 && counts->value[0] == 0;
    if (count == 0 || position <= counts->position[c])
        return e->shape[count == 0 ? 0 : c];
    while (c + 1 < counts->length && counts->position[c + 1] < position)
        c++;
    if (c + 1 == counts->length)
        return e->shape[c];
    double share =
        (position - counts->position[c]) / (counts->position[c + 1] - counts->position[c]);
    return (1 - share) * e->shape[c] + share * e->shape[c + 1];
}

void extrapolate(struct extrapolated *out, const struct extrapolation *e, uint32_t count,
                 const struct stencil *stencil, double learned)
{
    const struct grid *grid = &e->model->grid;
    uint32_t within = count_within(&grid->counts, count);
    *out = (struct extrapolated){.centre = learned};
    if (!e->is_outside && within == count)
        return;
    struct backbone_curves drawn;
    const struct backbone_curves *of_job = e->job.count > 1 ? &e->job : &drawn;
    if (of_job == &drawn)
        backbone_curves_of(&drawn, &e->model->backbone, true, &e->pattern,
                           e->model->platform.resource, e->job.targets);
    const struct backbone_curves *of_nearest = e->is_outside ? &e->nearest : of_job;
    double job[1 + BACKBONE_DRAWS];
    double nearest[1 + BACKBONE_DRAWS] = {0};
    backbone_draws_at(job, of_job, count);
    if (e->trust > 0)
        backbone_draws_at(nearest, of_nearest, within);
    size_t sizes = grid->sizes.length;
    double beyond = fabs(count_position(count) - count_position(within));
    /* A curve that had stopped rising does not start again because the backbone would. */
    double unearned = 0;
    if (count > within && e->trust > 0)
        unearned = larger(backbone_at(of_nearest, count) - *nearest -
                              beyond * larger(at_stripe_size(e->last_slope, stencil, sizes), 0),
                          0);
    out->centre = *job + e->trust * (learned - *nearest - unearned) +
                  (1 - e->trust) *
                      (at_stripe_size(e->level, stencil, sizes) + SHAPE_KEPT * shape_at(e, count));

    double variance = 0;
    for (size_t d = 0; d < BACKBONE_DRAWS; d++) {
        out->drift[d] = job[1 + d] - *job - e->trust * (nearest[1 + d] - *nearest) -
                        (1 - e->trust) * e->level_of_draw[d];
        variance += out->drift[d] * out->drift[d] / BACKBONE_DRAWS;
    }
    variance += (1 - e->trust * e->trust) * pow(e->model->backbone.misfit, 2) +
                pow(SPREAD_PER_DOUBLING, 2) * (e->doublings * e->doublings + beyond * beyond);
    out->margin = NORMAL_80 * sqrt(variance);
    out->shape_margin = NORMAL_80 * SPREAD_PER_DOUBLING * hypot(1 - e->trust, beyond);
}

/* Carries the learners' curve for the nearest measured pattern over to a job outside the
 * measurements, and to counts beyond them, along the backbone. */
#pragma once

#include "model/model.h"

/* Above this, the job's curve is taken to have the nearest pattern's shape. */
#define NEARLY_WHOLE_TRUST 0.9

struct extrapolation {
    const struct model *model;
    struct pattern pattern; /* the job's */
    bool is_outside;        /* the job is not the pattern that the learners are asked about */
    double trust;     /* in the learners' shape, from 1 down to 0 where only the backbone counts */
    double doublings; /* from that pattern to the job */
    struct backbone_curves job, nearest; /* the latter only if the job is outside */
    /* What the learners add to the backbone at each stripe size, and what each draw adds to it
     * where the nearest pattern peaks. Both hold for any job. */
    double level[MAX_GRID_SIZES], level_of_draw[BACKBONE_DRAWS];
    /* What they add beyond that at each count, and the doublings by which the job's bend lies
     * further out. */
    double shape[MAX_GRID_COUNTS], shift;
    double last_slope[MAX_GRID_SIZES]; /* of the learners' curve, up to the largest count */
};

/* `out` starts as {0}. `learned` is the logarithm of the bandwidth of `nearest` at each knot. */
void extrapolation_start(struct extrapolation *out, const struct model *model,
                         const struct pattern *job, const struct pattern *nearest,
                         const double *learned, uint32_t targets);

/* For the rule, whose speed is known only from what jobs of that pattern got at that count. The
 * range then widens with the way from there. */
void extrapolation_pin(struct extrapolation *e, const struct pattern *pattern, uint32_t count);

/* How the job's bandwidth at a layout follows from what the learners say, as logarithms. */
struct extrapolated {
    double centre;
    double margin;                /* to add to `trust` times the learners' own, in squares */
    double shape_margin;          /* what the draws leave out of the ratio to another layout */
    double drift[BACKBONE_DRAWS]; /* of each draw from the centre */
};

/* `learned` is their figure at the nearest count that was measured, read through `stencil`. */
void extrapolate(struct extrapolated *out, const struct extrapolation *e, uint32_t count,
                 const struct stencil *stencil, double learned);

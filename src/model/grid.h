/* The layouts at which a model holds its curves, and how to read a curve between them. */
#pragma once

#include "data/curve.h"

enum { MAX_GRID_COUNTS = 64, MAX_GRID_SIZES = 8, MAX_KNOTS = 128 };

struct axis {
    size_t length;
    uint64_t value[MAX_GRID_COUNTS];  /* ascending; all were measured */
    double position[MAX_GRID_COUNTS]; /* log2 */
};

/* Knot k is count k / sizes.length with stripe size k % sizes.length. */
struct grid {
    struct axis counts;
    struct axis sizes; /* the single value 0 if the table has no stripe size */
    bool measured[MAX_KNOTS];
};

enum basis {
    BASIS_MEASURED,     /* this very pattern was run at this layout */
    BASIS_PREDICTED,    /* only other patterns were run at it */
    BASIS_INTERPOLATED, /* the layout lies between measured ones */
    BASIS_EXTRAPOLATED, /* the layout or the pattern lies beyond the measured ones */
    BASIS_RULE,         /* nothing was measured, so it goes by the backbone's priors */
};

/* A logarithm of bandwidth, as a weighted sum of those at knots. */
struct stencil {
    size_t terms;
    struct {
        size_t knot;
        double weight;
    } term[12];
    double beyond_sizes; /* the logarithm of the ratio by which its stripe size leaves the grid */
    enum basis basis;
};

/* Takes every measured count and size, or a well spread choice if there are too many. */
scast_status grid_build(struct grid *out, const struct curve_set *set, scast_error *err);

static inline size_t grid_knots(const struct grid *grid)
{
    return grid->counts.length * grid->sizes.length;
}

static inline struct striping grid_striping(const struct grid *grid, size_t knot)
{
    return (struct striping){(uint32_t)grid->counts.value[knot / grid->sizes.length],
                             grid->sizes.value[knot % grid->sizes.length]};
}

/* The doublings from 1 up to `targets`, and that. */
void grid_of_doublings(struct grid *out, uint32_t targets);

size_t grid_nearest(const struct grid *grid, struct striping striping);

/* Interpolates linearly between knots, in logarithms. Outside them it takes the nearest. */
struct stencil grid_stencil(const struct grid *grid, struct striping striping);

void grid_codec(struct codec *codec, struct grid *grid);

#include "model/plateau.h"

/* Plateaus are believed while at most this share of those that were measured further broke. */
static const double MAX_BROKEN = 0.2;

/* One stripe size of one curve, walked along the counts. */
struct walk {
    size_t last; /* the largest measured count's index */
    double peak;
    bool on_plateau; /* the last doubling or more brought nothing to speak of */
    size_t held, broken;
};

static struct walk walk_counts(const double *values, const struct grid *grid)
{
    const struct axis *counts = &grid->counts;
    double margin = -log(1 - DEFAULT_TOLERANCE);
    double level = -HUGE_VAL;
    double since = 0;
    struct walk walk = {.peak = -HUGE_VAL};
    for (size_t c = counts->value[0] == 0; c < counts->length; c++) {
        double value = values[c * grid->sizes.length];
        if (isnan(value))
            continue;
        bool rises = value > level + margin;
        walk.broken += walk.on_plateau && rises;
        walk.held += walk.on_plateau && !rises;
        if (rises) {
            level = value;
            since = counts->position[c];
        }
        walk.on_plateau = counts->position[c] >= since + 1 - 1e-9;
        walk.peak = fmax(walk.peak, value);
        walk.last = c;
    }
    return walk;
}

void plateaus_hold(double *filled, const double *observed, size_t rows, const struct grid *grid)
{
    size_t sizes = grid->sizes.length;
    size_t held = 0;
    size_t broken = 0;
    for (size_t i = 0; i < rows * sizes; i++) {
        struct walk walk = walk_counts(observed + i / sizes * grid_knots(grid) + i % sizes, grid);
        held += walk.held;
        broken += walk.broken;
    }
    if ((double)broken > MAX_BROKEN * (double)(held + broken))
        return;
    for (size_t i = 0; i < rows * sizes; i++) {
        size_t start = i / sizes * grid_knots(grid) + i % sizes;
        struct walk walk = walk_counts(observed + start, grid);
        for (size_t c = walk.last + 1; walk.on_plateau && c < grid->counts.length; c++)
            filled[start + c * sizes] = fmin(filled[start + c * sizes], walk.peak);
    }
}

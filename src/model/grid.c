#include "model/grid.h"

#include <stdlib.h>

/* Where every run has a count of its own, neighbours are merged so that a knot has data. */
enum { COUNTS_ALWAYS_KEPT = 16, POINTS_PER_KNOT = 4 };

static double position_of(uint64_t value)
{
    return value == 0 ? count_position(0) : log2((double)value);
}

static int compare_values(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static size_t axis_nearest(const struct axis *axis, double position)
{
    size_t i = 0;
    while (i + 1 < axis->length && position > (axis->position[i] + axis->position[i + 1]) / 2)
        i++;
    return i;
}

/* Takes the smallest value, then again and again the one farthest from all taken so far. */
static void axis_choose(struct axis *axis, const struct keyset *distinct, size_t max_length)
{
    const uint64_t *values = distinct->keys;
    *axis = (struct axis){.length = 1, .value = {UINT64_MAX}};
    for (size_t i = 0; i < distinct->count; i++)
        axis->value[0] = values[i] < axis->value[0] ? values[i] : axis->value[0];
    axis->position[0] = position_of(axis->value[0]);
    while (axis->length < max_length) {
        double widest = 0;
        for (size_t i = 0; i < distinct->count; i++) {
            double position = position_of(values[i]);
            double gap = fabs(position - axis->position[axis_nearest(axis, position)]);
            if (gap > widest) {
                widest = gap;
                axis->value[axis->length] = values[i];
            }
        }
        if (widest == 0)
            return;
        qsort(axis->value, ++axis->length, sizeof *axis->value, compare_values);
        for (size_t i = 0; i < axis->length; i++)
            axis->position[i] = position_of(axis->value[i]);
    }
}

scast_status grid_build(struct grid *out, const struct curve_set *set, scast_error *err)
{
    *out = (struct grid){0};
    struct keyset counts = {.key_size = sizeof(uint64_t)};
    struct keyset sizes = counts;
    size_t points = 0;
    bool ok = true;
    for (const struct curve *curve = set->curves; curve < set->curves + set->count; curve++)
        for (size_t i = 0; i < curve->length && ok; i++, points++) {
            uint64_t count = curve->points[i].striping.count;
            uint32_t number;
            ok = keyset_add(&counts, &count, &number) &&
                 keyset_add(&sizes, &curve->points[i].striping.stripe_size, &number);
        }
    if (ok) {
        axis_choose(&out->sizes, &sizes, MAX_GRID_SIZES);
        size_t room = size_min(MAX_GRID_COUNTS, MAX_KNOTS / out->sizes.length);
        size_t supported = size_max(COUNTS_ALWAYS_KEPT, points / POINTS_PER_KNOT);
        axis_choose(&out->counts, &counts, size_min(room, supported));
    }
    keyset_free(&counts);
    keyset_free(&sizes);
    TRY_MEMORY(ok, err);
    for (const struct curve *curve = set->curves; curve < set->curves + set->count; curve++)
        for (size_t i = 0; i < curve->length; i++)
            out->measured[grid_nearest(out, curve->points[i].striping)] = true;
    return SCAST_OK;
}

void grid_of_doublings(struct grid *out, uint32_t targets)
{
    *out = (struct grid){.sizes = {.length = 1, .position = {position_of(0)}}};
    struct axis *counts = &out->counts;
    for (uint32_t count = 1; counts->length == 0 || counts->value[counts->length - 1] < targets;
         count *= 2) {
        counts->value[counts->length] = size_min(count, targets);
        counts->position[counts->length] = position_of(counts->value[counts->length]);
        out->measured[counts->length++] = true;
    }
}

size_t grid_nearest(const struct grid *grid, struct striping striping)
{
    return axis_nearest(&grid->counts, position_of(striping.count)) * grid->sizes.length +
           axis_nearest(&grid->sizes, position_of(striping.stripe_size));
}

struct bracket {
    size_t below;
    double share_above; /* 0 at a knot, and outside the axis */
    double beyond;      /* in doublings; negative below the axis */
};

static struct bracket axis_bracket(const struct axis *axis, uint64_t value)
{
    size_t below = 0;
    while (below + 1 < axis->length && axis->value[below + 1] <= value)
        below++;
    if (value == axis->value[below])
        return (struct bracket){.below = below};
    double offset = position_of(value) - axis->position[below];
    if (offset <= 0 || below + 1 == axis->length)
        return (struct bracket){.below = below, .beyond = offset};
    /* Direct access is a different data path, so nothing is interpolated from it. */
    if (axis->value[below] == 0)
        return (struct bracket){.below = below + 1,
                                .beyond = position_of(value) - axis->position[below + 1]};
    return (struct bracket){.below = below,
                            .share_above =
                                offset / (axis->position[below + 1] - axis->position[below])};
}

struct stencil grid_stencil(const struct grid *grid, struct striping striping)
{
    struct bracket count = axis_bracket(&grid->counts, striping.count);
    struct bracket size = axis_bracket(&grid->sizes, striping.stripe_size);
    struct stencil stencil = {.beyond_sizes = fabs(size.beyond) * M_LN2};
    for (size_t c = 0; c < 2; c++)
        for (size_t s = 0; s < 2; s++) {
            double weight = (c ? count.share_above : 1 - count.share_above) *
                            (s ? size.share_above : 1 - size.share_above);
            if (weight > 0) {
                stencil.term[stencil.terms].knot =
                    (count.below + c) * grid->sizes.length + size.below + s;
                stencil.term[stencil.terms++].weight = weight;
            }
        }
    bool at_knot = stencil.terms == 1 && grid->measured[stencil.term[0].knot];
    stencil.basis = count.beyond != 0 || size.beyond != 0 ? BASIS_EXTRAPOLATED
                    : at_knot                             ? BASIS_PREDICTED
                                                          : BASIS_INTERPOLATED;
    return stencil;
}

static void axis_codec(struct codec *codec, struct axis *axis, size_t max_length, uint64_t largest)
{
    codec_size(codec, &axis->length, max_length);
    codec_require(codec, axis->length > 0);
    for (size_t i = 0; i < axis->length; i++) {
        codec_u64(codec, &axis->value[i]);
        axis->position[i] = position_of(axis->value[i]);
        codec_require(codec, axis->value[i] <= largest &&
                                 (i == 0 || axis->position[i] > axis->position[i - 1]));
    }
}

void grid_codec(struct codec *codec, struct grid *grid)
{
    axis_codec(codec, &grid->counts, MAX_GRID_COUNTS, MAX_COUNT);
    axis_codec(codec, &grid->sizes, MAX_GRID_SIZES, INT64_MAX);
    codec_require(codec, grid_knots(grid) <= MAX_KNOTS);
    for (size_t knot = 0; knot < grid_knots(grid) && codec_ok(codec); knot++)
        codec_bool(codec, &grid->measured[knot]);
}

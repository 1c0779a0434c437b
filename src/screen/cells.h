/* What the checks of this folder share: the runs that are still in, grouped into repeats. */
#pragma once

#include "screen/screening.h"

/* The repeats of one pattern at one layout. */
struct cell {
    uint32_t pattern;
    struct striping striping;
    uint32_t *runs; /* their numbers, ascending; at least one */
    size_t size;
    double slowest, median, fastest;
    double time; /* the median of those that are known; else NAN */
};

/* In the order of pattern and layout. */
struct cells {
    struct cell *list;
    size_t count;
    size_t *starts; /* pattern p has the cells from starts[p] up to starts[p + 1] */
    size_t pattern_count;
};

struct cell_range {
    const struct cell *begin, *end;
};

scast_status cells_build(struct cells *out, struct arena *arena, const struct screening *s,
                         scast_error *err);

/* Forgets the runs that have been given a flaw, and the cells that have no other. */
void cells_refresh(struct cells *cells, const struct screening *s);

static inline struct cell_range cells_of(const struct cells *cells, size_t pattern)
{
    return (struct cell_range){cells->list + cells->starts[pattern],
                               cells->list + cells->starts[pattern + 1]};
}

/* The first cell of a range with that count or a higher one; else its end. */
const struct cell *cell_from_count(struct cell_range range, uint32_t count);

/* Each gives runs its flaw, and `s->causes` the cause. The arena is for its own use. */
typedef scast_status run_check(struct screening *s, const struct cells *cells, struct arena *arena,
                               scast_error *err);
run_check find_copies, find_mistyped_counts, find_cached_runs, find_outdated_runs;

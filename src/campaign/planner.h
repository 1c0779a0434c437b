/* Chooses what to measure next, by active learning. docs/calibrate.md explains how.
 *
 * A cell is one access pattern at one striping. A sweep runs a few cells of a new pattern once
 * each. A choice follows from the runs so far, so a resumed campaign need only record them again.
 */
#pragma once

#include "base/random.h"
#include "model/model.h"

enum { MAX_SWEEP_CELLS = 6 };

struct plan_cell {
    const struct curve *curve;
    struct striping striping;
    bool is_closed; /* it is not to be run again */
    bool is_in_sweep;
    bool is_pruned; /* left out of the sweep, because it is predicted far below the peak */
    size_t runs, failures;
    double mean, squares; /* of the logarithms of its results */
};

struct plan_options {
    double tolerance;
    uint64_t seed;
    bool is_full;   /* run the full grid in random order, and learn nothing from the results */
    size_t repeats; /* of a cell, at most */
    /* What a run costs besides moving its data. Infinite if only runs are counted, and not time. */
    double launch_seconds;
    double deadline; /* after which a run stops moving data; 0 for none */
};

struct planner {
    struct plan_options options;
    struct arena arena;
    const struct curve_set *space;
    struct matrix patterns; /* the space's patterns, encoded as the model's inputs */
    size_t cell_count;
    size_t *first_cell; /* for each pattern, and cell_count after the last */
    struct plan_cell *cells;
    struct measurements results;
    struct plan_cell *pending; /* to be run next: the second cell of a pair that is repeated */

    uint32_t *order; /* of the cells, in this round of a full grid */
    size_t round, at;
};

/* The points of `space` are the cells, and their bandwidths are never looked at. It must outlive
 * the planner, which the caller frees even on failure. */
scast_status planner_start(struct planner *out, const struct curve_set *space,
                           struct plan_options options, scast_error *err);
void planner_free(struct planner *planner);

/* `*out` is NULL if every cell is closed. */
scast_status planner_next(struct plan_cell **out, struct planner *planner, scast_error *err);

scast_status planner_record(struct planner *planner, struct plan_cell *cell, double mib_s,
                            scast_error *err);
void planner_record_failure(struct planner *planner, struct plan_cell *cell);

/* Call it after recording the runs of an earlier start, so that the cells which those sweeps pruned
 * stay pruned. */
void planner_resume(struct planner *planner);

/* Closes every pattern that moves at least `totaldata` bytes. */
void planner_close_from(struct planner *planner, double totaldata);

/* The cell of this pattern and striping, or NULL. */
struct plan_cell *planner_find(const struct planner *planner, const struct pattern *pattern,
                               struct striping striping);

static inline struct plan_cell *planner_cells(const struct planner *planner, size_t pattern)
{
    return planner->cells + planner->first_cell[pattern];
}

/* The first open cell of a pattern's sweep that has no result yet, or NULL. */
struct plan_cell *planner_sweep_next(const struct planner *planner, size_t pattern);

/* Whether any cell of the pattern has a result or a failure. */
bool planner_has_tried(const struct planner *planner, size_t pattern);

/* Chooses what to measure next. docs/calibrate.md explains how.
 *
 * A choice follows from the runs so far, so a resumed campaign need only record them again.
 */
#ifndef CAMPAIGN_PLANNER_H
#define CAMPAIGN_PLANNER_H

#include "base/random.h"
#include "model/model.h"

/* A pattern's first sweep takes this many of its layouts at most. */
enum { SWEPT_LAYOUTS = 6 };

/* One pattern at one layout. */
struct plan_cell {
    const struct curve *curve;
    struct striping striping;
    bool is_closed; /* it is not to be run again */
    bool is_swept;  /* it is among the first of its pattern to be run */
    bool is_moot;   /* but was predicted too slow to matter */
    size_t runs, failures;
    double mean, squares; /* of the logarithms of its results */
};

/* Infinite for no limit. */
struct budget {
    double runs, seconds, bytes;
};

struct plan_options {
    double tolerance;
    uint64_t seed;
    bool is_full;   /* every cell in turn, in random order */
    size_t repeats; /* of a cell, at most */
    /* What a run costs besides moving its data. Infinite if only runs are counted, and not time. */
    double launch_seconds;
    double deadline; /* after which a run stops moving data; 0 for none */
};

struct planner {
    struct plan_options options;
    struct arena arena;
    const struct curve_set *space;
    struct domain domain;
    struct matrix patterns;         /* encoded */
    size_t cell_count, *first_cell; /* of each pattern, and one past the last */
    struct plan_cell *cells;
    struct measurements results;
    struct plan_cell *pending; /* the second of a pair of repeats */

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

/* After the runs of an earlier start were recorded: what their sweeps left out stays out. */
void planner_resume(struct planner *planner);

/* Closes every pattern that moves at least this much. */
void planner_close_from(struct planner *planner, double totaldata);

/* The cell of this pattern and layout, or NULL. */
struct plan_cell *planner_find(const struct planner *planner, const struct pattern *pattern,
                               struct striping striping);

static inline struct plan_cell *cells_of(const struct planner *planner, size_t pattern)
{
    return planner->cells + planner->first_cell[pattern];
}

/* The first open cell of a pattern's sweep that has no result yet, or NULL. */
struct plan_cell *sweep_next(const struct planner *planner, size_t pattern);
bool is_visited(const struct planner *planner, size_t pattern);

/* explore.c: the start of a new pattern's sweep, or NULL. `model` is NULL if there is none yet. */
scast_status most_telling_sweep(struct plan_cell **out, const struct planner *planner,
                                const struct model *model, struct arena *scratch, scast_error *err);

/* repeat.c: one cell of a pair whose results the other patterns contradict, or NULL. */
scast_status surprising_cell(struct plan_cell **out, struct planner *planner,
                             const struct model *model, struct arena *scratch, scast_error *err);

/* The open cell at which noise is likeliest to decide the best count, or NULL. */
struct plan_cell *closest_call(const struct planner *planner);

#endif

/* The time that followed advice saved or lost, measured against each application's own earlier
 * runs. README.md has the method. */
#pragma once

#include "base/stats.h"
#include "monitor/levels.h"

enum { MAX_WATCHED_MOVES = 50000 };

/* Starts as {0}. */
struct savings {
    struct keyset keys;
    struct count_move *moves; /* by their keys' numbers */
    size_t capacity;
    double last_sweep;
    struct move_totals {
        double seconds, seconds_otherwise;
        double squares_below, squares_above; /* of the moves' margins */
        double runs, moves, slower_moves, unmeasured_runs;
    } closed;
};

struct time_saved {
    struct estimate seconds; /* below 0 for a loss; all 0 without a move */
    uint64_t runs, moves;    /* that were measured */
    uint64_t slower_moves;
    uint64_t unmeasured_runs; /* that moved to the advised count, with too little to compare with */
};

/* Comes before `levels` takes the run. `advised_count` is 0 if there is none. */
scast_status savings_add(struct savings *savings, const struct levels *levels,
                         const struct finished_run *run, double seconds, uint32_t advised_count,
                         scast_error *err);

struct time_saved savings_total(const struct savings *savings);

void savings_codec(struct codec *codec, struct savings *savings);
void savings_free(struct savings *savings);

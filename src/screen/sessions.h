/* The runs that have a time, summed up for each cell and session. Runs with no pause of an hour
 * between them make a session, which lasts a day at most. */
#pragma once

#include "screen/cells.h"

/* The logarithms of some bandwidths. */
struct log_sums {
    double count, sum, squares;
};

/* The runs of one cell in one session. */
struct batch {
    struct log_sums logs; /* after the shift */
    double shift;         /* that brings its logarithms to the present level */
    uint32_t session;
    bool is_outdated, is_shifted;
};

struct batch_range {
    struct batch *begin, *end;
};

struct sessions {
    struct session {
        double first, last; /* the times of its runs */
    } * list;
    size_t count;
    uint32_t *of_run; /* NO_SESSION for a run without a time */

    /* Only with two sessions or more. */
    struct batch *batches; /* in the order of cell and session */
    size_t *starts;        /* cell c has those from starts[c] up to starts[c + 1] */
    double spread; /* of their levels, as logarithms: what load does from one session to the next */
};

enum { NO_SESSION = INT32_MAX };

scast_status sessions_find(struct sessions *out, struct arena *arena, const struct screening *s,
                           const struct cells *cells, scast_error *err);

/* Those of a cell in the sessions from `begin` up to `end`. */
struct batch_range batches_of(const struct sessions *sessions, size_t cell, size_t begin,
                              size_t end);

static inline void log_sums_add(struct log_sums *sums, struct log_sums more)
{
    *sums = (struct log_sums){sums->count + more.count, sums->sum + more.sum,
                              sums->squares + more.squares};
}

static inline double mean_log(struct log_sums sums)
{
    return sums.sum / sums.count;
}

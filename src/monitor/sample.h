/* One reading of one counter, from whichever source. Every reader makes these. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "data/finished_run.h"

#define NO_TARGET UINT32_MAX

enum sample_kind {
    SAMPLE_COUNTER,  /* sums since the counter started */
    SAMPLE_SECOND,   /* what a server did in the second at `time` */
    SAMPLE_CALL,     /* one call of a program */
    SAMPLE_STATE,    /* only whether a target is down, and its space */
    SAMPLE_LIST_END, /* the target has no other jobs than those just given */
};

/* MPI-IO's bytes pass through POSIX too, so they count only for a job that shows no POSIX calls. */
enum call_layer { LAYER_POSIX, LAYER_STDIO, LAYER_MPIIO };

/* The texts last only for the call that is given the sample. They are printable, and are never
 * taken for numbers. */
struct sample {
    enum sample_kind kind;
    const char *target; /* as the source names it, such as "fs-OST000a" or "osd.3"; or NULL */
    const char *job_id; /* NULL for a target's total */
    const char *server; /* on another server, a job's counter starts anew; or NULL */
    const char *origin; /* the host, scrape or stream that it came through; or NULL */
    uint32_t index;     /* of the target, as layouts number it; or NO_TARGET */
    int64_t user;       /* or NO_USER */

    uint64_t bytes[2];                /* by operation */
    bool has_bytes[2];                /* sources leave out a counter that is 0 */
    double calls[2], busy_seconds[2]; /* that the target served, and spent on them; or NAN */

    double time;    /* of the reading, since 1970; NAN if the source does not say */
    double started; /* changes when the counter starts anew; or NAN */
    double active;  /* when a job last used the target; or NAN */

    enum call_layer layer; /* of a call */
    uint64_t position;     /* where a call's message ends in its stream */

    /* Of a state; each may be NAN. `down` is 1 for a target that is down or out, and else 0. */
    double down, capacity_bytes, free_bytes;
};

typedef scast_status sample_taker(void *context, const struct sample *sample, scast_error *err);

/* A sample that says nothing yet. */
static inline struct sample sample_of(enum sample_kind kind)
{
    return (struct sample){.kind = kind,
                           .index = NO_TARGET,
                           .user = NO_USER,
                           .calls = {NAN, NAN},
                           .busy_seconds = {NAN, NAN},
                           .time = NAN,
                           .started = NAN,
                           .active = NAN,
                           .down = NAN,
                           .capacity_bytes = NAN,
                           .free_bytes = NAN};
}

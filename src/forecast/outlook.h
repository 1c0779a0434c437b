/* The recent and the expected load of a file system, by job and target. The collector keeps it up
 * to date and publishes it, and traces give one for any moment. */
#pragma once

#include "data/trace.h"
#include "monitor/load.h"

enum {
    OUTLOOK_PAST = 512, /* steps */
    OUTLOOK_AHEAD = 128,
    MAX_OUTLOOK_JOBS = 256, /* of a monitor; the lesser ones count to their targets */
    MAX_OUTLOOK_BYTES = 128 << 20
};

/* A job, or all on one target that no such job explains. */
struct outlook_series {
    const char *job; /* NULL for the latter */
    int64_t user;    /* or NO_USER */
    uint32_t place;  /* of the latter's target */
    float *weights;  /* a job's recent bytes on each target, in any unit; all 0 if not known */
    uint32_t count;  /* of its targets where those are not known; 0 for all */
    size_t length;
    float *past; /* MiB/s in each step, the oldest first */

    /* Set by outlook_foresee, for each step ahead: the expected MiB/s, and its deviation. */
    float *mib_s, *deviation;
};

/* Starts as {0}. All that it points to lives in an arena. */
struct outlook {
    double time, step;   /* the past ends and the steps ahead begin at `time` */
    double stale_after;  /* seconds past `time` */
    double target_mib_s; /* the most that any target was seen to give */
    size_t length;       /* of the longest past */
    size_t target_count, series_count;
    uint32_t *targets; /* their indexes, ascending */
    struct outlook_series *series;
};

/* `former` with one more poll. `interval` is the usual time between two. The result borrows
 * nothing.
 */
scast_status outlook_extend(struct outlook *out, struct arena *arena, const struct outlook *former,
                            const struct load *load, double interval, scast_error *err);

struct trace_moment {
    const struct trace *trace; /* of one experiment */
    double time, step;
    size_t targets;             /* that there are; 0 for as many as the jobs show */
    const struct io_job *write; /* its targets and count are among those */
};

/* It uses only the requests that had ended by the moment, and borrows the jobs' names. */
scast_status outlook_of_trace(struct outlook *out, struct arena *arena,
                              const struct trace_moment *moment, scast_error *err);

/* Fills in the steps ahead. */
scast_status outlook_foresee(struct outlook *outlook, struct arena *arena, scast_error *err);

/* The place of a target among the outlook's, or SIZE_MAX. */
size_t outlook_place(const struct outlook *outlook, uint32_t target);

/* Sorts the outlook's targets, and leaves each once. */
void outlook_order_targets(struct outlook *outlook);

/* STATE/outlook, which has the steps ahead too. */
scast_status outlook_save(struct outlook *outlook, const char *state, scast_error *err);
scast_status outlook_read(struct outlook *out, struct arena *arena, const char *state,
                          scast_error *err);

/* Takes over the malloc'ed bytes. */
scast_status outlook_parse(struct outlook *out, struct arena *arena, char *bytes, size_t size,
                           scast_error *err);

/* Whether new files may land on the target, so that its load matters to them. */
bool *targets_in_use(struct arena *arena, const struct load *load);

/* A discrete-event simulation of jobs that alternate between computing and I/O on shared targets.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct simulated_job {
    size_t phases;
    double compute, io; /* the seconds of one phase, alone */
    double backlog;     /* the requests that it keeps at each target meanwhile; above 0 */
    uint32_t count;
    const uint32_t *targets;

    double waited; /* the result: its seconds in I/O */
};

struct simulated_totals {
    double end;        /* of the last job, in seconds */
    double occupation; /* the share of that time in which a target has work, on average */
};

/* The backlog of a job that keeps its targets busy for that share of its time in I/O. */
double backlog_of(double demand);

/* Jobs with this backlog leave a target no idle time, and so share it equally. */
#define ENDLESS_BACKLOG 0x1p40

/* All jobs start at time 0. */
scast_status simulate_jobs(struct simulated_totals *out, struct simulated_job *jobs, size_t count,
                           size_t targets, scast_error *err);

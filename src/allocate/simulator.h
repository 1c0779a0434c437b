/* A discrete-event simulation of jobs that alternate between computing and I/O on shared targets.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct simulated_job {
    size_t phases;
    double compute, io; /* the seconds of one phase, alone */
    uint32_t count;
    const uint32_t *targets;

    double waited; /* the result: its seconds in I/O */
};

struct simulated_totals {
    double end;        /* of the last job, in seconds */
    double occupation; /* the share of that time in which a target has work, on average */
};

/* All jobs start at time 0. */
scast_status simulate_jobs(struct simulated_totals *out, struct simulated_job *jobs, size_t count,
                           size_t targets, scast_error *err);

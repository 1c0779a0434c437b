/* For --trace: the start and end of every request. Nodes' clocks differ and drift, so each is
 * compared with rank 0's before and after the run. */
#pragma once

#include "probe/partition.h"

struct request_trace {
    double *times; /* start and end of each request, on this rank's steady clock */
    struct clock_sync {
        double own, wall; /* one moment on this rank's clock and on rank 0's */
        double error;     /* by how many seconds they may be different moments */
    } before, after;
};

struct clock_sync clock_sync_measure(const struct topology *topology);

/* Every rank calls it. Returns by how many seconds the ranks' clocks may disagree. */
double request_trace_write(struct request_trace *trace, const struct topology *topology,
                           const struct probe_options *options, uint64_t requests);

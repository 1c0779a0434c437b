/* The nodes of jobs, from the output of Slurm's sacct. */
#pragma once

#include <stdint.h>

#include "base/notes.h"
#include "base/text.h"

/* `rows` is malloc'ed, and the caller frees it even on failure. */
struct sacct {
    struct sacct_row {
        int64_t job;
        uint32_t nodes, tasks; /* `tasks` is 0 if it is not shown */
        bool is_step;
    } * rows;
    size_t count, capacity;
};

/* It needs the columns JobIDRaw or JobID, and NNodes or AllocNodes; or just those two and NTasks
 * with no header. They may be aligned, or have any delimiter between them. */
scast_status sacct_load(struct sacct *out, const char *path, const char *encoding,
                        const struct notes *notes, scast_error *err);

struct sacct_nodes {
    double count;  /* NAN if the job is not listed, or its steps that fit differ */
    bool is_exact; /* they are those of a step with as many tasks as there are processes */
};

/* The nodes of the job's steps that may have written a log with that many processes, or else those
 * of the whole job. The latter are a guess: mpirun may use a part of the job, and a heterogeneous
 * step spans several jobs. */
struct sacct_nodes sacct_nodes(const struct sacct *sacct, int64_t job, uint32_t procs);

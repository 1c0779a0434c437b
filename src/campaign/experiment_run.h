/* One experiment on a live file system: several probes, started at set times. */
#pragma once

#include "campaign/experiment_space.h"
#include "campaign/scratch_dir.h"
#include "table/trace_writer.h"

struct experiment_options {
    const char *name;
    const struct targets *targets; /* to place files on; NULL to go by the directory's layout */
    size_t nodes;                  /* at hand; 0 if not known */
    double seconds_left;           /* of the budget */
    uint64_t seed;
    const volatile sig_atomic_t *stop;
};

/* Adds the experiment's rows to `out`. `*is_cut_off` tells a failure by the budget or a signal from
 * others. It leaves no file behind. */
scast_status experiment_run(struct trace_text *out, bool *is_cut_off,
                            struct scratch_dir *scratch_dir,
                            const struct experiment_jobs *experiment,
                            struct experiment_options options, scast_error *err);

/* One run of the probe, through the site's launcher. */
#pragma once

#include "fs/hints.h"

struct launcher {
    const char *command; /* a template with {nodes}, {procs}, {ppn} and {first} */
    const char *probe;
    double deadline, settle; /* seconds, as the probe takes them */
    double patience;         /* further seconds after which a launch counts as hung */
    bool is_direct, verifies;
};

/* `name` is "srun", "mpiexec", a template, or NULL for srun within a Slurm job and else mpiexec.
 * `probe` is NULL for the one beside this program, or else on the PATH. */
scast_status launcher_find(struct launcher *launcher, struct arena *arena, const char *name,
                           const char *probe, scast_error *err);

/* The name to give launcher_find instead of `name`, if probes are to run side by side. */
const char *launcher_for_overlap(const char *name);

struct probe_run {
    const struct schema *schema;
    const struct pattern *pattern;
    const char *path;
    struct hints hints;
    double deadline;
    uint64_t seed;
    size_t first_node; /* for {first} */
};

/* The launcher's arguments, followed by the probe and its arguments. */
struct words launcher_command(struct arena *arena, const struct launcher *launcher,
                              const struct probe_run *run);

struct probe_result {
    double mib_s, bytes, seconds;
    bool is_complete;
};

/* `child` says how the launcher ended, if it could be started. */
scast_status launch(struct probe_result *out, struct child *child, const struct words *words,
                    const struct pattern *pattern, struct child_limits limits, scast_error *err);

/* One run of the probe, through the site's launcher. */
#pragma once

#include "fs/hints.h"

struct launcher {
    /* A template with {nodes}, {procs}, {ppn} and {first}. Before launcher_find it may also be
     * "srun", "mpiexec", or NULL for srun within a Slurm job and else mpiexec. */
    const char *command;
    const char
        *probe; /* before launcher_find, NULL for the one beside this program or on the PATH */
    double deadline, settle; /* seconds, as the probe takes them */
    double patience;         /* further seconds after which a launch counts as hung */
    bool is_direct, verifies;
};

scast_status launcher_find(struct launcher *launcher, struct arena *arena, scast_error *err);

/* Asks the probe, after launcher_find. False also if it cannot be started on this node. */
bool probe_has_hdf5(const struct launcher *launcher, struct arena *arena);

/* The command to use instead of `name`, if probes are to run side by side. */
const char *launcher_for_overlap(const char *name);

/* How often a run moves its data: a read needs a write before it, and verifying a read after. */
static inline double launcher_passes(const struct launcher *launcher, const struct pattern *pattern)
{
    return pattern->value[FEATURE_OPERATION] == OPERATION_READ || launcher->verifies ? 2 : 1;
}

/* The most that a run writes and reads. */
static inline double launcher_bytes(const struct launcher *launcher, const struct pattern *pattern)
{
    return pattern->value[FEATURE_TOTALDATA] * launcher_passes(launcher, pattern);
}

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

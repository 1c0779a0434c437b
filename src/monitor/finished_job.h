/* A job that has ended, as the store keeps it. */
#pragma once

#include "data/finished_run.h"
#include "diagnose/profile.h"

enum { MAX_JOB_RUNS = 4, MAX_ACTIVITY_BINS = 32 };

/* A later time, since 1970, is damaged. */
#define LAST_JOB_TIME 4e9

/* A job's bytes over time, on whichever file system. Bin i begins i * bin_seconds after its start.
 */
struct job_activity {
    size_t bins; /* 0 without a heat map */
    double bin_seconds;
    float bytes[2][MAX_ACTIVITY_BINS]; /* by operation */
};

struct finished_job {
    uint64_t identity; /* the same for every copy of its log, under whatever name */
    int64_t job, user;
    double start, end; /* since 1970 */
    double io_seconds;
    const char *directory; /* of its largest output; "" if not known */
    struct job_activity activity;

    /* Its groups of files on one file system that say something of that system: not those that a
     * cache served, or that took too little time. The largest comes first. */
    size_t run_count;
    struct job_run {
        struct finished_run run;
        double seconds, rounds;
        bool is_held_back; /* by a cause that no benchmark has, so that it teaches no model */
        /* What was expected of it; set by whoever stores it. */
        struct bandwidth_range predicted; /* from the runs before it */
        struct bandwidth_range by_model;  /* by the site's model alone */
        uint32_t advised_count;           /* or 0 */
    } runs[MAX_JOB_RUNS];
};

/* Takes the files below `mount`, or with "" all. The pattern's levels are those of a schema after
 * schema_init and schema_add_log_apis. What it points to lives in `arena`. */
scast_status finished_job_of(struct finished_job *out, struct arena *arena,
                             const struct job_profile *profile, const char *mount,
                             scast_error *err);

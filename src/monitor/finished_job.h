/* A job that has ended, as the store keeps it. */
#pragma once

#include "data/finished_run.h"
#include "diagnose/profile.h"

enum { MAX_JOB_RUNS = 4 };

struct finished_job {
    uint64_t identity; /* the same for every copy of its log, under whatever name */
    int64_t job, user;
    double start, end; /* since 1970 */
    double io_seconds;
    const char *directory; /* of its largest output; "" if not known */

    /* Its groups of files on one file system that say something of that system: not those that a
     * cache served, or that took too little time. The largest comes first. */
    size_t run_count;
    struct job_run {
        struct finished_run run;
        double seconds, rounds;
        bool is_held_back; /* by a cause that no benchmark has, so that it teaches no model */
        struct bandwidth_range predicted; /* before it ran; set by whoever stores it */
        double model_mib_s;               /* by the site's model alone; or NAN */
    } runs[MAX_JOB_RUNS];
};

/* Takes the files below `mount`, or with "" all. The pattern's levels are those of a schema after
 * schema_init and schema_add_log_apis. What it points to lives in `arena`. */
scast_status finished_job_of(struct finished_job *out, struct arena *arena,
                             const struct job_profile *profile, const char *mount,
                             scast_error *err);

/* Who is loading which target. The collector saves this after each poll, and the service, `top` and
 * the metrics read it, so that none of them waits for a source that hangs. */
#pragma once

#include "base/memory.h"
#include "monitor/sample.h"

enum target_health { TARGET_HEALTHY, TARGET_SLOW, TARGET_FULL, TARGET_DOWN };

struct target_load {
    uint32_t index; /* or NO_TARGET, as for a BeeGFS server */
    const char *name;
    double mib_s[2];                  /* by operation, of all jobs */
    double calls[2], busy_seconds[2]; /* in the span; NAN if the source has none */
    double peak_mib_s;                /* the most that it was seen to give; NAN if not known */
    double slowness;                  /* how many times as long as its peers it takes; or NAN */
    enum target_health health;
};

/* One job on one target. */
struct job_load {
    const char *job_id;
    int64_t user;    /* or NO_USER */
    uint32_t target; /* its place in the load's `targets`; or NO_TARGET */
    double mib_s[2];
};

/* The mean over the span that ended at `time`. All that it points to lives in an arena. */
struct load {
    double time, seconds;
    double stale_after; /* seconds past `time` */
    size_t target_count, job_count;
    struct target_load *targets;
    struct job_load *jobs; /* the busiest first */
};

/* Who is loading which target. The collector saves this after each poll, and the service, `top` and
 * the metrics read it, so that none of them waits for a source that hangs. */
#pragma once

#include "base/memory.h"
#include "monitor/sample.h"

enum { MAX_LOAD_TARGETS = 20000, MAX_LOAD_JOBS = 4000, MAX_LOAD_BYTES = 32 << 20 };

enum target_health { HEALTH_GOOD, HEALTH_SLOW, HEALTH_FULL, HEALTH_DOWN };

/* What a target served lately, of one operation. */
struct served {
    double mib, calls, seconds;
    double busy;   /* the sum of the calls' times, in which they also wait for each other */
    double active; /* the time in which any call was under way, at most */
};

struct target_load {
    uint32_t index; /* or NO_TARGET, as for a BeeGFS server */
    const char *name;
    double mib_s[2];                  /* by operation, of all jobs */
    double calls[2], busy_seconds[2]; /* in the span; NAN if the source has none */
    double peak_mib_s;                /* the most that it was seen to give; NAN if not known */
    double slowness;                  /* how many times as long as its peers it takes; or NAN */
    enum target_health health;
    double size, free; /* bytes, by the source; both 0 if it does not say */

    /* Only health_judge sets these. */
    bool is_listed;     /* by the file system's driver, as one that files can lie on */
    const char *server; /* or NULL */
    struct served served[2];
    double served_at, slow_at; /* when it last served a call, and was last found slow; or 0 */
    uint32_t slow_polls;       /* in a row */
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

/* Replaces STATE/load.json. It has every target, and the first MAX_LOAD_JOBS of the jobs. */
scast_status load_save(const struct load *load, const char *state, scast_error *err);

/* Reads STATE/load.json. The error names the file, or says how to get one. */
scast_status load_read(struct load *out, struct arena *arena, const char *state, scast_error *err);
scast_status load_parse(struct load *out, struct arena *arena, const char *text, size_t size,
                        scast_error *err);

/* `now` is since 1970. A load from the future is stale too, as a clock must be wrong. */
bool load_is_stale(const struct load *load, double now);

/* "up", "slow", "full" or "down". */
const char *health_name(enum target_health health);

static inline double both_operations(const double values[2])
{
    return values[0] + values[1];
}

/* What changed between runs of a job, and whether its I/O became faster by more than the noise. */
#pragma once

#include "diagnose/causes.h"
#include "diagnose/differences.h"

enum { MAX_COMPARED_LOGS = 64 };

/* The runs before or after the change. The first gives the groups and the causes, and the others
 * repeat it. */
struct run_set {
    size_t count;
    struct job_profile runs[MAX_COMPARED_LOGS];
};

/* Noise is the standard deviation of the logarithm of the speed from run to run. Each hint is 0 if
 * there is none. */
struct noise_hints {
    double from_flag, from_model;
};

/* In order of precedence. */
enum noise_source { NOISE_FLAG, NOISE_REPEATS, NOISE_MODEL, NOISE_ASSUMED };

enum outcome { OUTCOME_FASTER, OUTCOME_SLOWER, OUTCOME_NO_CLEAR_CHANGE, OUTCOME_UNMATCHED };

enum { MAX_DOUBTS = 8 };

/* Of the job or of a group. Each pair of values is before and after. */
struct speedup {
    size_t runs[2];
    double mib_s[2], seconds[2]; /* geometric means over the runs */
    double ratio, low, high;     /* above 1 if it became faster, with a 95% interval */
    bool is_of_time;             /* the ratio is of the seconds, and not of the speeds */
    double noise;                /* NAN if it is unmatched */
    enum noise_source noise_source;
    enum outcome outcome;
    bool is_cached;     /* a cache made the figures, so the outcome is never a clear one */
    size_t doubt_count; /* reasons not to credit the user's change with the outcome */
    struct phrase doubts[MAX_DOUBTS];
};

struct group_change {
    const struct file_group *groups[2]; /* one is NULL if it is unmatched */
    struct speedup speedup;
    struct differences differences;
};

enum cause_fate { CAUSE_GONE, CAUSE_STAYED, CAUSE_NEW, CAUSE_FATES };

struct cause_change {
    enum finding code;
    enum cause_fate fate;
    const struct cause *causes[2]; /* NULL where it is absent, or is outranked by others */
};

struct comparison {
    const struct job_profile *jobs[2];
    struct speedup of_job;
    size_t cause_count, count;
    struct cause_change causes[2 * MAX_CAUSES];
    struct group_change *changes; /* for each group that matters on either side */
};

scast_status compare_runs(struct comparison *out, struct arena *arena,
                          const struct run_set sides[2], struct noise_hints hints,
                          scast_error *err);

/* Whether a job's I/O became faster after a change of layout, by more than the noise. */
#pragma once

#include "diagnose/profile.h"

enum { MAX_COMPARED_LOGS = 64 };

/* The runs before or after the change. The first gives the groups, and the others repeat it. */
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

enum { MAX_DOUBTS = 6 };

struct group_change {
    const struct file_group *groups[2]; /* before and after; one is NULL if it is unmatched */
    size_t runs[2];
    double mib_s[2], seconds[2]; /* geometric means over the runs */
    double ratio, low, high;     /* of the speeds, with a 95% interval */
    double noise;                /* NAN if it is unmatched */
    enum noise_source noise_source;
    enum outcome outcome;
    size_t doubt_count; /* reasons not to credit the layout with the outcome */
    struct phrase doubts[MAX_DOUBTS];
};

struct comparison {
    size_t count;
    struct group_change *changes; /* for each group that matters on either side */
};

scast_status compare_runs(struct comparison *out, struct arena *arena,
                          const struct run_set sides[2], struct noise_hints hints,
                          scast_error *err);

/* Section IV of Bandet et al.: random sets of applications, under each strategy and load. */
#pragma once

#include "allocate/allocators.h"
#include "base/notes.h"
#include "base/stats.h"

enum { MAX_SIMULATED_APPS = 100000, MAX_LOADS = 16, MAX_STRATEGIES = ALLOCATORS * PLACEMENTS };

struct simulation_options {
    size_t applications, targets, servers, trials;
    size_t phases;   /* 0 for 2 to 20, at random */
    double duration; /* of an application that is alone on its smallest count, in seconds */
    size_t load_count;
    double loads[MAX_LOADS];
    unsigned allocators, placements; /* a bit for each that is wanted */
    bool keeps_applications;
};

/* Gives each option that is 0 its default. The default load is 0.4, or a sweep up to 1. */
void simulation_defaults(struct simulation_options *options, bool sweeps_loads);

enum measure { MEAN_SLOWDOWN, WORST_SLOWDOWN, OCCUPATION, NODE_HOURS, MEAN_COUNT, MEASURES };

struct application_record {
    const struct app_profile *app_profile;
    size_t phases, point;
    double compute, mib; /* of one phase */
    uint32_t *targets;
    double slowdown;
};

struct strategy_result {
    double load;
    struct strategy strategy;
    struct estimate measures[MEASURES]; /* over the trials */
    double *trials;                     /* measures × trials */
    struct application_record *records; /* trials × applications, if they are kept */
};

struct app_profiles {
    const struct platform *platform;
    size_t count;
    struct app_profile *list;
    double target_mib_s;  /* from find_target_mib_s */
    bool has_predictions; /* there were enough patterns to hold one out */
};

struct sharing_study {
    struct simulation_options options;
    struct train_options training;
    struct app_profiles app_profiles;
    size_t strategy_count, count;
    struct strategy_result *results; /* loads × strategies */
};

/* Every strategy and load meets the same applications in a trial. */
scast_status simulation_run(struct sharing_study *out, struct arena *arena,
                            const struct curve_set *set, const struct simulation_options *options,
                            const struct train_options *training, const struct progress *progress,
                            scast_error *err);

/* The least mean slowdown at the load with that index, among the strategies that need no
 * measurements of the applications, and that a site could therefore run. NULL if there is none. */
const struct strategy_result *simulation_best(const struct sharing_study *study, size_t load);

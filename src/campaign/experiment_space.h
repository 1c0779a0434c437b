/* The experiments that a collection draws from. docs/traces.md has the file's format. */
#pragma once

#include "base/random.h"
#include "campaign/space.h"
#include "data/trace.h"

enum { MAX_EXPERIMENT_JOBS = 64, MAX_EXPERIMENT_VALUES = 256 };

/* The keys of a space file are the settings of a job, and then these. */
enum { EXPERIMENT_JOBS = JOB_SETTINGS, EXPERIMENT_REQUESTS, EXPERIMENT_GAP, EXPERIMENT_KEYS };

struct experiment_space {
    struct experiment_values {
        size_t count;
        double list[MAX_EXPERIMENT_VALUES];
    } of[EXPERIMENT_KEYS];
};

/* One experiment. Its jobs' starts count from the first, and they have no names or ends yet. */
struct experiment_jobs {
    size_t count;
    struct traced_job jobs[MAX_EXPERIMENT_JOBS];
    double requests[MAX_EXPERIMENT_JOBS]; /* of each process */
};

/* The text of a preset, or NULL. */
const char *experiment_space_preset(const char *name);

/* The text of the default space, for a file system on which one job gets `mib_s` from one target.
 * NULL if memory ran out. */
const char *experiment_space_fitted(struct arena *arena, const struct resources *resources,
                                    double mib_s);

/* As experiment_space_load, from the text of a space. */
scast_status experiment_space_parse(struct experiment_space *out, const char *text,
                                    const struct resources *resources, scast_error *err);

/* `name` is a preset or a file. Stripe counts beyond the resources are left out. */
scast_status experiment_space_load(struct experiment_space *out, const char *name,
                                   const struct resources *resources, scast_error *err);

void experiment_draw(struct experiment_jobs *out, const struct experiment_space *space,
                     struct random *random);

/* The jobs of a plan's experiment. The space gives their number of requests, and any setting up to
 * JOB_STRIPE_SIZE that the plan leaves open. */
scast_status experiment_from_plan(struct experiment_jobs *out, const struct experiment_space *space,
                                  const struct trace *plan, size_t experiment, scast_error *err);

/* What a job writes and reads at most. */
double experiment_job_bytes(const struct experiment_jobs *experiment, size_t job);

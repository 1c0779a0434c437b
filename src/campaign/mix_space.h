/* The experiments that a collection draws from. docs/traces.md has the file's format. */
#ifndef CAMPAIGN_MIX_SPACE_H
#define CAMPAIGN_MIX_SPACE_H

#include "base/random.h"
#include "campaign/space.h"
#include "data/trace.h"

enum { MAX_MIX_JOBS = 64, MAX_MIX_VALUES = 256 };

/* The keys of a space file are the settings of a job, and then these. */
enum { MIX_JOBS = JOB_SETTINGS, MIX_REQUESTS, MIX_GAP, MIX_KEYS };

struct mix_space {
    struct mix_values {
        size_t count;
        double list[MAX_MIX_VALUES];
    } of[MIX_KEYS];
};

/* One experiment. Its jobs' starts count from the first, and they have no names or ends yet. */
struct mix {
    size_t count;
    struct traced_job jobs[MAX_MIX_JOBS];
    double requests[MAX_MIX_JOBS]; /* of each process */
};

/* The text of a preset, or NULL. */
const char *mix_preset(const char *name);

/* `name` is a preset or a file. Stripe counts beyond the resources are left out. */
scast_status mix_space_load(struct mix_space *out, const char *name,
                            const struct resources *resources, scast_error *err);

void mix_draw(struct mix *out, const struct mix_space *space, struct random *random);

/* The jobs of a plan's experiment. The space gives their number of requests, and any setting up to
 * JOB_STRIPE_SIZE that the plan leaves open. */
scast_status mix_of_plan(struct mix *out, const struct mix_space *space, const struct trace *plan,
                         size_t experiment, scast_error *err);

/* What a job writes and reads at most. */
double bytes_of_mix_job(const struct mix *mix, size_t job);

#endif

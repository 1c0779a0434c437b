/* The parameter space: the patterns and stripings that a campaign may measure. docs/calibrate.md
 * has the file's format. */
#pragma once

#include "base/notes.h"
#include "data/curve.h"

enum { MAX_SPACE_CELLS = 1000000 };

/* The nodes and targets that a campaign has, and the stripings that the user asks for. */
struct resources {
    size_t nodes, ppn;      /* at most; 0 for no limit */
    size_t targets;         /* 0 if not known */
    uint32_t max_count;     /* 0 for no cap */
    const uint32_t *counts; /* instead of the space's own; or NULL */
    size_t count_count;
    uint64_t stripe_size;       /* instead of the space's own; or 0 */
    uint64_t usual_stripe_size; /* where the space has none */
    uint32_t usual_count;       /* of the directory, for the default space; or 0 */
    size_t max_objects;         /* of a run; 0 for no cap */
    bool has_hdf5;              /* the probe does */
};

/* `name` is "paper", a file, or NULL for the default. The curves have no bandwidths, and borrow the
 * platform. */
scast_status space_load(struct curve_set *out, struct arena *arena, const char *name,
                        const struct resources *resources, const struct platform *platform,
                        const struct notes *notes, scast_error *err);

/* The text of a space that is built in, or NULL if `name` is none. */
const char *space_text(struct arena *arena, const char *name, const struct resources *resources);

/* Why the probe cannot run a pattern with these resources, or NULL. It also gives unknown
 * categorical features the probe's defaults. */
const char *pattern_obstacle(struct pattern *pattern, const struct schema *schema,
                             const struct resources *resources);

/* Whether the count is within the number of targets and the site's cap. */
bool count_is_possible(uint32_t count, const struct resources *resources);

static inline double pattern_files(const struct pattern *pattern)
{
    return pattern->value[FEATURE_FILESTRATEGY] == SHARED_FILE ? 1 : pattern->value[FEATURE_PROCS];
}

/* Whether the pattern's files, each on `count` targets, stay within the cap on objects. */
bool objects_are_allowed(const struct pattern *pattern, uint32_t count,
                         const struct platform *platform, const struct resources *resources);

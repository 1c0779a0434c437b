/* Goes through a site's logs, and sums up for each application what slows its I/O. */
#pragma once

#include "advise/log_advice.h"
#include "audit/selection.h"
#include "audit/totals.h"

struct audit_options {
    const struct advisors *advisors;
    struct node_hints hints;
    struct selection selection;
    size_t threads;
    /* What a reply says of a job, with its "causes" in their order; NULL without memory. */
    json_t *(*json_facts)(const struct job_profile *profile, const struct log_advice *advice);
    bool hides_names; /* in the notes */
    const struct notes *notes;
    void (*progress)(void *context, size_t logs); /* or NULL */
    void *progress_context;
};

/* Takes the jobs below each path that belong to the shard of `totals`. A log that cannot be read
 * is skipped with a note. */
scast_status audit_paths(struct audit_totals *totals, const char *const *paths, size_t path_count,
                         const struct audit_options *options, scast_error *err);

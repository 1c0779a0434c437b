/* Reading one job of an audit: first for its sums, and again if it is kept as an example. */
#pragma once

#include "audit/audit.h"

/* Starts as {0}. */
struct job_result {
    bool is_read;
    struct phrase cause; /* if it is not. With several logs, this may name one */
    uint64_t digest;
    struct application entry; /* with the user's name as the files give it */
    struct target_sightings sightings;
};

/* A job that cannot be read is no failure. The caller frees `out` in any case. */
scast_status job_result_read(struct job_result *out, struct job_logs logs,
                             const struct audit_options *options, scast_error *err);
void job_result_free(struct job_result *result);

/* Whether the log alone can be read. */
scast_status audit_check_log(const char *path, scast_error *err);

/* Gives the examples that are left their evidence and remedies. */
scast_status describe_examples(struct audit_totals *totals, const struct audit_options *options,
                               scast_error *err);

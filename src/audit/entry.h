/* What one job adds to an audit's totals. */
#pragma once

#include "advise/log_advice.h"
#include "audit/totals.h"

/* A job that was read. */
struct audited_job {
    struct job_logs logs; /* several must last until the examples are described */
    const struct job_profile *profile;
    const struct log_advice *advice;
};

/* The sums, and examples that are not yet described. `out` starts as {0}, and the caller frees it
 * even on failure. */
scast_status audit_entry_make(struct application *out, const struct audited_job *job,
                              scast_error *err);

/* Gives details to those examples of a row that are this job. `facts` is what the options'
 * json_facts gives, and its reference is taken over. */
scast_status audit_entry_describe(struct application *row, const struct audited_job *job,
                                  json_t *facts, scast_error *err);

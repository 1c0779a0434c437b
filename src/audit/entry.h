/* What one job adds to an audit's totals. */
#pragma once

#include "advise/log_advice.h"
#include "audit/totals.h"

/* `out` starts as {0}, and the caller frees it even on failure. */
scast_status audit_entry_make(struct application *out, const char *path,
                              const struct job_profile *profile, const struct log_advice *advice,
                              scast_error *err);

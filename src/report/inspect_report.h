/* What `inspect` prints. */
#pragma once

#include "report/log_fields.h"

void report_inspect(struct buffer *buffer, enum format format, const struct job_profile *profile,
                    const struct schema *schema);

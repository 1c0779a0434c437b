/* What `advise LOG` prints, in each format. */
#pragma once

#include "advise/log_advice.h"
#include "report/log_fields.h"

void report_log_advice(struct buffer *buffer, enum format format, bool explains,
                       const struct job_profile *profile, const struct log_advice *advice,
                       const struct schema *schema);

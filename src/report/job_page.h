/* One page on one job: its causes of slow I/O, the time by cause, and the heat map. */
#pragma once

#include "advise/log_advice.h"
#include "output/buffer.h"

void report_job_page(struct buffer *buffer, const struct job_profile *profile,
                     const struct log_advice *advice, const char *version);

/* The advice for a log, as text: the job, the causes, and then what else is worth knowing. */
#pragma once

#include "advise/log_advice.h"
#include "output/buffer.h"

void write_log_advice(struct buffer *buffer, const struct job_profile *profile,
                      const struct log_advice *advice);

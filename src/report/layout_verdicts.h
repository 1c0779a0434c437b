/* As text, what there is to say of each group's layout beyond the causes and their remedies. */
#pragma once

#include "advise/log_advice.h"
#include "output/buffer.h"

void write_layout_verdicts(struct buffer *buffer, const struct job_profile *profile,
                           const struct log_advice *advice);

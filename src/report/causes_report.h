/* The causes of a job's slow I/O, with their evidence and remedies. */
#pragma once

#include "advise/log_advice.h"
#include "report/fields.h"

json_t *json_causes(const struct job_profile *profile, const struct log_advice *advice);

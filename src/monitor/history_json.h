/* The form of a history file. history.h declares its reader. */
#pragma once

#include "monitor/history.h"

/* Of one job or more. NULL without memory. */
json_t *history_json(const struct past_job *jobs, size_t count);

/* What `advise --app` says of the earlier run that it goes by. */
#pragma once

#include "advise/past_job.h"
#include "advise/verdict.h"
#include "output/json.h"

/* `verdict` is on `group`, which is one of the job's. */
void write_history(struct buffer *buffer, const struct past_job *job,
                   const struct past_group *group, const struct group_advice *verdict);
json_t *json_history(const struct past_job *job, const struct past_group *group,
                     const struct group_advice *verdict);

/* Analytic models of how the jobs of one step share the targets: fair share, and a queueing
 * network. The cost is linear in the jobs' stripe counts. */
#pragma once

#include "forecast/job_set.h"

/* Fills in the expectations of the active jobs. */
scast_status contention_expect(struct job_set *job_set, scast_error *err);

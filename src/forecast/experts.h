/* The forecasts of all experts for one step, and what they learn from the jobs' rates. */
#pragma once

#include "forecast/forecaster.h"

/* Opens the step's record in the active jobs from index `first` on, with the simple experts'
 * forecasts, and takes in the rates that have just become known. */
void experts_begin_step(const struct forecaster *model, struct job_set *job_set, size_t first);

/* Adds the experts that follow the jobs' history, once the networks' forecasts are in the records.
 * An expert that has nothing to go by gives NAN. */
void experts_follow_history(struct job_set *job_set, size_t first);

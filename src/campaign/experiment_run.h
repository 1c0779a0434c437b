/* One experiment on a live file system: several probes, started at set times. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/experiment_space.h"
#include "table/trace_writer.h"

/* Runs the campaign's next experiment, adds its rows to `out`, and leaves no file behind. If the
 * budget or a signal cuts it off, it fails and sets the campaign's `stop_reason`. `*first_mib_s`
 * gets the bandwidth of the first job. */
scast_status experiment_run(struct trace_text *out, struct campaign *campaign,
                            const struct experiment_jobs *experiment, const char *name,
                            double *first_mib_s, scast_error *err);

/* What a user may learn of the load, from the service or from the collector's folder. */
#pragma once

#include "data/finished_run.h"
#include "forecast/load_ahead.h"
#include "lease/visible_load.h"

#define OUTLOOK_ROUTE "/v1/outlook"
#define RUNNING_ROUTE "/v1/running"

/* The load ahead for the write that `request` describes. `owner` is as in struct write_place. */
scast_status outlook_answer(json_t **out, const struct outlook *outlook, const json_t *request,
                            int64_t owner, scast_error *err);

/* The jobs that the load shows moving data, and the leased ones that it may not know. Only those
 * that the user may see have a name. The load may be NULL. */
json_t *running_jobs_json(const struct top_question *question);

/* The part of the service's status that tells a measured load. */
json_t *measured_targets_json(const struct load *load);

/* The most that any target was seen to give; or 0, also for NULL. */
double load_peak_mib_s(const struct load *load);

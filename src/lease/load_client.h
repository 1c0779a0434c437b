/* Questions about the load, to the collector's folder or else to the service. Each returns within
 * the source's seconds, also if the folder hangs. */
#pragma once

#include "forecast/load_ahead.h"
#include "forecast/slowdown.h"
#include "lease/client.h"
#include "site/site.h"

struct load_source {
    char state[PATH_MAX]; /* or "" */
    struct service_address service;
    double seconds;
};

/* It fails if the file that names them is not to be trusted. */
scast_status load_source_of(struct load_source *out, const struct site *site, double seconds,
                            scast_error *err);

static inline bool load_source_exists(const struct load_source *source)
{
    return *source->state || *source->service.where.text;
}

/* Measured if the load is fresh, and else from the service's leases. */
scast_status ask_present_load(struct present_load *out, struct arena *arena,
                              const struct load_source *source, scast_error *err);

scast_status ask_load_ahead(struct load_ahead *out, const struct load_source *source,
                            const struct write_place *place, scast_error *err);

/* Adds the jobs that move data now to an empty trace, as started at 0. */
scast_status ask_running_jobs(struct trace *out, const struct load_source *source,
                              scast_error *err);

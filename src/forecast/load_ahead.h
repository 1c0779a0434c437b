/* The load that one write would meet in each step ahead. It names no job, so the service gives it
 * to anyone. */
#pragma once

#include <jansson.h>

#include "base/stats.h"
#include "forecast/outlook.h"

struct write_place {
    size_t count;
    const uint32_t *targets; /* as many; NULL if the file system chooses */
    const char *job;         /* the writer, whose own load is left out; or NULL */
    int64_t owner;           /* the only user whose job may be left out; NO_USER for any */
};

struct load_ahead {
    double time, step, stale_after, target_mib_s; /* as in the outlook */
    size_t count;                                 /* of the write, cut to the targets there are */
    struct estimate mib_s[OUTLOOK_AHEAD];         /* of others, on the write's busiest target */
};

scast_status load_ahead_of(struct load_ahead *out, const struct outlook *outlook,
                           const struct write_place *place, scast_error *err);

json_t *load_ahead_json(const struct load_ahead *ahead);
scast_status load_ahead_read(struct load_ahead *out, const json_t *json, scast_error *err);

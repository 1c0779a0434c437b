/* What each user's applications did in their last runs, so that a recurring job needs no log. Each
 * has a small JSON file, STATE/history/UID/NAME, which `run` and `advise` read, or ask the service
 * for with GET /v1/history/NAME. */
#pragma once

#include <jansson.h>

#include "advise/past_job.h"
#include "monitor/finished_job.h"
#include "monitor/levels.h"

#define HISTORY_ROUTE "/v1/history/"

enum { MAX_PAST_JOBS = 8, MAX_PAST_GROUPS = 4, MAX_HISTORY_BYTES = 1 << 17 };

/* The NAME of an application, as a profile's `program` spells it: 16 hexadecimal digits. */
struct phrase history_name(const char *application);

/* Records the job's files below `mount`, or with "" all, once `levels` has taken its runs. It is
 * for every job, also one without runs. Adding a job twice, or after a newer one of its size and
 * directory, changes nothing. A damaged file is replaced. */
scast_status history_add(const char *state, const struct job_profile *profile, const char *mount,
                         const struct finished_job *job, const struct levels *levels,
                         scast_error *err);

/* The file as it is, for the caller to free. `*out` is NULL, with no failure, if there is none.
 * `name` may be any text of a client's. */
scast_status history_read(json_t **out, const char *state, int64_t user, const char *name,
                          scast_error *err);

/* The jobs in what history_read gave, the newest first. They live in `arena`. */
scast_status history_parse(struct past_job **out, size_t *count, struct arena *arena, json_t *file,
                           scast_error *err);

/* Removes the files that were last written before that time, since 1970. */
scast_status history_prune(const char *state, double before, scast_error *err);

/* How the next lease is decided: by policy, model and the other jobs' load. */
#pragma once

#include "lease/lease_table.h"

/* Decides a lease without adding it; the results point into the request and the arena. On failure
 * `*code` is the HTTP status. */
scast_status lease_decide(struct lease *lease, struct grant *grant, enum reply_code *code,
                          struct arena *arena, const struct lease_table *table,
                          const struct lease_request *request, uint32_t user, scast_error *err);

/* Sets the booking of `lease` to the request's, and predicts its load. No policy limits the count,
 * since the job uses those targets whether or not they are booked. */
scast_status lease_book(struct lease *lease, struct grant *grant, struct arena *arena,
                        const struct service_config *config, const struct lease_request *request,
                        scast_error *err);

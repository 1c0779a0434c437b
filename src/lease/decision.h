/* From a request to a lease: the site's policy, the model's advice, and the other jobs' load. */
#pragma once

#include "lease/lease_table.h"

/* It changes no lease; the results point into the request and the arena. On failure `*code` is the
 * HTTP status. */
scast_status lease_decide(struct lease *lease, struct grant *grant, enum reply_code *code,
                          struct arena *arena, struct lease_table *table,
                          const struct lease_request *request, uint32_t user, scast_error *err);

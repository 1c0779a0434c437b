/* A job may tie its lease to a connection that it keeps open. The kernel closes that however the
 * job ends, so the lease comes back at once even after SIGKILL. */
#pragma once

#include "daemon/service.h"

/* Watches a copy of `fd`, in place of the lease's former tie, and calls `on_close` when the client
 * closes it. Where descriptors or memory are short, the lease is left to expire instead. */
void tie_lease(struct service *service, struct lease *lease, int fd,
               void (*on_close)(struct service *service, struct lease *lease));

/* Accepts NULL. */
void tie_free(struct tie *tie);

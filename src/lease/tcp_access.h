/* What a request over TCP needs beforehand: the service's addresses and a MUNGE credential. */
#pragma once

#include <netdb.h>

#include "lease/client.h"

struct tcp_access {
    struct addrinfo *addresses;
    char *credential;
};

/* Fails when clock_steady() reaches `end`, even if the name server or munged hangs. There is
 * nothing to free after a failure. */
scast_status tcp_access_get(struct tcp_access *out, const struct service_address *service,
                            const char *method, const char *route, double end, scast_error *err);
void tcp_access_free(struct tcp_access *access);

/* Calls the service. It needs no libevent, since it starts in every job. */
#pragma once

#include "lease/protocol.h"

struct service_address {
    struct phrase where;        /* a socket's path, which has a slash, or HOST:PORT */
    struct phrase munge_socket; /* "" for the usual one */
};

struct reply {
    int code;     /* 0 if none came */
    json_t *body; /* the caller's to free, in any case */
};

/* Fails unless the service agrees, with its words if it has some. It takes over `body`, which may
 * be NULL. Only a name server or munged can hold it up beyond `seconds`. */
scast_status service_call(struct reply *out, const struct service_address *service,
                          const char *method, const char *route, json_t *body, double seconds,
                          scast_error *err);

/* The parts of HTTP's answer that count. */
scast_status reply_read(struct reply *out, const char *text, scast_error *err);

/* `*is_refused` says that the service wants no layout set, as opposed to having failed. */
scast_status lease_take(struct grant *out, bool *is_refused, struct arena *arena,
                        const struct service_address *service, const struct lease_request *request,
                        double seconds, scast_error *err);

/* Renews it until `fd` reaches its end, and then releases it. A service that is away is tried
 * again, and in the end the lease expires, so there is no failure to report. */
void lease_hold(const struct service_address *service, uint64_t lease, double lease_seconds,
                int fd);

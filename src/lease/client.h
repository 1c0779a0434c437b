/* The HTTP client of the service. It does without libevent, which every job would have to load. */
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

/* Fails unless the reply's status is a success, with the service's message if there is one. It
 * takes over `body`, which may be NULL. Only a name server or munged can delay it beyond `seconds`.
 */
scast_status service_call(struct reply *out, const struct service_address *service,
                          const char *method, const char *route, json_t *body, double seconds,
                          scast_error *err);

/* Parses the status and the JSON body of an HTTP response. */
scast_status reply_read(struct reply *out, const char *text, scast_error *err);

/* `*is_refused` says that the service wants no layout set, as opposed to having failed. */
scast_status lease_take(struct grant *out, bool *is_refused, struct arena *arena,
                        const struct service_address *service, const struct lease_request *request,
                        double seconds, scast_error *err);

/* Renews the lease until `fd` reaches its end, and then releases it. An unreachable service is
 * tried again, and in the end the lease expires, so there is no failure to report. */
void lease_hold(const struct service_address *service, uint64_t lease, double lease_seconds,
                int fd);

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
 * returns within `seconds`. `body` is JSON, or NULL. With `connection` it leaves that open, and
 * sets it to the descriptor, or to -1 if no reply came. */
scast_status service_call(struct reply *out, const struct service_address *service,
                          const char *method, const char *route, const char *body, double seconds,
                          int *connection, scast_error *err);

/* Parses the status and the JSON body of an HTTP response. */
scast_status reply_read(struct reply *out, const char *text, scast_error *err);

/* What a job should do that got no lease. */
struct refusal {
    bool is_final;            /* the service wants no layout set, as opposed to having failed */
    struct striping striping; /* of the user's other jobs in the directory; or a count of 0 */
};

scast_status lease_take(struct grant *out, struct refusal *refusal, struct arena *arena,
                        const struct service_address *service, const struct lease_request *request,
                        double seconds, scast_error *err);

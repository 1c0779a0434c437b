/* Checks credentials on a thread of its own, so that the event loop never waits for munged. */
#pragma once

#include <event2/http.h>

#include "daemon/routes.h"

struct munge_auth;

/* `user` is known only if `status` is SCAST_OK. */
struct client_identity {
    scast_status status;
    scast_error error;
    uint32_t user;
};

/* It is called on the event loop, once for each request that was submitted. */
typedef void identity_handler(struct evhttp_request *request, const struct client_identity *who);

scast_status munge_auth_open(struct munge_auth **out, struct event_base *events,
                             identity_handler *handler, scast_error *err);

/* Queues the check of a request's credential, which fails if it has not begun by `deadline`. */
scast_status munge_auth_submit(struct munge_auth *auth, struct evhttp_request *request,
                               const struct http_request *parsed, const char *munge_socket,
                               double deadline, scast_error *err);
void munge_auth_close(struct munge_auth *auth);

/* What each route of the HTTP API does, once the user is known. */
#pragma once

#include "daemon/service.h"
#include "output/json.h"

struct http_request {
    const char *method, *route, *body;
    size_t size;
    uint32_t user;
    int fd;        /* of its connection */
    bool is_tied;  /* set by the answer: a lease now ends with that connection */
    bool has_left; /* the client gave up waiting, so nobody would use a lease */
};

/* The body of the reply, or NULL if memory ran out. */
json_t *routes_answer(enum reply_code *code, struct service *service, struct http_request *http);

void expire_leases(struct service *service);

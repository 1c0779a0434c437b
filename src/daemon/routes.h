/* What each route of the HTTP API does, once the user is known. */
#pragma once

#include "lease/lease_table.h"

struct service;

struct http_request {
    const char *method, *route, *body;
    size_t size;
    uint32_t user;
    bool has_left; /* the client gave up waiting, so nobody would use a lease */
};

/* The body of the reply, or NULL if memory ran out. */
json_t *routes_answer(enum reply_code *code, struct service *service,
                      const struct http_request *http);
void expire_leases(struct service *service);

/* Where HTTP requests come in, who sent them, and the limits that keep one client from holding up
 * the others. */
#pragma once

#include <event2/event.h>
#include <event2/http.h>

#include "base/error.h"

enum listener_kind { LISTEN_SOCKET, LISTEN_TCP, LISTEN_METRICS, LISTENER_KINDS };

struct listener {
    struct service *service;
    enum listener_kind kind;
    struct evhttp *http; /* NULL if the options do not ask for this kind */
};

scast_status listeners_open(struct service *service, scast_error *err);
void listeners_close(struct service *service);

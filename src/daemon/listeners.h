/* Where HTTP requests come in, who sent them, and the limits that keep one client from holding up
 * the others. */
#pragma once

#include "daemon/service.h"

scast_status listeners_open(struct service *service, scast_error *err);
void listeners_close(const struct service *service);

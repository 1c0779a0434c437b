/* MUNGE credentials identify users over TCP. Each is valid once, for one method and route. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

bool has_munge(void);

/* `socket` is that of munged, or "" for the usual one. `*out` is malloc'ed. */
scast_status credential_make(char **out, const char *socket, const char *method, const char *route,
                             scast_error *err);
scast_status credential_check(uint32_t *user, const char *credential, const char *socket,
                              const char *method, const char *route, scast_error *err);

/* Requests to Prometheus, by libcurl. No error or note ever shows a token or a password. */
#pragma once

#include <signal.h>

#include "output/buffer.h"
#include "site/monitor_settings.h"

enum { MAX_ANSWER_BYTES = 64 << 20 };

/* Once, before there are threads. It fails in a build without libcurl. */
scast_status http_init(scast_error *err);

struct http;

/* Reads the token or password anew, so that it can be changed without a restart. The arguments are
 * borrowed. Close it even on failure. */
scast_status http_open(struct http **out, const char *url, const struct monitor_settings *settings,
                       const volatile sig_atomic_t *stop, scast_error *err);
void http_close(struct http *http);

/* The answer of /api/v1/query at `time`, or with NAN now. It lasts until the next query. The status
 * is SCAST_ELIMIT if a smaller query may work. */
scast_status http_query(const struct buffer **answer, struct http *http, const char *query,
                        double time, scast_error *err);

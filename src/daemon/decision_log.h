/* audit.jsonl in the state folder: a line of JSON for each thing that the service decided. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct service;

/* Opens the log, or opens it again after it was rotated. */
scast_status decision_log_open(struct service *service, scast_error *err);

/* Takes over the reference to `details`. A failed write is counted, and holds up no job. */
void decision_log_write(struct service *service, const char *event, json_t *details);

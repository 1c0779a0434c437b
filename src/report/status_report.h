/* What `status` shows. */
#pragma once

#include <jansson.h>

#include "output/buffer.h"

/* JSON is the service's answer, and CSV has its leases. */
void report_status(struct buffer *buffer, enum format format, json_t *status);

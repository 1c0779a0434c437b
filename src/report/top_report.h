/* What `monitor top` shows. */
#pragma once

#include <jansson.h>

#include "output/buffer.h"

/* `top` is what top_json made, here or in the service. CSV has the jobs on each target, or those
 * that are in the way of the job that was asked about. */
void report_top(struct buffer *buffer, enum format format, json_t *top);

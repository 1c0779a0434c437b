/* What `status` shows. */
#ifndef REPORT_STATUS_REPORT_H
#define REPORT_STATUS_REPORT_H

#include <jansson.h>

#include "output/buffer.h"

/* JSON is the service's answer, and CSV has its leases. */
void report_status(struct buffer *buffer, enum format format, json_t *status);

#endif

/* What `status` shows. */
#ifndef REPORT_STATUS_REPORT_H
#define REPORT_STATUS_REPORT_H

#include <jansson.h>

#include "report/page.h"

/* JSON is the service's answer, and CSV has its leases. */
void report_status(struct page *page, enum format format, json_t *status);

#endif

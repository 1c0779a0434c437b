/* What `compare` prints. */
#ifndef REPORT_COMPARE_REPORT_H
#define REPORT_COMPARE_REPORT_H

#include "diagnose/comparison.h"
#include "report/log_fields.h"

void report_comparison(struct buffer *buffer, enum format format,
                       const struct comparison *comparison, const struct schema *schema);

#endif

/* What `inspect` prints. */
#ifndef REPORT_INSPECT_REPORT_H
#define REPORT_INSPECT_REPORT_H

#include "report/log_fields.h"

void report_inspect(struct buffer *buffer, enum format format, const struct job_profile *profile,
                    const struct schema *schema);

#endif

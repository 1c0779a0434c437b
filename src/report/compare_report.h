/* What `compare` prints. */
#pragma once

#include "diagnose/comparison.h"
#include "report/log_fields.h"

void report_comparison(struct buffer *buffer, enum format format,
                       const struct comparison *comparison, const struct schema *schema);

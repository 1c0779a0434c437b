/* What `audit` prints, and the page that it writes. */
#pragma once

#include "audit/totals.h"

/* The totals must have been through totals_rank. People see the first `top` rows of each ranking,
 * and JSON and CSV have all. */
void report_audit(struct buffer *buffer, enum format format, const struct audit_totals *totals,
                  size_t top);
void report_audit_page(struct buffer *buffer, const struct audit_totals *totals, size_t top);

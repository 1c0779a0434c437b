/* What `audit` prints, and the page that it writes. */
#pragma once

#include "audit/audit_file.h"

struct audit_report {
    enum format format;
    size_t top;      /* rows of each ranking in text; JSON and CSV have all */
    bool anonymized; /* programs and users become numbers, and paths are left out */
    bool as_page;    /* HTML, whatever the format */
};

/* The totals must have been through totals_rank. An anonymized report anonymizes them for good. */
void report_audit(struct buffer *buffer, const struct audit_report *report,
                  struct audit_totals *totals);

/* An audit's applications as they may be shown. Private to its text and its page. */
#ifndef REPORT_AUDIT_LISTING_H
#define REPORT_AUDIT_LISTING_H

#include "report/audit_report.h"

struct row {
    size_t rank;
    struct phrase program;
    int64_t user;
    const struct application *of;
};

struct listing {
    const struct audit_report *report;
    const struct audit_totals *totals;
    struct row *rows;
    size_t by_nodes;
};

/* NAN where nothing is known of it: no nodes, or no model. */
double amount(const struct listing *l, const struct row *row, size_t sum);

/* "" where there is none, or it has a name that must not be shown. */
const char *fix_text(const struct listing *l, const struct row *row, size_t kind, size_t text);

struct phrase hours_shown(double hours);

/* Sorts the rows by the targets that they hold for no gain, and returns how many hold any. */
size_t rank_by_spare(const struct listing *l);

/* audit_page.c */
void write_audit_page(struct buffer *buffer, const struct listing *l);

#endif

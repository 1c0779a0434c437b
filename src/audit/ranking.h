/* An audit's applications in the orders in which they are shown, and anonymized on request. */
#pragma once

#include "audit/totals.h"

struct audit_row {
    size_t rank; /* from 1, by time */
    struct phrase program;
    int64_t user;
    const struct application *application;
};

struct audit_ranking {
    const struct audit_totals *totals;
    bool anonymized;            /* programs and users become numbers, and paths are left out */
    size_t by_nodes;            /* from totals_by_nodes */
    struct audit_row *by_time;  /* every application, in the order of totals_rank */
    struct audit_row *by_spare; /* those that hold targets for no gain, most first */
    size_t spare_count;
};

/* The totals must have been through totals_rank. Returns false if memory runs out. The caller frees
 * `out` even then. */
bool ranking_make(struct audit_ranking *out, const struct audit_totals *totals, bool anonymized);
void ranking_free(struct audit_ranking *ranking);

/* A row's sum in the unit of its key. NAN if it needs nodes or a model that the audit lacked. */
double ranking_sum(const struct audit_ranking *ranking, const struct audit_row *row, size_t sum);

/* "" if the row has no such text, or if anonymizing hides it. */
const char *ranking_fix_text(const struct audit_ranking *ranking, const struct audit_row *row,
                             size_t kind, size_t text);

/* The page of `monitor report` and `monitor replay`: what the Grafana dashboard shows. */
#pragma once

#include "monitor/summary.h"

/* The targets' load in equal spans of time. */
struct load_chart {
    double start, column_seconds;
    size_t target_count, columns;
    const double *mib_s[2]; /* by operation; a row for each target, by its index */
    const bool *is_known;   /* for each column: whether any poll fell in it */
};

/* `load` may be NULL. `source` says what the page was made from. */
void report_monitor_page(struct buffer *buffer, const struct summary *summary,
                         const struct load_chart *load, const char *source, const char *version);

/* The page of `monitor report` and `monitor replay`: what the Grafana dashboard shows. */
#pragma once

#include "monitor/summary.h"

/* The targets' load in equal spans of time. */
struct load_chart {
    double start, column_seconds;
    size_t target_count, columns;
    bool is_by_index;             /* else the rows are in the order of the load's targets */
    const double *rates[2];       /* bytes a second, by operation; row by row */
    const double *polled_seconds; /* for each column */
};

/* `load` may be NULL. `source` says what the page was made from. */
void report_monitor_page(struct buffer *buffer, const struct summary *summary,
                         const struct load_chart *load, const char *source, const char *version);

/* What `forecast when` prints. */
#pragma once

#include "forecast/best_start.h"
#include "output/buffer.h"

struct when_report {
    struct best_start start;
    double now, asked_within;
    bool is_traced;          /* `now` is a time of the traces, and not since 1970 */
    const char *alone_basis; /* "given", "predicted" or "peak" */
};

void report_when(struct buffer *buffer, enum format format, const struct when_report *report);

/* The metrics that are read from the exporters of Lustre and Ceph. */
#pragma once

#include "base/memory.h"
#include "data/pattern.h"

enum metric_meaning {
    METRIC_BYTES,
    METRIC_CALLS,
    METRIC_BUSY_SECONDS,
    METRIC_IS_SERVING,
    METRIC_CAPACITY,
    METRIC_FREE,
    METRIC_USED,
};

struct exporter_metric {
    const char *name;
    bool is_ceph, is_of_job;
    enum metric_meaning meaning;
    unsigned operation;
    double factor; /* to bytes, of a target's space */
};

/* NULL for a metric that is not read. */
const struct exporter_metric *exporter_metric_named(const char *name, size_t length);

/* A selector for all of them, such as {__name__=~"a|b",cluster="x"}, or NULL without memory.
 * `matchers` is the site's own, such as cluster="x", or "". Ask for SELECTOR[SPAN] and make pages
 * by time, the oldest first, or by target: an answer must have all metrics of its targets, since a
 * job that it lacks is taken to have expired. Pages may overlap. */
char *exporter_selector(struct arena *arena, const char *matchers);

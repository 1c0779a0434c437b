/* Joins an exporter's series, which come metric by metric, into samples in the order of time. */
#pragma once

#include "monitor/dump_reader.h"
#include "monitor/exporter_metrics.h"
#include "monitor/text_set.h"

enum { MAX_EXPORTER_POINTS = 20 * 1000 * 1000 };

enum {
    LABEL_TARGET,
    LABEL_COMPONENT,
    LABEL_JOBID,
    LABEL_DAEMON,
    LABEL_INSTANCE,
    LABEL_SCRAPE,
    LABELS
};
extern const char *const LABEL_NAMES[LABELS];

struct exporter_point {
    double time; /* 0 if it is not known */
    uint32_t origin, server, target, job;
    const struct exporter_metric *metric;
    union {
        uint64_t count;
        double seconds;
    };
};

/* Starts as {0}. */
struct exporter_points {
    struct text_set texts;
    struct exporter_point *list;
    size_t count, capacity;
};

/* What a series' points share. Absent labels are NULL. `out->metric` is NULL for a series that is
 * not read, such as a client's. */
scast_status exporter_series(struct exporter_point *out, struct exporter_points *points,
                             struct dump_reader *reader, const struct exporter_metric *metric,
                             const char *const labels[LABELS], scast_error *err);

scast_status exporter_add(struct exporter_points *points, struct dump_reader *reader,
                          struct exporter_point series, double time, const char *value,
                          scast_error *err);

/* Gives the samples unless `status` is a failure, and frees the points. `is_whole` says that no
 * series is missing. */
scast_status exporter_finish(struct exporter_points *points, struct dump_reader *reader,
                             bool is_whole, scast_status status, scast_error *err);

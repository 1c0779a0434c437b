/* The bytes of each job in each interval, as monitoring shows them, on their way to a trace. */
#pragma once

#include "forecast/trace_import.h"
#include "monitor/sample.h"
#include "monitor/text_set.h"

/* Starts as {.jobid_name = ...}. Free it even after a failure. */
struct job_series {
    const char *jobid_name; /* see monitor/job_name.h */
    struct text_set names;
    struct series_job {
        struct io_job io; /* what is known besides the bytes */
        bool has_posix;
        bool lacks_target; /* for some of its bytes */
    } * jobs;              /* by the names' numbers */
    struct keyset bins, placements;
    double (*bytes)[2]; /* by the bins' numbers, and by operation */
    size_t job_count, job_capacity, bytes_capacity;
};

struct series_entry {
    const char *job_id; /* as the source has it */
    const char *target; /* or NULL */
    double start, end;  /* since 1970 */
    double bytes[2];    /* by operation */
    enum call_layer layer;
};

scast_status job_series_add(struct job_series *series, const struct series_entry *entry,
                            scast_error *err);

/* Makes a job of the trace from each, with a request for each interval. */
scast_status job_series_import(struct trace_import *import, const struct job_series *series,
                               scast_error *err);

void job_series_free(struct job_series *series);

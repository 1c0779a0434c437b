/* Traces: jobs that ran side by side, and each request that they made. */
#pragma once

#include "data/io_job.h"

enum { MAX_TRACE_JOBS = 2000000, MAX_TRACE_REQUESTS = 50000000 };

/* In seconds; large enough for Unix times. */
#define MAX_TRACE_TIME 1e10

/* Times are seconds from the start of the experiment. */
struct traced_job {
    const char *experiment, *name;
    double start, end; /* the end is INFINITY while it runs */
    struct io_job io;
    double resolution; /* of a source that sums bytes over time; 0 if each request is known */
    size_t line;       /* in its file */
    size_t slot;       /* its place in its experiment by start, from 0 */
};

struct request {
    double start, end;
    float bytes;
    uint32_t job;
};

/* Its jobs are in the order of their starts, and its requests in that of their ends. */
struct trace_experiment {
    const char *name;
    size_t first_job, job_count, first_request, request_count;
};

/* Starts as {0}. */
struct trace {
    struct arena arena;
    struct traced_job *jobs;
    size_t job_count, job_capacity;
    struct request *requests;
    size_t request_count, request_capacity;
    struct trace_experiment *experiments;
    size_t experiment_count;
};

/* Copies the names and the targets. */
scast_status trace_add_job(struct trace *trace, struct traced_job job, scast_error *err);

/* Call after the last job and before the first request, because it renumbers the jobs. */
scast_status trace_order_jobs(struct trace *trace, scast_error *err);

scast_status trace_add_request(struct trace *trace, struct request request, scast_error *err);
void trace_order_requests(struct trace *trace);

/* Refuses an end before its start, and times past MAX_TRACE_TIME. */
scast_status trace_check_times(double start, double end, scast_error *err);

/* Checks the times and size of a request, which must have ended. */
scast_status trace_check_request(double start, double end, double bytes, scast_error *err);

void trace_free(struct trace *trace);

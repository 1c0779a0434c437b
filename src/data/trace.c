#include "data/trace.h"

#include <stdlib.h>
#include <string.h>

static const double MAX_REQUEST_BYTES = 1e15;

scast_status trace_check_times(double start, double end, scast_error *err)
{
    if (!(fabs(start) <= MAX_TRACE_TIME && (fabs(end) <= MAX_TRACE_TIME || end == INFINITY)))
        return FAIL(err, SCAST_ELIMIT, "a time is past the limit of %g; times are in seconds",
                    MAX_TRACE_TIME);
    if (end < start)
        return FAIL(err, SCAST_EINPUT, "it ends at %.15g s, before its start at %.15g s", end,
                    start);
    return SCAST_OK;
}

scast_status trace_check_request(double start, double end, double bytes, scast_error *err)
{
    if (!(bytes >= 0 && bytes <= MAX_REQUEST_BYTES))
        return FAIL(err, SCAST_EINPUT, "%g bytes are not from 0 to %g", bytes, MAX_REQUEST_BYTES);
    return trace_check_times(start, isfinite(end) ? end : NAN, err);
}

scast_status trace_add_job(struct trace *trace, struct traced_job job, scast_error *err)
{
    TRY(trace_check_times(job.start, job.end, err));
    if (trace->job_count == MAX_TRACE_JOBS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d jobs", MAX_TRACE_JOBS);
    job.experiment = arena_text(&trace->arena, job.experiment);
    job.name = arena_text(&trace->arena, job.name);
    if (job.io.target_count > 0)
        job.io.targets =
            arena_copy(&trace->arena, job.io.targets, job.io.target_count, sizeof *job.io.targets);
    if (trace->arena.failed ||
        !array_reserve(&trace->jobs, &trace->job_capacity, trace->job_count + 1, sizeof job))
        return FAIL_MEMORY(err);
    trace->jobs[trace->job_count++] = job;
    return SCAST_OK;
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_jobs(const void *left, const void *right)
{
    const struct traced_job *a = left;
    const struct traced_job *b = right;
    int order = strverscmp(a->experiment, b->experiment);
    order = order ? order : compare_numbers(a->start, b->start);
    return order ? order : strverscmp(a->name, b->name);
}

static bool opens_experiment(const struct trace *trace, size_t job)
{
    return job == 0 || strcmp(trace->jobs[job].experiment, trace->jobs[job - 1].experiment) != 0;
}

scast_status trace_order_jobs(struct trace *trace, scast_error *err)
{
    if (trace->job_count > 0)
        qsort(trace->jobs, trace->job_count, sizeof *trace->jobs, compare_jobs);
    size_t count = 0;
    for (size_t j = 0; j < trace->job_count; j++)
        count += opens_experiment(trace, j);
    trace->experiments = ARENA_NEW(&trace->arena, struct trace_experiment, count);
    TRY_MEMORY(trace->experiments, err);
    for (size_t j = 0; j < trace->job_count; j++) {
        if (opens_experiment(trace, j))
            trace->experiments[trace->experiment_count++] =
                (struct trace_experiment){.name = trace->jobs[j].experiment, .first_job = j};
        trace->jobs[j].slot = trace->experiments[trace->experiment_count - 1].job_count++;
    }
    return SCAST_OK;
}

scast_status trace_add_request(struct trace *trace, struct request request, scast_error *err)
{
    if (trace->request_count == MAX_TRACE_REQUESTS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d requests", MAX_TRACE_REQUESTS);
    if (!array_reserve(&trace->requests, &trace->request_capacity, trace->request_count + 1,
                       sizeof request))
        return FAIL_MEMORY(err);
    trace->requests[trace->request_count++] = request;
    return SCAST_OK;
}

static size_t first_of_experiment(const struct trace *trace, const struct request *request)
{
    return request->job - trace->jobs[request->job].slot;
}

/* Every field takes part, so that the order of a file's rows changes no result. */
static int compare_requests(const void *left, const void *right, void *trace)
{
    const struct request *a = left;
    const struct request *b = right;
    size_t mine = first_of_experiment(trace, a);
    size_t theirs = first_of_experiment(trace, b);
    if (mine != theirs)
        return mine < theirs ? -1 : 1;
    int order = compare_numbers(a->end, b->end);
    order = order ? order : compare_numbers(a->start, b->start);
    order = order ? order : compare_numbers(a->job, b->job);
    return order ? order : compare_numbers((double)a->bytes, (double)b->bytes);
}

void trace_order_requests(struct trace *trace)
{
    if (trace->request_count > 0)
        qsort_r(trace->requests, trace->request_count, sizeof *trace->requests, compare_requests,
                trace);
    size_t at = 0;
    for (size_t i = 0; i < trace->experiment_count; i++) {
        struct trace_experiment *e = &trace->experiments[i];
        e->first_request = at;
        while (at < trace->request_count && trace->requests[at].job < e->first_job + e->job_count)
            at++;
        e->request_count = at - e->first_request;
    }
}

void trace_free(struct trace *trace)
{
    free(trace->jobs);
    free(trace->requests);
    arena_free(&trace->arena);
    *trace = (struct trace){0};
}

#include "forecast/timeline.h"

#include <stdlib.h>

static double last_event(const struct trace *trace, const struct trace_experiment *e)
{
    double last = e->request_count > 0
                      ? trace->requests[e->first_request + e->request_count - 1].end
                      : -INFINITY;
    for (const struct traced_job *job = trace->jobs + e->first_job;
         job < trace->jobs + e->first_job + e->job_count; job++)
        last = larger(last, isfinite(job->end) ? job->end : job->start);
    return last;
}

static scast_status lay_out(struct timeline *t, const struct trace_experiment *e, double until,
                            scast_error *err)
{
    int64_t open_end = step_from(last_event(t->trace, e), t->step) + 1;
    if (is_known(until) && step_holding(until, t->step) >= open_end)
        open_end = step_holding(until, t->step) + 1;
    for (size_t j = e->first_job; j < e->first_job + e->job_count; j++) {
        const struct traced_job *job = &t->trace->jobs[j];
        bool has_ended = isfinite(job->end);
        struct job_span *span = &t->spans[j];
        span->first = step_holding(job->start, t->step);
        span->end = has_ended ? step_from(job->end, t->step) : open_end;
        span->first_whole = step_from(job->start, t->step);
        span->end_whole = has_ended ? step_holding(job->end, t->step) : open_end;
        span->first_point = t->point_count;
        span->end_point = t->point_count += (size_t)(span->end - span->first);
        if (t->point_count > MAX_TIMELINE_POINTS)
            return FAIL(
                err, SCAST_ELIMIT,
                "with steps of %g s the jobs have more than the limit of %d, as of job '%s' "
                "of experiment '%s'; check that times are in seconds, or take a longer "
                "--step or fewer jobs",
                t->step, MAX_TIMELINE_POINTS, job->name, job->experiment);
    }
    return SCAST_OK;
}

/* Jobs are sorted by start, so each run of steps without a gap is counted in turn in `counts`. */
static void count_running(struct timeline *t, const struct trace_experiment *e, uint32_t *counts)
{
    size_t last = e->first_job + e->job_count;
    for (size_t from = e->first_job, to = from; from < last; from = to) {
        int64_t first = t->spans[from].first;
        int64_t end = first;
        for (; to < last && t->spans[to].first <= end; to++)
            for (int64_t k = t->spans[to].first; k < t->spans[to].end; k++) {
                counts[k - first] = k < end ? counts[k - first] + 1 : 1;
                end += k == end;
            }
        for (size_t j = from; j < to; j++)
            for (int64_t k = t->spans[j].first; k < t->spans[j].end; k++)
                t->running[timeline_point(t, j, k)] =
                    (uint16_t)size_min(counts[k - first], UINT16_MAX);
    }
}

scast_status timeline_make(struct timeline *out, struct arena *arena, const struct trace *trace,
                           double step, double until, scast_error *err)
{
    if (!(step >= MIN_STEP_SECONDS && step <= MAX_STEP_SECONDS))
        return FAIL(err, SCAST_EINVAL, "a step is from %g to %g s", MIN_STEP_SECONDS,
                    MAX_STEP_SECONDS);
    *out = (struct timeline){
        .trace = trace, .step = step, .spans = ARENA_NEW(arena, struct job_span, trace->job_count)};
    TRY_MEMORY(out->spans, err);
    for (size_t e = 0; e < trace->experiment_count; e++)
        TRY(lay_out(out, &trace->experiments[e], until, err));
    out->running = ARENA_NEW(arena, uint16_t, out->point_count);
    uint32_t *counts = out->running ? calloc(out->point_count + 1, sizeof *counts) : NULL;
    TRY_MEMORY(counts, err);
    for (size_t e = 0; e < trace->experiment_count; e++)
        count_running(out, &trace->experiments[e], counts);
    free(counts);
    return SCAST_OK;
}

struct job_span timeline_experiment_span(const struct timeline *timeline,
                                         const struct trace_experiment *e)
{
    struct job_span span = timeline->spans[e->first_job];
    for (size_t j = e->first_job; j < e->first_job + e->job_count; j++)
        span.end = timeline->spans[j].end > span.end ? timeline->spans[j].end : span.end;
    return span;
}

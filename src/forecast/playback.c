#include "forecast/playback.h"

static scast_status add_job(struct job_set *job_set, const struct playback *p, size_t number,
                            scast_error *err)
{
    const struct traced_job *job = &p->timeline->trace->jobs[number];
    struct io_job io = job->io;
    io.target_count = p->knows & KNOWS_TARGETS ? io.target_count : 0;
    TRY(job_set_add(job_set, job->name, job->start, &io, number, err));
    return isfinite(job->end) ? job_set_end(job_set, job->name, job->end, err) : SCAST_OK;
}

static scast_status play_steps(struct job_set *job_set, const struct playback *p,
                               const struct trace_experiment *e, scast_error *err)
{
    const struct timeline *t = p->timeline;
    int64_t end = timeline_experiment_span(t, e).end;
    size_t job = e->first_job;
    size_t jobs_end = job + e->job_count;
    size_t request = e->first_request;
    size_t requests_end = request + (p->knows & KNOWS_REQUESTS ? e->request_count : 0);
    for (;;) {
        int64_t step = job_set_next_step(job_set);
        if (job < jobs_end && t->spans[job].first < step)
            step = t->spans[job].first;
        if (step >= end)
            return SCAST_OK;
        for (; job < jobs_end && t->spans[job].first <= step; job++)
            TRY(add_job(job_set, p, job, err));
        for (;
             request < requests_end && step_from(t->trace->requests[request].end, t->step) <= step;
             request++) {
            const struct request *r = &t->trace->requests[request];
            if (timeline_point(t, r->job, step) != SIZE_MAX)
                TRY(job_set_request(job_set, t->trace->jobs[r->job].name, (double)r->bytes,
                                    r->start, r->end, err));
        }
        TRY(job_set_advance(job_set, step, err));
        if (p->on_step)
            TRY(p->on_step(p->context, err));
        for (size_t i = 0; i < job_set->active; i++) {
            size_t point = timeline_point(t, job_set_at(job_set, i)->tag, step);
            if (point != SIZE_MAX)
                p->on_point(p->context, job_set, job_set_at(job_set, i), point);
        }
    }
}

scast_status playback_run(const struct playback *playback, struct job_set *job_set,
                          const struct trace_experiment *experiment, scast_error *err)
{
    job_set->has_all_requests =
        playback->knows & KNOWS_REQUESTS && playback->timeline->trace->request_count > 0;
    scast_status status = play_steps(job_set, playback, experiment, err);
    job_set_free(job_set);
    if (status != SCAST_OK)
        error_prefix(err, "experiment '%s': ", experiment->name);
    return status;
}

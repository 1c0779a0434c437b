#include "forecast/playback.h"

static scast_status join(struct job_set *job_set, const struct playback *p, size_t number,
                         scast_error *err)
{
    const struct traced_job *job = &p->timeline->trace->jobs[number];
    struct io_job io = job->io;
    io.target_count = p->knows & KNOWS_TARGETS ? io.target_count : 0;
    TRY(job_set_join(job_set, job->name, job->start, &io, number, err));
    return isfinite(job->end) ? job_set_end(job_set, job->name, job->end, err) : SCAST_OK;
}

scast_status playback_until(struct job_set *job_set, const struct playback *p,
                            const struct trace_experiment *e, int64_t end, scast_error *err)
{
    const struct timeline *t = p->timeline;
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
            TRY(join(job_set, p, job, err));
        for (;
             request < requests_end && step_from(t->trace->requests[request].end, t->step) <= step;
             request++) {
            const struct request *r = &t->trace->requests[request];
            if (cell_of(t, r->job, step) != SIZE_MAX)
                TRY(job_set_request(job_set, t->trace->jobs[r->job].name, (double)r->bytes,
                                    r->start, r->end, err));
        }
        TRY(job_set_advance(job_set, step, err));
        TRY(p->visit(p->context, job_set, err));
    }
}

scast_status playback_whole(const struct playback *playback, const struct job_set *blank,
                            const struct trace_experiment *experiment, scast_error *err)
{
    struct job_set job_set = *blank;
    scast_status status = playback_until(&job_set, playback, experiment,
                                         experiment_span(playback->timeline, experiment).end, err);
    job_set_free(&job_set);
    if (status != SCAST_OK)
        error_prefix(err, "experiment '%s': ", experiment->name);
    return status;
}

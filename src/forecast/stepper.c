#include "forecast/stepper.h"

#include <string.h>

/* After a long silence, only so many steps are gone through. */
enum { MAX_STEPS_CAUGHT_UP = 256 };

struct stepper *stepper_new(struct arena *arena, const struct forecaster *model)
{
    struct stepper *s = ARENA_NEW(arena, struct stepper, 1);
    if (!s)
        return NULL;
    s->model = model;
    bool has_room = model->algorithm == FORECAST_SHARED ? shared_space_new(&s->shared, arena, model)
                                                        : slots_space_new(&s->slots, arena, model);
    return has_room ? s : NULL;
}

scast_status stepper_forecast(struct stepper *stepper, const struct job_set *job_set,
                              scast_error *err)
{
    if (stepper->model->algorithm != FORECAST_SHARED)
        return slots_forecast(&stepper->slots, stepper->model, job_set, err);
    shared_forecast(&stepper->shared, stepper->model, job_set, 0);
    return SCAST_OK;
}

scast_status stepper_go_to(struct stepper *stepper, struct job_set *job_set, double time,
                           scast_error *err)
{
    TRY(check_times(time, INFINITY, err));
    int64_t goal = step_holding(time, job_set->scale.step);
    if (goal < job_set->step)
        return FAIL(err, SCAST_EINPUT, "%.15g s is before the last forecast, which was for %.15g s",
                    time, (double)job_set->step * job_set->scale.step);
    while (job_set->step < goal) {
        int64_t next = job_set_next_step(job_set);
        if (next < goal - MAX_STEPS_CAUGHT_UP && job_set->present > 0)
            next = goal - MAX_STEPS_CAUGHT_UP;
        TRY(job_set_advance(job_set, next < goal ? next : goal, err));
        TRY(stepper_forecast(stepper, job_set, err));
    }
    return SCAST_OK;
}

scast_status stepper_join(const struct stepper *stepper, struct job_set *job_set, const char *name,
                          double start, struct io_job job, scast_error *err)
{
    if (stepper->model->algorithm != FORECAST_SHARED)
        TRY(check_slot(job_set->joined, shown(name).text, err));
    TRY(io_job_finish(&job, job_set->scale.targets, err));
    job.target_count = forecaster_knows(stepper->model) & KNOWS_TARGETS ? job.target_count : 0;
    return job_set_join(job_set, name, start, &job, 0, err);
}

struct playing {
    struct cell_forecast *cells;
    struct stepper *stepper;
    const struct timeline *timeline;
};

static scast_status keep_step(void *context, struct job_set *job_set, scast_error *err)
{
    const struct playing *p = context;
    TRY(stepper_forecast(p->stepper, job_set, err));
    for (size_t i = 0; i < job_set->present; i++) {
        struct estimate f = job_set_at(job_set, i)->forecast;
        size_t cell = cell_now(p->timeline, job_set, i);
        if (cell != SIZE_MAX)
            p->cells[cell] = (struct cell_forecast){(float)f.mean, (float)f.low, (float)f.high,
                                                    job_set_at(job_set, i)->is_drifting};
    }
    return SCAST_OK;
}

scast_status stepper_play(struct cell_forecast *cells, struct stepper *stepper,
                          const struct timeline *timeline,
                          const struct trace_experiment *experiment, unsigned knows,
                          scast_error *err)
{
    struct job_set blank = forecaster_job_set(stepper->model);
    memset(stepper->slots.slots, 0, sizeof stepper->slots.slots);
    struct playback playback = {timeline, knows & forecaster_knows(stepper->model), keep_step,
                                &(struct playing){cells, stepper, timeline}};
    return playback_whole(&playback, &blank, experiment, err);
}

scast_status forecast_timeline(struct cell_forecast **out, struct arena *arena,
                               const struct forecaster *model, const struct timeline *timeline,
                               unsigned knows, scast_error *err)
{
    *out = ARENA_NEW(arena, struct cell_forecast, timeline->cell_count);
    struct stepper *stepper = stepper_new(arena, model);
    if (!*out || !stepper)
        return FAIL_MEMORY(err);
    for (size_t e = 0; e < timeline->trace->experiment_count; e++)
        TRY(stepper_play(*out, stepper, timeline, &timeline->trace->experiments[e], knows, err));
    return SCAST_OK;
}

void warn_of_strangers(const struct forecaster *model, const struct timeline *timeline,
                       const struct cell_forecast *cells, const struct notes *notes)
{
    size_t astray = 0;
    for (size_t cell = 0; cell < timeline->cell_count; cell++)
        astray += cells[cell].is_drifting;
    if (20 * astray > timeline->cell_count) /* a few are usual */
        note(
            notes, NOTE_WARNING,
            "in %zu of %zu steps a job's requests ran at under half or over twice what the model "
            "expects. "
            "The forecasts follow them, but are rough; if the file system has changed, train again",
            astray, timeline->cell_count);
    const struct trace *trace = timeline->trace;
    const struct traced_job *first = NULL;
    struct phrase cause = {""};
    size_t count = 0;
    for (size_t j = 0; j < trace->job_count; j++) {
        size_t running = 0;
        for (int64_t k = timeline->spans[j].first; k < timeline->spans[j].end; k++)
            running = size_max(running, timeline->running[cell_of(timeline, j, k)]);
        struct phrase outside = job_domain_outside(&model->domain, &trace->jobs[j].io, running);
        if (*outside.text && count++ == 0) {
            first = &trace->jobs[j];
            cause = outside;
        }
    }
    if (first)
        note(notes, NOTE_WARNING,
             "%zu of %zu jobs are outside what the model was trained on, so their forecasts and "
             "ranges are guesses. For job '%s' of experiment '%s', %s",
             count, trace->job_count, first->name, first->experiment, cause.text);
}

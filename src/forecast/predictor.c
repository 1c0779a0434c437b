#include "forecast/predictor.h"

#include <string.h>

#include "forecast/experts.h"

/* After a long gap between two calls, only the last steps of the gap are forecast. */
enum { MAX_STEPS_CAUGHT_UP = 256 };

struct predictor *predictor_new(struct arena *arena, const struct forecaster *model)
{
    struct predictor *s = ARENA_NEW(arena, struct predictor, 1);
    if (!s)
        return NULL;
    s->model = model;
    if (model->algorithm != FORECAST_NET) {
        s->job_set = job_set_new(model->scale, 0);
        return slots_workspace_new(&s->slots, arena, model) ? s : NULL;
    }
    s->job_set = job_set_new(model->scale, model->network_count * model->network.state_size);
    s->job_set.habits = &model->habits;
    s->net.states = aligned_floats(arena, MAX_JOBS_IN_BATCH * model->network.state_size);
    return network_pass_new(&s->net.pass, arena, &model->network, MAX_JOBS_IN_BATCH, false) ? s
                                                                                            : NULL;
}

scast_status predictor_forecast_from(struct predictor *predictor, size_t first, scast_error *err)
{
    const struct forecaster *model = predictor->model;
    struct job_set *job_set = &predictor->job_set;
    if (model->algorithm != FORECAST_NET) {
        TRY(slots_forecast(&predictor->slots, model, job_set, err));
        for (size_t i = 0; i < job_set->active; i++) /* the paper's models give one figure */
            job_set_at(job_set, i)->mean_mib_s = job_set_at(job_set, i)->forecast.mean;
        return SCAST_OK;
    }
    experts_begin_step(model, job_set, first);
    net_forecast(&predictor->net, model, job_set, first);
    experts_follow_history(job_set, first);
    combination_forecast(&model->combination, job_set, first);
    return SCAST_OK;
}

scast_status predictor_forecast(struct predictor *predictor, scast_error *err)
{
    return predictor_forecast_from(predictor, 0, err);
}

scast_status predictor_advance_to(struct predictor *predictor, double time, scast_error *err)
{
    struct job_set *job_set = &predictor->job_set;
    TRY(trace_check_times(time, INFINITY, err));
    int64_t goal = step_holding(time, job_set->scale.step);
    if (goal < job_set->step)
        return FAIL(err, SCAST_EINPUT, "%.15g s is before the last forecast, which was for %.15g s",
                    time, (double)job_set->step * job_set->scale.step);
    while (job_set->step < goal) {
        int64_t next = job_set_next_step(job_set);
        if (next < goal - MAX_STEPS_CAUGHT_UP && job_set->active > 0)
            next = goal - MAX_STEPS_CAUGHT_UP;
        TRY(job_set_advance(job_set, next < goal ? next : goal, err));
        TRY(predictor_forecast(predictor, err));
    }
    return SCAST_OK;
}

scast_status predictor_add_job(struct predictor *predictor, const char *name, double start,
                               struct io_job job, scast_error *err)
{
    if (predictor->model->algorithm != FORECAST_NET)
        TRY(slot_check(predictor->job_set.added, shown(name).text, err));
    TRY(io_job_finish(&job, predictor->model->scale.targets, err));
    if (!is_known(job.setting[JOB_STRIPE_COUNT]) && !predictor->model->domain.lacks_counts)
        return FAIL(err, SCAST_EINPUT, "the job has neither a stripe_count nor targets");
    job.target_count = forecaster_knows(predictor->model) & KNOWS_TARGETS ? job.target_count : 0;
    return job_set_add(&predictor->job_set, name, start, &job, 0, err);
}

bool predictor_is_in_range(const struct predictor *predictor, const struct running_job *job)
{
    return !job->is_drifting &&
           !*job_domain_outside(&predictor->model->domain, &job->io, predictor->job_set.active)
                 .text;
}

struct replay_output {
    struct step_forecast *forecasts;
    struct predictor *predictor;
};

static scast_status forecast_step(void *output, scast_error *err)
{
    return predictor_forecast(((struct replay_output *)output)->predictor, err);
}

static void keep_forecast(void *context, const struct job_set *job_set,
                          const struct running_job *job, size_t point)
{
    ((struct replay_output *)context)->forecasts[point] = step_forecast_of(job_set, job);
}

scast_status predictor_replay(struct step_forecast *forecasts, struct predictor *predictor,
                              const struct timeline *timeline,
                              const struct trace_experiment *experiment, unsigned knows,
                              scast_error *err)
{
    memset(predictor->slots.slots, 0, sizeof predictor->slots.slots);
    struct playback playback = {.timeline = timeline,
                                .knows = knows & forecaster_knows(predictor->model),
                                .on_step = forecast_step,
                                .on_point = keep_forecast,
                                .context = &(struct replay_output){forecasts, predictor}};
    return playback_run(&playback, &predictor->job_set, experiment, err);
}

scast_status forecast_timeline(struct step_forecast **out, struct arena *arena,
                               const struct forecaster *model, const struct timeline *timeline,
                               unsigned knows, scast_error *err)
{
    *out = ARENA_NEW(arena, struct step_forecast, timeline->point_count);
    struct predictor *predictor = predictor_new(arena, model);
    TRY_MEMORY(*out && predictor, err);
    for (size_t e = 0; e < timeline->trace->experiment_count; e++)
        TRY(predictor_replay(*out, predictor, timeline, &timeline->trace->experiments[e], knows,
                             err));
    return SCAST_OK;
}

void forecast_warn_out_of_range(const struct forecaster *model, const struct timeline *timeline,
                                const struct step_forecast *forecasts, const struct notes *notes)
{
    size_t drifting = 0;
    for (size_t point = 0; point < timeline->point_count; point++)
        drifting += forecasts[point].is_drifting;
    if (20 * drifting > timeline->point_count) /* a few are usual */
        note(
            notes, NOTE_WARNING,
            "in %zu of %zu steps a job, or the whole file system, ran far slower or faster than in "
            "training. The forecasts follow, but are rough; if the file system has changed, "
            "train again",
            drifting, timeline->point_count);
    const struct trace *trace = timeline->trace;
    const struct traced_job *first = NULL;
    struct phrase cause = {""};
    size_t count = 0;
    for (size_t j = 0; j < trace->job_count; j++) {
        size_t running = 0;
        for (size_t p = timeline->spans[j].first_point; p < timeline->spans[j].end_point; p++)
            running = size_max(running, timeline->running[p]);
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

/* Plays the future: the running jobs go on, and none ends. */
#include <string.h>

#include "forecast/tuning.h"

/* No table gives a job this name, since cells are trimmed. */
static const char NEWCOMER[] = " new";

enum { STEPS_OF_PAST = 256 };

static scast_status join_running(struct rollout *r, scast_error *err)
{
    const struct tuning_question *q = r->question;
    double step = q->model->scale.step;
    for (size_t j = 0; q->running && j < q->running->job_count; j++) {
        const struct traced_job *job = &q->running->jobs[j];
        if (job->start > q->time || job->end < q->time - STEPS_OF_PAST * step)
            continue;
        struct io_job io = job->io;
        io.target_count = q->is_placed ? io.target_count : 0;
        TRY(stepper_join(r->stepper, &r->job_set, job->name, job->start, io, err));
        if (job->end <= q->time)
            TRY(job_set_end(&r->job_set, job->name, job->end, err));
    }
    /* The step before the new job's first. */
    return stepper_go_to(r->stepper, &r->job_set, ((double)step_from(q->time, step) - 0.5) * step,
                         err);
}

/* The targets are those that any job names, here or in training. */
static scast_status rank_targets(struct rollout *r, scast_error *err)
{
    const struct tuning_question *q = r->question;
    uint32_t *load = ARENA_NEW(r->arena, uint32_t, MAX_COUNT + 1); /* jobs + 1; 0 for no target */
    r->targets = ARENA_NEW(r->arena, uint32_t, MAX_COUNT + 1);
    if (r->arena->failed)
        return FAIL_MEMORY(err);
    size_t known = 0;
    for (size_t j = 0; q->running && j < q->running->job_count; j++) {
        const struct traced_job *job = &q->running->jobs[j];
        for (size_t t = 0; t < job->io.target_count; t++) {
            uint32_t *jobs = &load[job->io.targets[t]];
            known += *jobs == 0;
            *jobs += (uint32_t)(*jobs == 0) + (job->start <= q->time && job->end > q->time);
        }
    }
    for (size_t i = 0; i < q->model->domain.named_count; i++) {
        uint32_t id = q->model->domain.named[i];
        known += load[id] == 0;
        load[id] += load[id] == 0;
    }
    size_t count = 0;
    for (uint32_t level = 1; count < size_min(known, MAX_JOB_TARGETS); level++)
        for (uint32_t id = 0; id <= MAX_COUNT; id++)
            if (load[id] == level)
                r->targets[count++] = id;
    r->target_count = size_min(count, MAX_JOB_TARGETS);
    return SCAST_OK;
}

static scast_status play_undisturbed(struct rollout *r, struct job_set *job_set, scast_error *err)
{
    TRY(job_set_copy(job_set, &r->job_set, err));
    for (size_t k = 0; k < MAX_ROLLOUT_STEPS; k++) {
        TRY(job_set_advance(job_set, job_set->step + 1, err));
        TRY(stepper_forecast(r->stepper, job_set, err));
        for (size_t i = 0; i < job_set->present; i++) {
            r->undisturbed[k * r->job_set.staying_count + i] =
                job_set_at(job_set, i)->forecast.mean;
            r->names[i] = k == 0 ? arena_text(r->arena, job_set_name(job_set, i)) : r->names[i];
        }
    }
    r->running = job_set->present;
    return r->arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

scast_status rollout_start(struct rollout *out, struct arena *arena,
                           const struct tuning_question *question, scast_error *err)
{
    *out = (struct rollout){question, arena, stepper_new(arena, question->model),
                            forecaster_job_set(question->model)};
    if (!out->stepper)
        return FAIL_MEMORY(err);
    TRY(join_running(out, err));
    if (question->is_placed)
        TRY(rank_targets(out, err));
    size_t others = out->job_set.staying_count;
    memcpy(out->slots, out->stepper->slots.slots, sizeof out->slots);
    out->names = ARENA_NEW(arena, const char *, others);
    out->undisturbed = ARENA_NEW(arena, double, (others * MAX_ROLLOUT_STEPS));
    out->lost = ARENA_NEW(arena, double, others);
    out->had = ARENA_NEW(arena, double, others);
    if (arena->failed)
        return FAIL_MEMORY(err);
    struct job_set job_set;
    scast_status status = play_undisturbed(out, &job_set, err);
    job_set_free(&job_set);
    return status;
}

static void sum_losses(struct proposal *p, const struct rollout *r)
{
    double had = 0;
    for (size_t i = 0; i < r->running; i++) {
        had += r->had[i];
        p->others_mib += r->lost[i];
        if (r->lost[i] > p->worst_share * r->had[i]) {
            p->worst_share = r->lost[i] / r->had[i];
            p->worst_job = r->names[i];
        }
    }
    p->others_share = had > 0 ? p->others_mib / had : 0;
}

static scast_status play(struct proposal *p, struct rollout *r, struct job_set *job_set,
                         bool with_others, scast_error *err)
{
    const struct forecaster *model = r->question->model;
    double step = model->scale.step;
    TRY(job_set_copy(job_set, &r->job_set, err));
    TRY(stepper_join(r->stepper, job_set, NEWCOMER, (double)(job_set->step + 1) * step, p->job,
                     err));
    struct estimate mib = {0};
    double seconds = 0;
    for (size_t k = 0; k < MAX_ROLLOUT_STEPS && mib.mean < 0.999999 * r->question->mib; k++) {
        TRY(job_set_advance(job_set, job_set->step + 1, err));
        if (with_others || model->algorithm != FORECAST_SHARED)
            TRY(stepper_forecast(r->stepper, job_set, err));
        else
            shared_forecast(&r->stepper->shared, model, job_set, r->running);
        struct estimate own = job_set_at(job_set, r->running)->forecast; /* it joined last */
        double span = smaller(step, (r->question->mib - mib.mean) / own.mean);
        mib = (struct estimate){mib.mean + own.mean * span, mib.low + own.low * span,
                                mib.high + own.high * span};
        seconds += span;
        for (size_t i = 0; i < r->running && with_others; i++) {
            double had = r->undisturbed[k * r->job_set.staying_count + i];
            r->had[i] += had * span;
            r->lost[i] += (had - job_set_at(job_set, i)->forecast.mean) * span;
        }
    }
    p->own = (struct estimate){mib.mean / seconds, mib.low / seconds, mib.high / seconds};
    sum_losses(p, r);
    p->others_mib *= r->question->mib / mib.mean; /* the rest of a long run goes the same way */
    return SCAST_OK;
}

scast_status rollout_run(struct proposal *proposal, struct rollout *r, bool with_others,
                         scast_error *err)
{
    *proposal = (struct proposal){proposal->job};
    if (r->targets && proposal->job.setting[JOB_STRIPE_COUNT] > (double)r->target_count)
        return FAIL(err, SCAST_EINPUT,
                    "--placed knows the ids of only %zu targets; choose among fewer with --counts",
                    r->target_count);
    proposal->job.targets = r->targets;
    proposal->job.target_count =
        r->targets ? size_min((size_t)proposal->job.setting[JOB_STRIPE_COUNT], MAX_JOB_TARGETS) : 0;
    memcpy(r->stepper->slots.slots, r->slots, sizeof r->slots);
    memset(r->lost, 0, r->running * sizeof *r->lost);
    memset(r->had, 0, r->running * sizeof *r->had);
    struct job_set job_set;
    scast_status status = play(proposal, r, &job_set, with_others, err);
    job_set_free(&job_set);
    return status;
}

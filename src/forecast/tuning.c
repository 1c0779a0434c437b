#include "forecast/tuning.h"

#include <stdlib.h>
#include <string.h>

/* No table can give a job this name, because its fields are trimmed. */
static const char NEW_JOB_NAME[] = " new";

enum {
    MAX_STEPS_OF_PAST = 256,
    MAX_ROLLOUT_STEPS = 64,
    MAX_SWEEPS = 3,
    RANDOM_DRAWS = 64,
    SMALL_JOB_SET = 32 /* beside more jobs, all stripe counts share one search */
};

/* Where the ends of a range are further apart, the best settings would be a matter of luck. */
static const double MAX_RANGE_FACTOR = 100;

/* Each proposal is forecast from the same start, on the assumption that no running job ends. */
struct rollout {
    const struct tuning_question *question;
    struct arena *arena;
    struct predictor *predictor;
    struct job_set job_set; /* with `slots`, the predictor's state as the new job starts */
    struct slot slots[SLOTS];
    size_t running;
    struct other_job {
        const char *name;
        double undisturbed[MAX_ROLLOUT_STEPS]; /* MiB/s without the new job */
        double had, lost; /* MiB without the new job, and how many fewer with it */
    } * others;
    uint32_t *targets; /* the least busy first */
    size_t target_count;
};

static scast_status add_running_jobs(struct rollout *r, scast_error *err)
{
    const struct tuning_question *q = r->question;
    double step = q->model->scale.step;
    for (size_t j = 0; q->running && j < q->running->job_count; j++) {
        const struct traced_job *job = &q->running->jobs[j];
        if (job->start > q->time || job->end < q->time - MAX_STEPS_OF_PAST * step)
            continue;
        struct io_job io = job->io;
        io.target_count = q->is_placed ? io.target_count : 0;
        TRY(predictor_add_job(r->predictor, job->name, job->start, io, err));
        if (job->end <= q->time)
            TRY(job_set_end(&r->predictor->job_set, job->name, job->end, err));
    }
    /* Stops in the step before the new job's first. */
    return predictor_advance_to(r->predictor, ((double)step_from(q->time, step) - 0.5) * step, err);
}

/* Sorts by their number of running jobs all targets that a job names, here or in training. */
static scast_status rank_targets(struct rollout *r, scast_error *err)
{
    const struct tuning_question *q = r->question;
    uint32_t *load = ARENA_NEW(r->arena, uint32_t, MAX_COUNT + 1); /* jobs + 1; 0 for no target */
    r->targets = ARENA_NEW(r->arena, uint32_t, MAX_COUNT + 1);
    TRY_MEMORY(!r->arena->failed, err);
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

/* Saves the start, and forecasts the running jobs without the new one. */
static scast_status rollout_start(struct rollout *r, scast_error *err)
{
    struct job_set *job_set = &r->predictor->job_set;
    TRY(add_running_jobs(r, err));
    if (r->question->is_placed)
        TRY(rank_targets(r, err));
    TRY(job_set_copy(&r->job_set, job_set, err));
    memcpy(r->slots, r->predictor->slots.slots, sizeof r->slots);
    r->others = ARENA_NEW(r->arena, struct other_job, job_set->live_count);
    TRY_MEMORY(r->others, err);
    for (size_t k = 0; k < MAX_ROLLOUT_STEPS; k++) {
        TRY(job_set_advance(job_set, job_set->step + 1, err));
        TRY(predictor_forecast(r->predictor, err));
        for (size_t i = 0; i < job_set->active; i++)
            r->others[i].undisturbed[k] = job_set_at(job_set, i)->forecast.mean;
    }
    r->running = job_set->active;
    for (size_t i = 0; i < r->running; i++)
        r->others[i].name = arena_text(r->arena, job_set_name(job_set, i));
    return r->arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static void sum_losses(struct proposal *p, const struct rollout *r)
{
    double had = 0;
    for (const struct other_job *other = r->others; other < r->others + r->running; other++) {
        had += other->had;
        p->others_mib += other->lost;
        if (other->lost > p->worst_share * other->had) {
            p->worst_share = other->lost / other->had;
            p->worst_job = other->name;
        }
    }
    p->others_share = had > 0 ? p->others_mib / had : 0;
}

/* Fills in a proposal for its job. The losses of the others take longer, and are optional. */
static scast_status rollout_run(struct proposal *p, struct rollout *r, bool with_others,
                                scast_error *err)
{
    *p = (struct proposal){.job = p->job};
    size_t count = (size_t)p->job.setting[JOB_STRIPE_COUNT];
    if (r->targets && count > r->target_count)
        return FAIL(err, SCAST_EINPUT,
                    "--placed knows the ids of only %zu targets; choose among fewer with --counts",
                    r->target_count);
    p->job.targets = r->targets;
    p->job.target_count = r->targets ? count : 0;
    const struct forecaster *model = r->question->model;
    double step = model->scale.step;
    struct job_set *job_set = &r->predictor->job_set;
    job_set_free(job_set);
    TRY(job_set_copy(job_set, &r->job_set, err));
    memcpy(r->predictor->slots.slots, r->slots, sizeof r->slots);
    for (size_t i = 0; i < r->running; i++)
        r->others[i].had = r->others[i].lost = 0;
    TRY(predictor_add_job(r->predictor, NEW_JOB_NAME, (double)(job_set->step + 1) * step, p->job,
                          err));
    struct estimate mib = {0};
    double seconds = 0;
    for (size_t k = 0; k < MAX_ROLLOUT_STEPS && mib.mean < 0.999999 * r->question->mib; k++) {
        TRY(job_set_advance(job_set, job_set->step + 1, err));
        TRY(predictor_forecast_from(r->predictor, with_others ? 0 : r->running, err));
        struct estimate own = job_set_at(job_set, r->running)->forecast; /* the new job is last */
        double span = smaller(step, (r->question->mib - mib.mean) / own.mean);
        mib = (struct estimate){mib.mean + own.mean * span, mib.low + own.low * span,
                                mib.high + own.high * span};
        seconds += span;
        for (size_t i = 0; i < r->running && with_others; i++) {
            double had = r->others[i].undisturbed[k];
            r->others[i].had += had * span;
            r->others[i].lost += (had - job_set_at(job_set, i)->forecast.mean) * span;
        }
    }
    p->own = (struct estimate){mib.mean / seconds, mib.low / seconds, mib.high / seconds};
    sum_losses(p, r);
    p->others_mib *= r->question->mib / mib.mean; /* extrapolates past MAX_ROLLOUT_STEPS */
    return SCAST_OK;
}

/* The number of values to try for a setting. The alignment threshold follows the boundary. */
static size_t candidate_count(const struct tuning_question *q, enum job_setting s)
{
    double api = q->job.setting[JOB_API];
    bool applies = s < JOB_CB_NODES || !is_known(api) ||
                   (s < JOB_ALIGN_THRESHOLD ? api != JOB_POSIX : api == JOB_HDF5);
    return applies && s != JOB_ALIGN_THRESHOLD && !is_known(q->job.setting[s])
               ? q->model->domain.choices[s].count
               : 0;
}

static void choose(struct io_job *job, const struct tuning_question *q, enum job_setting s,
                   size_t choice)
{
    if (choice >= candidate_count(q, s))
        return;
    job->setting[s] = q->model->domain.choices[s].values[choice];
    if (s == JOB_ALIGN_BOUNDARY && !is_known(q->job.setting[JOB_ALIGN_THRESHOLD]))
        job->setting[JOB_ALIGN_THRESHOLD] = q->model->domain.thresholds[choice];
}

/* Tries each value of one setting. The alignment boundary and the chunk size matter by how one
 * divides the other, so they are tried in pairs. */
static scast_status improve(struct proposal *best, struct rollout *r, enum job_setting s,
                            scast_error *err)
{
    const struct tuning_question *q = r->question;
    size_t chunk_sizes =
        s == JOB_ALIGN_BOUNDARY ? size_max(candidate_count(q, JOB_CHUNK_SIZE), 1) : 1;
    for (size_t i = 0; i < size_max(candidate_count(q, s), 1) * chunk_sizes; i++) {
        struct proposal other = *best;
        choose(&other.job, q, s, i / chunk_sizes);
        if (s == JOB_ALIGN_BOUNDARY)
            choose(&other.job, q, JOB_CHUNK_SIZE, i % chunk_sizes);
        TRY(rollout_run(&other, r, false, err));
        if (other.own.mean > best->own.mean)
            *best = other;
    }
    return SCAST_OK;
}

static scast_status search(struct proposal *best, struct rollout *r, scast_error *err)
{
    static const enum job_setting order[] = {JOB_ALIGN_BOUNDARY, JOB_STRIPE_SIZE, JOB_CB_NODES,
                                             JOB_CB_BUFFER_SIZE};
    TRY(rollout_run(best, r, false, err));
    double before = 0;
    for (size_t sweep = 0; sweep < MAX_SWEEPS && best->own.mean > 1.01 * before; sweep++) {
        before = best->own.mean;
        for (size_t i = 0; i < COUNT_OF(order); i++)
            TRY(improve(best, r, order[i], err));
    }
    return SCAST_OK;
}

static scast_status draw_at_random(struct tuning *t, struct rollout *r, scast_error *err)
{
    const struct tuning_question *q = &t->question;
    struct random random = random_stream(q->seed, 0);
    for (size_t draw = 0; draw < RANDOM_DRAWS; draw++) {
        struct proposal p = {.job = q->job};
        for (enum job_setting s = JOB_STRIPE_SIZE; s < JOB_SETTINGS; s++)
            choose(&p.job, q, s, random_below(&random, candidate_count(q, s)));
        p.job.setting[JOB_STRIPE_COUNT] =
            t->proposals[draw % t->count].job.setting[JOB_STRIPE_COUNT];
        TRY(rollout_run(&p, r, false, err));
        t->random_mib_s += p.own.mean / RANDOM_DRAWS;
    }
    return SCAST_OK;
}

static int compare_proposals(const void *left, const void *right)
{
    const struct proposal *a = left;
    const struct proposal *b = right;
    if (a->own.mean != b->own.mean)
        return a->own.mean > b->own.mean ? -1 : 1;
    double more = a->job.setting[JOB_STRIPE_COUNT] - b->job.setting[JOB_STRIPE_COUNT];
    return (more > 0) - (more < 0);
}

static void choose_proposal(struct tuning *t)
{
    qsort(t->proposals, t->count, sizeof *t->proposals, compare_proposals);
    t->chosen = t->proposals;
    for (const struct proposal *p = t->proposals; p < t->proposals + t->count; p++) {
        bool is_cheaper = t->running > 0 ? p->others_mib < t->chosen->others_mib
                                         : p->job.setting[JOB_STRIPE_COUNT] <
                                               t->chosen->job.setting[JOB_STRIPE_COUNT];
        if (is_cheaper && p->own.mean >= (1 - t->question.tolerance) * t->proposals->own.mean)
            t->chosen = p;
    }
    t->outside = job_domain_outside(&t->question.model->domain, &t->chosen->job, t->running + 1);
}

static scast_status propose(struct tuning *t, struct rollout *r, scast_error *err)
{
    const struct tuning_question *q = &t->question;
    TRY(rollout_start(r, err));
    t->running = r->running;
    struct proposal start = t->proposals[t->count / 2];
    for (enum job_setting s = JOB_STRIPE_SIZE; s < JOB_SETTINGS; s++)
        choose(&start.job, q, s, candidate_count(q, s) / 2);
    TRY(search(&start, r, err));
    for (struct proposal *p = t->proposals; p < t->proposals + t->count; p++) {
        start.job.setting[JOB_STRIPE_COUNT] = p->job.setting[JOB_STRIPE_COUNT];
        *p = start;
        if (t->running <= SMALL_JOB_SET)
            TRY(search(p, r, err));
        TRY(rollout_run(p, r, true, err));
    }
    TRY(draw_at_random(t, r, err));
    choose_proposal(t);
    return SCAST_OK;
}

static scast_status complete_question(struct tuning_question *q, scast_error *err)
{
    const struct trace *running = q->running;
    if (running && running->experiment_count > 1)
        return FAIL(err, SCAST_EINPUT,
                    "the jobs are of %zu experiments; give only those that run side by side",
                    running->experiment_count);
    if (q->is_placed && !(forecaster_knows(q->model) & KNOWS_TARGETS))
        return FAIL(err, SCAST_EINPUT, "--placed needs a model that learned from jobs' targets");
    if (!is_known(q->time))
        q->time = running ? running->jobs[running->job_count - 1].start : 0;
    q->mib = is_known(q->mib) ? q->mib : q->model->domain.job_mib;
    for (enum job_setting s = 0; s < FIRST_TUNABLE; s++)
        if (!is_known(q->job.setting[s]))
            q->job.setting[s] = q->model->domain.choices[s].median;
    return SCAST_OK;
}

/* One proposal for the job's own stripe count, or for each that was asked or that training saw. */
static scast_status list_proposals(struct tuning *t, struct arena *arena, scast_error *err)
{
    const struct tuning_question *q = &t->question;
    const struct setting_values *seen = &q->model->domain.choices[JOB_STRIPE_COUNT];
    if (seen->count == 0)
        return FAIL(err, SCAST_EINPUT,
                    "the model's traces had no stripe counts, so it can propose none");
    size_t choices = q->counts ? q->count_count : seen->count;
    t->count = is_known(q->job.setting[JOB_STRIPE_COUNT]) ? 1 : choices;
    t->proposals = ARENA_NEW(arena, struct proposal, t->count);
    TRY_MEMORY(t->proposals, err);
    for (size_t i = 0; i < t->count; i++) {
        t->proposals[i].job = q->job;
        double *count = &t->proposals[i].job.setting[JOB_STRIPE_COUNT];
        if (!is_known(*count))
            *count = q->counts ? q->counts[i] : seen->values[i];
        if (*count < 1 || *count > (double)q->model->scale.targets)
            return FAIL(err, SCAST_EINPUT, "a count is from 1 to the model's %zu targets, not %.0f",
                        q->model->scale.targets, *count);
    }
    return SCAST_OK;
}

scast_status tuning_run(struct tuning *out, struct arena *arena,
                        const struct tuning_question *question, scast_error *err)
{
    *out = (struct tuning){.question = *question};
    TRY(complete_question(&out->question, err));
    TRY(list_proposals(out, arena, err));
    struct rollout rollout = {.question = &out->question,
                              .arena = arena,
                              .predictor = predictor_new(arena, question->model)};
    TRY_MEMORY(rollout.predictor, err);
    rollout.predictor->job_set.habits = NULL; /* the running jobs are taken to go on moving data */
    scast_status status = propose(out, &rollout, err);
    job_set_free(&rollout.predictor->job_set);
    job_set_free(&rollout.job_set);
    TRY(status);
    struct estimate own = out->chosen->own;
    if (own.low > 0 && own.high > MAX_RANGE_FACTOR * own.low)
        return FAIL(err, SCAST_EINPUT,
                    "the model cannot rank settings, as it expects anything from %.3g to %.3g "
                    "MiB/s; train it on more jobs of one file system",
                    own.low, own.high);
    return SCAST_OK;
}

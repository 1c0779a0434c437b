/* Searches the values that training saw, one setting at a time. */
#include "forecast/tuning.h"

#include <stdlib.h>

enum {
    MAX_SWEEPS = 3,
    RANDOM_DRAWS = 64,
    SMALL_JOB_SET = 32 /* in a larger one, all counts share one search */
};

static const struct choices *choices_for(const struct tuning_question *q, enum job_setting s)
{
    return &q->model->domain.choices[s];
}

/* How many values are open. The threshold follows the boundary. */
static size_t open_choices(const struct tuning_question *q, enum job_setting s)
{
    double api = q->job.setting[JOB_API];
    bool applies = s < JOB_CB_NODES || !is_known(api) ||
                   (s < JOB_ALIGN_THRESHOLD ? api != JOB_POSIX : api == JOB_HDF5);
    return applies && s != JOB_ALIGN_THRESHOLD && !is_known(q->job.setting[s])
               ? choices_for(q, s)->count
               : 0;
}

static void choose(struct io_job *job, const struct tuning_question *q, enum job_setting s,
                   size_t choice)
{
    if (choice >= open_choices(q, s))
        return;
    job->setting[s] = choices_for(q, s)->values[choice];
    if (s == JOB_ALIGN_BOUNDARY && !is_known(q->job.setting[JOB_ALIGN_THRESHOLD]))
        job->setting[JOB_ALIGN_THRESHOLD] = q->model->domain.thresholds[choice];
}

/* The alignment and the chunk size matter by how they divide, so they are tried in pairs. */
static scast_status improve(struct proposal *best, struct rollout *r, enum job_setting s,
                            scast_error *err)
{
    const struct tuning_question *q = r->question;
    size_t seconds = s == JOB_ALIGN_BOUNDARY ? size_max(open_choices(q, JOB_CHUNK_SIZE), 1) : 1;
    for (size_t i = 0; i < size_max(open_choices(q, s), 1) * seconds; i++) {
        struct proposal other = *best;
        choose(&other.job, q, s, i / seconds);
        if (s == JOB_ALIGN_BOUNDARY)
            choose(&other.job, q, JOB_CHUNK_SIZE, i % seconds);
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

static double count_at(const struct tuning_question *q, size_t i)
{
    return is_known(q->job.setting[JOB_STRIPE_COUNT]) ? q->job.setting[JOB_STRIPE_COUNT]
           : q->counts                                ? q->counts[i]
                                                      : choices_for(q, JOB_STRIPE_COUNT)->values[i];
}

static scast_status draw_at_random(struct tuning *t, struct rollout *r, scast_error *err)
{
    const struct tuning_question *q = &t->question;
    struct random random = random_stream(q->seed, 0);
    for (size_t draw = 0; draw < RANDOM_DRAWS; draw++) {
        struct proposal p = {q->job};
        for (enum job_setting s = JOB_STRIPE_SIZE; s < JOB_SETTINGS; s++)
            choose(&p.job, q, s, random_below(&random, open_choices(q, s)));
        p.job.setting[JOB_STRIPE_COUNT] = count_at(q, draw % t->count);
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

static void settle_choice(struct tuning *t)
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

static scast_status propose(struct tuning *t, struct rollout *r, struct arena *arena,
                            scast_error *err)
{
    const struct tuning_question *q = &t->question;
    TRY(rollout_start(r, arena, q, err));
    t->running = r->running;
    struct proposal start = {q->job};
    for (enum job_setting s = JOB_STRIPE_SIZE; s < JOB_SETTINGS; s++)
        choose(&start.job, q, s, open_choices(q, s) / 2);
    start.job.setting[JOB_STRIPE_COUNT] = count_at(q, t->count / 2);
    TRY(search(&start, r, err));
    for (size_t i = 0; i < t->count; i++) {
        struct proposal *p = &t->proposals[i];
        *p = start;
        p->job.setting[JOB_STRIPE_COUNT] = count_at(q, i);
        if (t->running <= SMALL_JOB_SET)
            TRY(search(p, r, err));
        TRY(rollout_run(p, r, true, err));
    }
    settle_choice(t);
    return draw_at_random(t, r, err);
}

static scast_status complete_question(struct tuning *t, scast_error *err)
{
    struct tuning_question *q = &t->question;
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
            q->job.setting[s] = choices_for(q, s)->usual;
    t->count = is_known(q->job.setting[JOB_STRIPE_COUNT]) ? 1
               : q->counts                                ? q->count_count
                                                          : choices_for(q, JOB_STRIPE_COUNT)->count;
    for (size_t i = 0; i < t->count; i++)
        if (count_at(q, i) < 1 || count_at(q, i) > (double)q->model->scale.targets)
            return FAIL(err, SCAST_EINPUT, "a count is from 1 to the model's %zu targets, not %.0f",
                        q->model->scale.targets, count_at(q, i));
    return SCAST_OK;
}

scast_status tune(struct tuning *out, struct arena *arena, const struct tuning_question *question,
                  scast_error *err)
{
    *out = (struct tuning){*question};
    TRY(complete_question(out, err));
    out->proposals = ARENA_NEW(arena, struct proposal, out->count);
    if (!out->proposals)
        return FAIL_MEMORY(err);
    struct rollout rollout;
    scast_status status = propose(out, &rollout, arena, err);
    job_set_free(&rollout.job_set);
    return status;
}

#include "forecast/contention.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUE_ITERATIONS = 12 };

struct target_queue {
    double loads[LOAD_KINDS];
    queue_lanes queue, next_queue;
};

/* A sigmoid that nears 1 once a job has moved as much as the median job. */
static double near_end(double mib, const struct job_set *job_set)
{
    return 1 / (1 + exp((0.85 - mib / job_set->scale.job_mib) * 10));
}

static void find_load(struct running_job *job, enum placement_model placement,
                      const struct job_set *job_set)
{
    double *out = job->expected[placement].own;
    const struct footprint *f = &job->footprint;
    const struct observation *observed = &job->observed;
    double step = job_set->scale.step;
    double idle = (double)job_set->step - observed->last_end / step;
    out[LOAD_JOBS] = job->rivalry;
    out[LOAD_BUSY] = job->rivalry * f->busy / f->targets;
    out[LOAD_STARTING] = job->rivalry * exp(-larger(job->age, 0) / 2);
    out[LOAD_READING] = job->io.setting[JOB_OPERATION] == OPERATION_READ ? job->rivalry : 0;
    out[LOAD_AMPLIFICATION] = job->rivalry * log(f->amplification);
    out[LOAD_DUE_TO_FINISH] = job->rivalry * near_end(job->expected[placement].work, job_set);
    out[LOAD_OBSERVED] = observed->recent[1] / (DECAY_STEPS[1] * step) /
                         job_set_target_mib_s(job_set) * f->amplification / f->targets;
    out[LOAD_STALLED] = observed->has_any ? 1 - exp(-larger(idle, 0)) : 0;
    out[LOAD_FINISHING] = observed->has_any ? near_end(observed->mib, job_set) : 0;
}

static double share_of_all(const struct running_job *job, const struct job_set *job_set)
{
    return smaller(job->footprint.targets / (double)job_set->scale.targets, 1);
}

static scast_status make_room(struct job_set *job_set, scast_error *err)
{
    struct contention_workspace *s = &job_set->contention;
    s->queue_count = s->target_count = 1;
    for (size_t i = 0; i < job_set->active; i++) {
        const struct io_job *io = &job_set_at(job_set, i)->io;
        s->queue_count += io->target_count;
        for (size_t t = 0; t < io->target_count; t++)
            s->target_count = size_max(s->target_count, io->targets[t] + 1);
    }
    if (!array_reserve(&s->targets, &s->target_capacity, s->target_count, sizeof *s->targets) ||
        !array_reserve(&s->queues, &s->queue_capacity, s->queue_count, sizeof *s->queues))
        return FAIL_MEMORY(err);
    memset(s->targets, 0, s->target_count * sizeof *s->targets);
    memset(s->spread, 0, sizeof s->spread);
    return SCAST_OK;
}

static void sum_loads(struct job_set *job_set)
{
    struct contention_workspace *s = &job_set->contention;
    for (size_t i = 0; i < job_set->active; i++) {
        struct running_job *job = job_set_at(job_set, i);
        for (enum placement_model placement = 0; placement < PLACEMENT_MODELS; placement++) {
            find_load(job, placement, job_set);
            const double *own = job->expected[placement].own;
            size_t placed = placement == PLACEMENT_ACTUAL ? job->io.target_count : 0;
            for (size_t p = 0; p < LOAD_KINDS && placed == 0; p++)
                s->spread[placement][p] += own[p] * share_of_all(job, job_set);
            for (size_t t = 0; t < placed; t++)
                for (size_t p = 0; p < LOAD_KINDS; p++)
                    s->targets[job->io.targets[t]].loads[p] += own[p];
        }
    }
}

static void expect_uniform(struct running_job *job, const struct job_set *job_set)
{
    struct expectation *e = &job->expected[PLACEMENT_UNIFORM];
    const double *all = job_set->contention.spread[PLACEMENT_UNIFORM];
    for (size_t p = 0; p < LOAD_KINDS; p++)
        e->others[p] = larger(all[p] - e->own[p] * share_of_all(job, job_set), 0);
    e->fewest = e->most = e->others[LOAD_JOBS];
    e->fair_share = job->footprint.targets / (1 + e->most);
    e->rates[0] = e->fair_share / job->footprint.amplification;
}

static void expect_actual(struct running_job *job, const struct contention_workspace *s)
{
    struct expectation *e = &job->expected[PLACEMENT_ACTUAL];
    memcpy(e->others, s->spread[PLACEMENT_ACTUAL], sizeof e->others);
    e->fair_share = e->most = 0;
    e->fewest = INFINITY;
    double each = 1 / (double)job->io.target_count;
    for (size_t t = 0; t < job->io.target_count; t++) {
        const double *all = s->targets[job->io.targets[t]].loads;
        for (size_t p = 0; p < LOAD_KINDS; p++)
            e->others[p] += larger(all[p] - e->own[p], 0) * each;
        double jobs =
            larger(all[LOAD_JOBS] - e->own[LOAD_JOBS], 0) + s->spread[PLACEMENT_ACTUAL][LOAD_JOBS];
        e->fair_share += 1 / (1 + jobs);
        e->fewest = smaller(e->fewest, jobs);
        e->most = larger(e->most, jobs);
    }
}

/* What the iterations need of a job. The jobs themselves are too large to stay in the cache. */
struct customer {
    queue_lanes depth; /* the requests that it keeps in flight, by which the queue models differ */
    queue_lanes kept;  /* the share of its own requests that one of them waits for */
    queue_lanes rate;
    const uint32_t *targets;
    size_t target_count;
    float rivalry;
};

/* One iteration for one job. At each target a request waits for the other jobs' requests, and for
 * all but one of its own job's. */
static void update_queues(struct customer *job, queue_lanes *restrict own,
                          struct target_queue *restrict targets, queue_lanes background)
{
    queue_lanes total = {0};
    for (size_t t = 0; t < job->target_count; t++) {
        queue_lanes others = targets[job->targets[t]].queue - own[t] * job->rivalry + background;
        own[t] = 1 + others + own[t] * job->kept;
        total += own[t];
    }
    job->rate = job->depth / total;
    for (size_t t = 0; t < job->target_count; t++) {
        own[t] *= job->rate;
        targets[job->targets[t]].next_queue += own[t] * job->rivalry;
    }
}

/* Schweitzer's approximate mean value analysis of a closed queueing network. A job's busiest target
 * slows it on its other targets too, which leaves more of those to the other jobs. */
static void solve_queues(struct job_set *job_set, struct customer *customers)
{
    struct contention_workspace *s = &job_set->contention;
    queue_lanes background = {0};
    for (size_t i = 0; i < job_set->active; i++) {
        const struct running_job *job = job_set_at(job_set, i);
        queue_lanes depth = {8, 2, 2 * (float)job->footprint.busy, 1};
        customers[i] = (struct customer){.targets = job->io.targets,
                                         .target_count = job->io.target_count,
                                         .rivalry = (float)job->rivalry,
                                         .depth = depth,
                                         .kept = 1 - 1 / depth};
        if (job->io.target_count == 0)
            background += depth * (float)(job->rivalry / (double)job_set->scale.targets);
    }
    memset(s->queues, 0, s->queue_count * sizeof *s->queues);
    for (size_t round = 0; round < QUEUE_ITERATIONS; round++) {
        for (struct target_queue *t = s->targets; t < s->targets + s->target_count; t++) {
            t->queue = t->next_queue;
            t->next_queue = (queue_lanes){0};
        }
        queue_lanes *own = s->queues;
        for (struct customer *job = customers; job < customers + job_set->active; job++) {
            if (job->target_count > 0)
                update_queues(job, own, s->targets, background);
            own += job->target_count;
        }
    }
    for (size_t i = 0; i < job_set->active; i++) {
        struct running_job *job = job_set_at(job_set, i);
        double scale = (double)job->io.target_count / job->footprint.amplification;
        for (size_t model = 0; model < QUEUE_MODELS && job->io.target_count > 0; model++)
            job->expected[PLACEMENT_ACTUAL].rates[model] = (double)customers[i].rate[model] * scale;
    }
}

scast_status contention_expect(struct job_set *job_set, scast_error *err)
{
    TRY(make_room(job_set, err));
    sum_loads(job_set);
    for (size_t i = 0; i < job_set->active; i++) {
        struct running_job *job = job_set_at(job_set, i);
        expect_uniform(job, job_set);
        if (job->io.target_count > 0)
            expect_actual(job, &job_set->contention);
        else
            job->expected[PLACEMENT_ACTUAL] = job->expected[PLACEMENT_UNIFORM];
    }
    struct customer *customers = calloc(job_set->active + 1, sizeof *customers);
    TRY_MEMORY(customers, err);
    solve_queues(job_set, customers);
    free(customers);
    return SCAST_OK;
}

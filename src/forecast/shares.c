/* How the jobs of one step would share the targets, by formulas. The cost is linear in the jobs'
 * stripe counts. */
#include <stdlib.h>
#include <string.h>

#include "forecast/job_set.h"

enum { QUEUE_ROUNDS = 12 };

struct target_load {
    double pressures[PRESSURES];
    double queue, next_queue;
};

struct shares_space {
    struct target_load *targets; /* by their numbers */
    size_t target_capacity;
    double *queues; /* for each job and each of its targets, its requests there */
    size_t queue_capacity;
    double (*exerted)[VIEWS][PRESSURES]; /* for each job */
    size_t exerted_capacity;
    double spread[VIEWS][PRESSURES]; /* on every target, by the jobs that a view does not place */
};

void shares_free(struct shares_space *space)
{
    if (space) {
        free(space->targets);
        free(space->queues);
        free(space->exerted);
    }
    free(space);
}

/* Near 1 once a job has moved what a usual one does. */
static double lateness(double mib, const struct job_set *job_set)
{
    return 1 / (1 + exp((0.85 - mib / job_set->scale.job_mib) * 10));
}

static void exert(double *out, const struct running_job *m, enum view view,
                  const struct job_set *job_set)
{
    const struct footprint *f = &m->footprint;
    const struct observation *seen = &m->seen;
    double step = job_set->scale.step;
    double idle = (double)job_set->step - seen->last_end / step;
    out[PRESSURE_JOBS] = m->presence;
    out[PRESSURE_BUSY] = m->presence * f->busy / f->targets;
    out[PRESSURE_YOUNG] = m->presence * exp(-larger(m->age, 0) / 2);
    out[PRESSURE_READING] = m->io.setting[JOB_OPERATION] == OPERATION_READ ? m->presence : 0;
    out[PRESSURE_GROWTH] = m->presence * log(f->growth);
    out[PRESSURE_WORN] = m->presence * lateness(m->expected[view].work, job_set);
    out[PRESSURE_SEEN] = seen->recent[1] / (SPAN_STEPS[1] * step) / job_set->scale.target_mib_s *
                         f->growth / f->targets;
    out[PRESSURE_STALLED] = seen->has_any ? 1 - exp(-larger(idle, 0)) : 0;
    out[PRESSURE_FINISHING] = seen->has_any ? lateness(seen->mib, job_set) : 0;
}

static double share_of_all(const struct running_job *m, const struct job_set *job_set)
{
    return smaller(m->footprint.targets / (double)job_set->scale.targets, 1);
}

static scast_status make_room(struct job_set *job_set, scast_error *err)
{
    size_t queues = 1;
    size_t targets = 1;
    for (size_t i = 0; i < job_set->present; i++) {
        const struct io_job *io = &job_set_at(job_set, i)->io;
        queues += io->target_count;
        for (size_t t = 0; t < io->target_count; t++)
            targets = size_max(targets, io->targets[t] + 1);
    }
    struct shares_space *s = job_set->space =
        job_set->space ? job_set->space : calloc(1, sizeof *s);
    if (!s || !array_reserve(&s->targets, &s->target_capacity, targets, sizeof *s->targets) ||
        !array_reserve(&s->queues, &s->queue_capacity, queues, sizeof *s->queues) ||
        !array_reserve(&s->exerted, &s->exerted_capacity, job_set->present + 1, sizeof *s->exerted))
        return FAIL_MEMORY(err);
    memset(s->targets, 0, targets * sizeof *s->targets);
    memset(s->spread, 0, sizeof s->spread);
    return SCAST_OK;
}

static void sum_pressures(struct job_set *job_set)
{
    struct shares_space *s = job_set->space;
    for (size_t i = 0; i < job_set->present; i++) {
        const struct running_job *m = job_set_at(job_set, i);
        for (enum view view = 0; view < VIEWS; view++) {
            double *own = s->exerted[i][view];
            exert(own, m, view, job_set);
            size_t placed = view == VIEW_PLACED ? m->io.target_count : 0;
            for (size_t p = 0; p < PRESSURES && placed == 0; p++)
                s->spread[view][p] += own[p] * share_of_all(m, job_set);
            for (size_t t = 0; t < placed; t++)
                for (size_t p = 0; p < PRESSURES; p++)
                    s->targets[m->io.targets[t]].pressures[p] += own[p];
        }
    }
}

static void expect_blind(struct running_job *m, const double *own, const struct job_set *job_set)
{
    struct expectation *e = &m->expected[VIEW_BLIND];
    for (size_t p = 0; p < PRESSURES; p++)
        e->others[p] =
            larger(job_set->space->spread[VIEW_BLIND][p] - own[p] * share_of_all(m, job_set), 0);
    e->fewest = e->most = e->others[PRESSURE_JOBS];
    e->fair_share = m->footprint.targets / (1 + e->most);
    e->rates[0] = e->fair_share / m->footprint.growth;
}

static void expect_placed(struct running_job *m, const double *own, const struct shares_space *s)
{
    struct expectation *e = &m->expected[VIEW_PLACED];
    memcpy(e->others, s->spread[VIEW_PLACED], sizeof e->others);
    e->fair_share = e->most = 0;
    e->fewest = INFINITY;
    double each = 1 / (double)m->io.target_count;
    for (size_t t = 0; t < m->io.target_count; t++) {
        const double *all = s->targets[m->io.targets[t]].pressures;
        for (size_t p = 0; p < PRESSURES; p++)
            e->others[p] += larger(all[p] - own[p], 0) * each;
        double jobs = larger(all[PRESSURE_JOBS] - own[PRESSURE_JOBS], 0) +
                      s->spread[VIEW_PLACED][PRESSURE_JOBS];
        e->fair_share += 1 / (1 + jobs);
        e->fewest = smaller(e->fewest, jobs);
        e->most = larger(e->most, jobs);
    }
}

/* The requests that a job keeps in flight, in each of the models. */
static double window_of(const struct running_job *m, size_t model)
{
    return model == 0 ? 8 : model == 1 ? 2 : 2 * m->footprint.busy;
}

/* One job's part of a round. A request waits for the others' that it finds at a target, and for
 * all but one of its own job's. */
static void queue_up(struct running_job *m, size_t model, double *own, struct shares_space *s,
                     double background)
{
    double window = window_of(m, model);
    double total = 0;
    for (size_t t = 0; t < m->io.target_count; t++) {
        double others = s->targets[m->io.targets[t]].queue - own[t] * m->presence + background;
        own[t] = 1 + others + own[t] * (1 - 1 / window);
        total += own[t];
    }
    double rate = window / total;
    for (size_t t = 0; t < m->io.target_count; t++) {
        own[t] *= rate;
        s->targets[m->io.targets[t]].next_queue += own[t] * m->presence;
    }
    m->expected[VIEW_PLACED].rates[model] = rate * (double)m->io.target_count / m->footprint.growth;
}

/* Schweitzer's approximation of a closed queueing network. It lets a job's busiest target hold up
 * its others, and leaves what they then have to spare to the rest. */
static void solve_queues(struct job_set *job_set, size_t model)
{
    struct shares_space *s = job_set->space;
    double background = 0;
    size_t queues = 0;
    size_t targets = 0;
    for (size_t i = 0; i < job_set->present; i++) {
        const struct running_job *m = job_set_at(job_set, i);
        if (m->io.target_count == 0)
            background += m->presence * window_of(m, model) / (double)job_set->scale.targets;
        for (size_t t = 0; t < m->io.target_count; t++) {
            targets = size_max(targets, m->io.targets[t] + 1);
            s->queues[queues++] = 0;
            s->targets[m->io.targets[t]].next_queue = 0;
        }
    }
    for (size_t round = 0; round < QUEUE_ROUNDS; round++) {
        for (struct target_load *t = s->targets; t < s->targets + targets; t++) {
            t->queue = t->next_queue;
            t->next_queue = 0;
        }
        double *own = s->queues;
        for (size_t i = 0; i < job_set->present; i++) {
            struct running_job *m = job_set_at(job_set, i);
            if (m->io.target_count > 0)
                queue_up(m, model, own, s, background);
            own += m->io.target_count;
        }
    }
}

scast_status shares_expect(struct job_set *job_set, scast_error *err)
{
    TRY(make_room(job_set, err));
    sum_pressures(job_set);
    for (size_t i = 0; i < job_set->present; i++) {
        struct running_job *m = job_set_at(job_set, i);
        expect_blind(m, job_set->space->exerted[i][VIEW_BLIND], job_set);
        if (m->io.target_count > 0)
            expect_placed(m, job_set->space->exerted[i][VIEW_PLACED], job_set->space);
        else
            m->expected[VIEW_PLACED] = m->expected[VIEW_BLIND];
    }
    for (size_t model = 0; model < QUEUE_MODELS; model++)
        solve_queues(job_set, model);
    return SCAST_OK;
}

/* How the jobs of one step would share the targets, by formulas. The cost is linear in the jobs'
 * stripe counts. */
#include <stdlib.h>
#include <string.h>

#include "forecast/crowd.h"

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
static double lateness(double mib, const struct crowd *crowd)
{
    return 1 / (1 + exp((0.85 - mib / crowd->scale.job_mib) * 10));
}

static void exert(double *out, const struct member *m, enum view view, const struct crowd *crowd)
{
    const struct footprint *f = &m->footprint;
    const struct observation *seen = &m->seen;
    double step = crowd->scale.step;
    double idle = (double)crowd->step - seen->last_end / step;
    out[PRESSURE_JOBS] = m->presence;
    out[PRESSURE_BUSY] = m->presence * f->busy / f->targets;
    out[PRESSURE_YOUNG] = m->presence * exp(-larger(m->age, 0) / 2);
    out[PRESSURE_READING] = m->io.setting[JOB_OPERATION] == OPERATION_READ ? m->presence : 0;
    out[PRESSURE_GROWTH] = m->presence * log(f->growth);
    out[PRESSURE_WORN] = m->presence * lateness(m->expected[view].work, crowd);
    out[PRESSURE_SEEN] = seen->recent[1] / (SPAN_STEPS[1] * step) / crowd->scale.target_mib_s *
                         f->growth / f->targets;
    out[PRESSURE_STALLED] = seen->has_any ? 1 - exp(-larger(idle, 0)) : 0;
    out[PRESSURE_FINISHING] = seen->has_any ? lateness(seen->mib, crowd) : 0;
}

static double share_of_all(const struct member *m, const struct crowd *crowd)
{
    return smaller(m->footprint.targets / (double)crowd->scale.targets, 1);
}

static scast_status make_room(struct crowd *crowd, scast_error *err)
{
    size_t queues = 1;
    size_t targets = 1;
    for (size_t i = 0; i < crowd->present; i++) {
        const struct io_job *io = &crowd_member(crowd, i)->io;
        queues += io->target_count;
        for (size_t t = 0; t < io->target_count; t++)
            targets = size_max(targets, io->targets[t] + 1);
    }
    struct shares_space *s = crowd->space = crowd->space ? crowd->space : calloc(1, sizeof *s);
    if (!s || !array_reserve(&s->targets, &s->target_capacity, targets, sizeof *s->targets) ||
        !array_reserve(&s->queues, &s->queue_capacity, queues, sizeof *s->queues) ||
        !array_reserve(&s->exerted, &s->exerted_capacity, crowd->present + 1, sizeof *s->exerted))
        return FAIL_MEMORY(err);
    memset(s->targets, 0, targets * sizeof *s->targets);
    memset(s->spread, 0, sizeof s->spread);
    return SCAST_OK;
}

static void sum_pressures(struct crowd *crowd)
{
    struct shares_space *s = crowd->space;
    for (size_t i = 0; i < crowd->present; i++) {
        const struct member *m = crowd_member(crowd, i);
        for (enum view view = 0; view < VIEWS; view++) {
            double *own = s->exerted[i][view];
            exert(own, m, view, crowd);
            size_t placed = view == VIEW_PLACED ? m->io.target_count : 0;
            for (size_t p = 0; p < PRESSURES && placed == 0; p++)
                s->spread[view][p] += own[p] * share_of_all(m, crowd);
            for (size_t t = 0; t < placed; t++)
                for (size_t p = 0; p < PRESSURES; p++)
                    s->targets[m->io.targets[t]].pressures[p] += own[p];
        }
    }
}

static void expect_blind(struct member *m, const double *own, const struct crowd *crowd)
{
    struct expectation *e = &m->expected[VIEW_BLIND];
    for (size_t p = 0; p < PRESSURES; p++)
        e->others[p] =
            larger(crowd->space->spread[VIEW_BLIND][p] - own[p] * share_of_all(m, crowd), 0);
    e->fewest = e->most = e->others[PRESSURE_JOBS];
    e->fair_share = m->footprint.targets / (1 + e->most);
    e->rates[0] = e->fair_share / m->footprint.growth;
}

static void expect_placed(struct member *m, const double *own, const struct shares_space *s)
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
static double window_of(const struct member *m, size_t model)
{
    return model == 0 ? 8 : model == 1 ? 2 : 2 * m->footprint.busy;
}

/* One job's part of a round. A request waits for the others' that it finds at a target, and for
 * all but one of its own job's. */
static void queue_up(struct member *m, size_t model, double *own, struct shares_space *s,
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
static void solve_queues(struct crowd *crowd, size_t model)
{
    struct shares_space *s = crowd->space;
    double background = 0;
    size_t queues = 0;
    size_t targets = 0;
    for (size_t i = 0; i < crowd->present; i++) {
        const struct member *m = crowd_member(crowd, i);
        if (m->io.target_count == 0)
            background += m->presence * window_of(m, model) / (double)crowd->scale.targets;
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
        for (size_t i = 0; i < crowd->present; i++) {
            struct member *m = crowd_member(crowd, i);
            if (m->io.target_count > 0)
                queue_up(m, model, own, s, background);
            own += m->io.target_count;
        }
    }
}

scast_status shares_expect(struct crowd *crowd, scast_error *err)
{
    TRY(make_room(crowd, err));
    sum_pressures(crowd);
    for (size_t i = 0; i < crowd->present; i++) {
        struct member *m = crowd_member(crowd, i);
        expect_blind(m, crowd->space->exerted[i][VIEW_BLIND], crowd);
        if (m->io.target_count > 0)
            expect_placed(m, crowd->space->exerted[i][VIEW_PLACED], crowd->space);
        else
            m->expected[VIEW_PLACED] = m->expected[VIEW_BLIND];
    }
    for (size_t model = 0; model < QUEUE_MODELS; model++)
        solve_queues(crowd, model);
    return SCAST_OK;
}

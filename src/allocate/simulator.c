#include "allocate/simulator.h"

#include <math.h>

#include "base/memory.h"

/* Times that change, and the earliest of them, as a tournament. */
struct agenda {
    size_t count;
    struct appointment {
        double time;
        size_t owner;
    } * tree; /* the winner is at 1, and the entries start at `count` */
};

/* Jobs share it equally, so one clock tells how much service each has had. */
struct busy_target {
    struct agenda ends; /* by that clock, for each of its jobs */
    size_t seats, active;
    size_t *jobs; /* in the seats */
    double served, updated;
};

struct job_state {
    size_t phases_done, targets_left;
    double phase_start;
    size_t *seats; /* its entry in each of its targets' agendas */
};

struct world {
    struct arena arena;
    struct simulated_job *jobs;
    struct job_state *states;
    struct busy_target *targets;
    size_t target_count;
    struct agenda events; /* of the targets, and then of the jobs that compute */
    double now, busy;
};

static void agenda_new(struct agenda *out, struct arena *arena, size_t count)
{
    *out = (struct agenda){count, ARENA_NEW(arena, struct appointment, 2 * count + 2)};
    for (size_t i = 0; out->tree && i < 2 * count + 2; i++)
        out->tree[i].time = INFINITY;
}

static void agenda_set(struct agenda *agenda, size_t entry, double time, size_t owner)
{
    struct appointment *tree = agenda->tree;
    size_t at = agenda->count + entry;
    tree[at] = (struct appointment){time, owner};
    for (at /= 2; at > 0; at /= 2)
        tree[at] = tree[2 * at + (tree[2 * at + 1].time < tree[2 * at].time)];
}

static bool build(struct world *w, size_t job_count)
{
    w->states = ARENA_NEW(&w->arena, struct job_state, job_count);
    w->targets = ARENA_NEW(&w->arena, struct busy_target, w->target_count);
    agenda_new(&w->events, &w->arena, w->target_count + job_count);
    for (size_t j = 0; j < job_count && !w->arena.failed; j++) {
        const struct simulated_job *job = &w->jobs[j];
        size_t *seats = w->states[j].seats = ARENA_NEW(&w->arena, size_t, job->count);
        for (size_t i = 0; seats && i < job->count; i++)
            seats[i] = w->targets[job->targets[i]].seats++;
    }
    for (size_t t = 0; t < w->target_count && !w->arena.failed; t++) {
        agenda_new(&w->targets[t].ends, &w->arena, w->targets[t].seats);
        w->targets[t].jobs = ARENA_NEW(&w->arena, size_t, w->targets[t].seats);
    }
    return !w->arena.failed;
}

/* A job comes to a target with that much work, or leaves it if the work is infinite. */
static void change_seat(struct world *w, size_t t, size_t seat, double work)
{
    struct busy_target *target = &w->targets[t];
    if (target->active > 0) {
        target->served += (w->now - target->updated) / (double)target->active;
        w->busy += w->now - target->updated;
    }
    target->updated = w->now;
    target->active = isinf(work) ? target->active - 1 : target->active + 1;
    agenda_set(&target->ends, seat, target->served + work, seat);
    double left = larger(target->ends.tree[1].time - target->served, 0);
    agenda_set(&w->events, t, target->active ? w->now + left * (double)target->active : HUGE_VAL,
               t);
}

static void set_alarm(struct world *w, size_t j, double time)
{
    agenda_set(&w->events, w->target_count + j, time, w->target_count + j);
}

static void begin_io(struct world *w, size_t j)
{
    const struct simulated_job *job = &w->jobs[j];
    set_alarm(w, j, INFINITY);
    w->states[j].phase_start = w->now;
    w->states[j].targets_left = job->count;
    for (size_t i = 0; i < job->count; i++) {
        w->targets[job->targets[i]].jobs[w->states[j].seats[i]] = j;
        change_seat(w, job->targets[i], w->states[j].seats[i], job->io);
    }
}

static void end_work(struct world *w, size_t t)
{
    size_t seat = w->targets[t].ends.tree[1].owner;
    size_t j = w->targets[t].jobs[seat];
    change_seat(w, t, seat, INFINITY);
    struct job_state *state = &w->states[j];
    if (--state->targets_left > 0)
        return;
    w->jobs[j].waited += w->now - state->phase_start;
    if (++state->phases_done < w->jobs[j].phases)
        set_alarm(w, j, w->now + w->jobs[j].compute);
}

scast_status simulate_jobs(struct simulated_totals *out, struct simulated_job *jobs, size_t count,
                           size_t targets, scast_error *err)
{
    struct world w = {.jobs = jobs, .target_count = targets};
    if (!build(&w, count)) {
        arena_free(&w.arena);
        return FAIL_MEMORY(err);
    }
    for (size_t j = 0; j < count; j++) {
        jobs[j].waited = 0;
        set_alarm(&w, j, jobs[j].compute);
    }
    for (const struct appointment *next = &w.events.tree[1]; isfinite(next->time);) {
        w.now = next->time;
        if (next->owner < targets)
            end_work(&w, next->owner);
        else
            begin_io(&w, next->owner - targets);
    }
    *out = (struct simulated_totals){w.now, w.busy / w.now / (double)targets};
    arena_free(&w.arena);
    return SCAST_OK;
}

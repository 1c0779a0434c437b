#include "allocate/simulator.h"

#include <math.h>

#include "base/memory.h"

/* That of a job that fills its write-back cache. It was fitted to pairs of jobs on the testbed. */
static const double MAX_BACKLOG = 20;

/* The mean length of an M/M/1 queue, with a bound. */
double backlog_of(double demand)
{
    return demand / (1 - demand + 1 / MAX_BACKLOG);
}

/* A priority queue with a fixed number of slots, as a tournament tree. */
struct event_queue {
    size_t count;
    struct queued_event {
        /* Times are never negative, so their bits are in the same order. Comparing those needs no
         * branch, which would be mispredicted half of the time. */
        union {
            double time;
            uint64_t bits;
        };
        size_t slot;
    } * tree; /* the earliest event is at 1, and the slots start at `count` */
};

/* A request waits for all that are ahead of it, so a job takes 1 + all backlogs over 1 + its own
 * times as long as alone. One virtual clock, `served`, thus tells how far each job has come. */
struct busy_target {
    struct event_queue ends; /* when each job's work ends, by the virtual clock */
    size_t slots, active;
    size_t *jobs;   /* the job in each slot */
    double backlog; /* of the active jobs together */
    double served, updated;
};

struct job_progress {
    size_t phases_done, targets_left;
    double phase_start;
    size_t *slots; /* its slot in each of its targets */
};

struct simulator {
    struct arena arena;
    struct simulated_job *jobs;
    struct job_progress *states;
    struct busy_target *targets;
    size_t target_count;
    struct event_queue ends, starts; /* of the next work on each target, and of each job's I/O */
    double now, busy;
};

static void queue_new(struct event_queue *out, struct arena *arena, size_t count)
{
    *out = (struct event_queue){count, ARENA_NEW(arena, struct queued_event, 2 * count + 2)};
    for (size_t i = 0; out->tree && i < 2 * count + 2; i++)
        out->tree[i].time = INFINITY;
}

static void queue_set(struct event_queue *queue, size_t slot, double time)
{
    struct queued_event *tree = queue->tree;
    size_t at = queue->count + slot;
    tree[at] = (struct queued_event){.time = time, .slot = slot};
    for (uint64_t bits = tree[at].bits; at > 1; at /= 2) {
        struct queued_event other = tree[at ^ 1];
        bool is_earlier = other.bits < bits + at % 2; /* the left one wins a tie */
        slot ^= (slot ^ other.slot) & -(size_t)is_earlier;
        bits = is_earlier ? other.bits : bits;
        tree[at / 2] = (struct queued_event){.bits = bits, .slot = slot};
    }
}

static bool build(struct simulator *w, size_t job_count)
{
    w->states = ARENA_NEW(&w->arena, struct job_progress, job_count);
    w->targets = ARENA_NEW(&w->arena, struct busy_target, w->target_count);
    queue_new(&w->ends, &w->arena, w->target_count);
    queue_new(&w->starts, &w->arena, job_count);
    for (size_t j = 0; j < job_count && !w->arena.failed; j++) {
        const struct simulated_job *job = &w->jobs[j];
        size_t *slots = w->states[j].slots = ARENA_NEW(&w->arena, size_t, job->count);
        for (size_t i = 0; slots && i < job->count; i++)
            slots[i] = w->targets[job->targets[i]].slots++;
    }
    for (size_t t = 0; t < w->target_count && !w->arena.failed; t++) {
        queue_new(&w->targets[t].ends, &w->arena, w->targets[t].slots);
        w->targets[t].jobs = ARENA_NEW(&w->arena, size_t, w->targets[t].slots);
    }
    return !w->arena.failed;
}

/* Starts that many seconds of work in a slot of target `t`. Infinite work empties the slot. */
static void set_work(struct simulator *w, size_t t, size_t slot, double work)
{
    struct busy_target *target = &w->targets[t];
    double served = (w->now - target->updated) / (1 + target->backlog);
    target->served = target->active > 0 ? target->served + served : 0;
    w->busy += served * target->backlog;
    target->updated = w->now;
    double own = w->jobs[target->jobs[slot]].backlog;
    target->active = isinf(work) ? target->active - 1 : target->active + 1;
    target->backlog = target->active > 0 ? target->backlog + (isinf(work) ? -own : own) : 0;
    queue_set(&target->ends, slot, target->served + work / (1 + own));
    double left = larger(target->ends.tree[1].time - target->served, 0);
    queue_set(&w->ends, t, w->now + left * (1 + target->backlog));
}

static void begin_io(struct simulator *w, size_t j)
{
    const struct simulated_job *job = &w->jobs[j];
    queue_set(&w->starts, j, INFINITY);
    w->states[j].phase_start = w->now;
    w->states[j].targets_left = job->count;
    for (size_t i = 0; i < job->count; i++) {
        w->targets[job->targets[i]].jobs[w->states[j].slots[i]] = j;
        set_work(w, job->targets[i], w->states[j].slots[i], job->io);
    }
}

static void end_work(struct simulator *w, size_t t)
{
    size_t slot = w->targets[t].ends.tree[1].slot;
    size_t j = w->targets[t].jobs[slot];
    set_work(w, t, slot, INFINITY);
    struct job_progress *state = &w->states[j];
    if (--state->targets_left > 0)
        return;
    w->jobs[j].waited += w->now - state->phase_start;
    if (++state->phases_done < w->jobs[j].phases)
        queue_set(&w->starts, j, w->now + w->jobs[j].compute);
}

scast_status simulate_jobs(struct simulated_totals *out, struct simulated_job *jobs, size_t count,
                           size_t targets, scast_error *err)
{
    struct simulator w = {.jobs = jobs, .target_count = targets};
    if (!build(&w, count)) {
        arena_free(&w.arena);
        return FAIL_MEMORY(err);
    }
    for (size_t j = 0; j < count; j++) {
        jobs[j].waited = 0;
        queue_set(&w.starts, j, jobs[j].compute);
    }
    const struct queued_event *end = &w.ends.tree[1];
    const struct queued_event *start = &w.starts.tree[1];
    while (isfinite(end->time) || isfinite(start->time)) {
        w.now = smaller(end->time, start->time);
        if (end->time <= start->time)
            end_work(&w, end->slot);
        else
            begin_io(&w, start->slot);
    }
    *out = (struct simulated_totals){w.now, w.busy / w.now / (double)targets};
    arena_free(&w.arena);
    return SCAST_OK;
}

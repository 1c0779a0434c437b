/* The two rules by which He et al. discard steps (section IV-B2). */
#include <stdlib.h>

#include "base/keyset.h"
#include "base/random.h"
#include "forecast/timeline.h"

struct event {
    double time;
    size_t job;
};

/* Changes at a step, which then add up to the state there. */
struct instant {
    uint64_t in_flight; /* the sum of the requests' marks, which stands for their set */
    int32_t disturbed;
    uint8_t use;
};

static int compare_events(const void *left, const void *right)
{
    double a = ((const struct event *)left)->time;
    double b = ((const struct event *)right)->time;
    return (a > b) - (a < b);
}

/* Whether another job starts or ends during the request. */
static bool is_disturbed(const struct request *r, const struct event *events, size_t count)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (events[middle].time <= r->start)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < count && events[low].job == r->job)
        low++;
    return low < count && events[low].time < r->end;
}

static struct instant *instant_from(struct instant *instants, struct job_span span, int64_t step)
{
    return &instants[(step < span.first ? span.first
                      : step > span.end ? span.end
                                        : step) -
                     span.first];
}

static void mark_requests(struct instant *instants, struct event *events, const struct timeline *t,
                          const struct trace_experiment *e)
{
    for (size_t i = 0, job = e->first_job; i < e->job_count; i++, job++) {
        events[2 * i] = (struct event){t->trace->jobs[job].start, job};
        events[2 * i + 1] = (struct event){t->trace->jobs[job].end, job};
    }
    qsort(events, 2 * e->job_count, sizeof *events, compare_events);
    struct job_span span = experiment_span(t, e);
    for (size_t i = 0; i < e->request_count; i++) {
        const struct request *r = &t->trace->requests[e->first_request + i];
        struct instant *first = instant_from(instants, span, step_from(r->start, t->step));
        struct instant *end = instant_from(instants, span, step_from(r->end, t->step));
        bool disturbed = is_disturbed(r, events, 2 * e->job_count);
        first->in_flight += mix_bits(i + 1);
        end->in_flight -= mix_bits(i + 1);
        first->disturbed += disturbed;
        end->disturbed -= disturbed;
    }
}

static scast_status clean(struct samples *s, const struct trace_experiment *e,
                          struct arena *scratch, struct keyset *seen, scast_error *err)
{
    const struct timeline *t = &s->timeline;
    struct job_span span = experiment_span(t, e);
    size_t steps = (size_t)(span.end - span.first);
    if (steps > MAX_JOB_STEPS)
        return FAIL(err, SCAST_ELIMIT, "experiment '%s' is past the limit of %d steps", e->name,
                    MAX_JOB_STEPS);
    struct instant *instants = ARENA_NEW(scratch, struct instant, steps + 1);
    struct event *events = ARENA_NEW(scratch, struct event, (2 * e->job_count));
    if (scratch->failed)
        return FAIL_MEMORY(err);
    mark_requests(instants, events, t, e);
    for (struct instant *now = instants; now < instants + steps; now++) {
        now[1].in_flight += now->in_flight;
        now[1].disturbed += now->disturbed;
        size_t known = seen->count;
        uint32_t number;
        if (!keyset_add(seen, &now->in_flight, &number))
            return FAIL_MEMORY(err);
        now->use = now->disturbed > 0 ? CELL_INACCURATE
                   : number < known   ? CELL_REDUNDANT
                                      : CELL_SAMPLE;
    }
    for (size_t job = e->first_job; job < e->first_job + e->job_count; job++)
        for (int64_t k = t->spans[job].first; k < t->spans[job].end; k++)
            if (s->use[cell_of(t, job, k)] == CELL_SAMPLE)
                s->use[cell_of(t, job, k)] = instants[k - span.first].use;
    return SCAST_OK;
}

scast_status samples_clean(struct samples *samples, const struct trace_experiment *experiment,
                           scast_error *err)
{
    struct arena scratch = {0};
    struct keyset seen = {.key_size = sizeof(uint64_t)};
    scast_status status = clean(samples, experiment, &scratch, &seen, err);
    keyset_free(&seen);
    arena_free(&scratch);
    return status;
}

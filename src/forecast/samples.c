#include "forecast/samples.h"

#include <stdlib.h>

#include "base/keyset.h"
#include "base/random.h"

enum { FEW_SAMPLES = 1000 };

static const double MAX_STEPS_IN_BIN = 1.5;

/* A request that covers whole steps adds its rate at the first and subtracts it after the last.
 * Counting the requests keeps an idle step at exactly 0, despite rounding in the sum. */
struct rate_change {
    double rate;
    int32_t requests;
};

struct sampler {
    struct samples *samples;
    const struct timeline *timeline;
    struct rate_change *changes; /* for each point */
};

static void add_to_step(struct sampler *s, size_t job, int64_t step, double mib_s)
{
    size_t point = timeline_point(s->timeline, job, step);
    if (point != SIZE_MAX)
        s->samples->mib_s[point] += (float)mib_s;
}

static void add_to_steps(struct sampler *s, size_t job, int64_t first, int64_t end, double mib_s)
{
    const struct job_span *span = &s->timeline->spans[job];
    first = first > span->first ? first : span->first;
    if (first >= end || first >= span->end || mib_s == 0)
        return;
    struct rate_change *change = &s->changes[timeline_point(s->timeline, job, first)];
    change->rate += mib_s;
    change->requests++;
    if (end < span->end) {
        change[end - first].rate -= mib_s;
        change[end - first].requests--;
    }
}

static void spread(struct sampler *s, const struct request *r)
{
    double step = s->timeline->step;
    double start = in_steps(r->start, step);
    double end = in_steps(r->end, step);
    double mib_s = (double)r->bytes / MIB / step; /* if it all fell into one step */
    int64_t first = (int64_t)floor(start);
    int64_t last = (int64_t)floor(end);
    if (s->samples->sampling == SAMPLING_PAPER) {
        add_to_steps(s, r->job, (int64_t)ceil(start), (int64_t)ceil(end), mib_s / (end - start));
    } else if (first == last) {
        add_to_step(s, r->job, first, mib_s);
    } else {
        mib_s /= end - start;
        add_to_step(s, r->job, first, mib_s * ((double)first + 1 - start));
        add_to_steps(s, r->job, first + 1, last, mib_s);
        add_to_step(s, r->job, last, mib_s * (end - (double)last));
    }
}

static void sum_up(struct sampler *s, size_t job)
{
    const struct job_span *span = &s->timeline->spans[job];
    bool is_paper = s->samples->sampling == SAMPLING_PAPER;
    bool has_ended = isfinite(s->timeline->trace->jobs[job].end);
    /* A job that still runs gives no samples, because its requests in flight are not traced yet. */
    int64_t end = !has_ended ? span->first : is_paper ? span->end : span->end_whole;
    struct rate_change sum = {0};
    for (int64_t k = span->first; k < span->end; k++) {
        size_t point = timeline_point(s->timeline, job, k);
        sum.requests += s->changes[point].requests;
        sum.rate = sum.requests > 0 ? larger(sum.rate + s->changes[point].rate, 0) : 0;
        s->samples->mib_s[point] += (float)sum.rate;
        s->samples->use[point] = k >= span->first_whole && k < end ? POINT_SAMPLE : POINT_PARTIAL;
    }
}

static void mark_coarse(struct samples *s, size_t job, double start, double end)
{
    const struct timeline *t = &s->timeline;
    const struct job_span *span = &t->spans[job];
    int64_t first = step_holding(larger(start, t->trace->jobs[job].start), t->step);
    for (int64_t k = first; k < span->end && (double)k < in_steps(end, t->step); k++)
        if (s->use[timeline_point(t, job, k)] == POINT_SAMPLE)
            s->use[timeline_point(t, job, k)] = POINT_COARSE;
}

/* The mean of a long bin says neither in which of its steps data moved, nor how fast. A single bin
 * is long where polls were missed. */
static void leave_out_coarse(struct samples *s)
{
    const struct trace *trace = s->timeline.trace;
    double longest = MAX_STEPS_IN_BIN * s->timeline.step;
    for (size_t job = 0; job < trace->job_count; job++)
        if (trace->jobs[job].resolution > longest)
            mark_coarse(s, job, trace->jobs[job].start, trace->jobs[job].end);
    for (const struct request *r = trace->requests; r && r < trace->requests + trace->request_count;
         r++) {
        double resolution = trace->jobs[r->job].resolution;
        if (resolution > 0 && resolution <= longest && r->end - r->start > longest)
            mark_coarse(s, r->job, r->start, r->end);
    }
}

static double coarsest_resolution(const struct trace *trace)
{
    double seconds = 0;
    for (size_t job = 0; job < trace->job_count; job++)
        seconds = larger(seconds, trace->jobs[job].resolution);
    return seconds;
}

struct job_event {
    double time;
    size_t job;
};

/* Holds the differences from the step before at first, and the state after a running sum. */
struct step_state {
    uint64_t in_flight; /* a hash of the set of requests in flight: the sum of their hashes */
    int32_t disturbed;
    uint8_t use;
};

static int compare_events(const void *left, const void *right)
{
    double a = ((const struct job_event *)left)->time;
    double b = ((const struct job_event *)right)->time;
    return (a > b) - (a < b);
}

/* Whether another job starts or ends during the request. */
static bool is_disturbed(const struct request *r, const struct job_event *events, size_t count)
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

static struct step_state *state_at(struct step_state *states, struct job_span span, int64_t step)
{
    step = step < span.first ? span.first : step;
    return &states[(step < span.end ? step : span.end) - span.first];
}

static void mark_requests(struct step_state *states, struct job_event *events,
                          const struct timeline *t, const struct trace_experiment *e)
{
    for (size_t i = 0, job = e->first_job; i < e->job_count; i++, job++) {
        events[2 * i] = (struct job_event){t->trace->jobs[job].start, job};
        events[2 * i + 1] = (struct job_event){t->trace->jobs[job].end, job};
    }
    qsort(events, 2 * e->job_count, sizeof *events, compare_events);
    struct job_span span = timeline_experiment_span(t, e);
    for (size_t i = 0; i < e->request_count; i++) {
        const struct request *r = &t->trace->requests[e->first_request + i];
        struct step_state *first = state_at(states, span, step_from(r->start, t->step));
        struct step_state *end = state_at(states, span, step_from(r->end, t->step));
        bool disturbed = is_disturbed(r, events, 2 * e->job_count);
        first->in_flight += mix_bits(i + 1);
        end->in_flight -= mix_bits(i + 1);
        first->disturbed += disturbed;
        end->disturbed -= disturbed;
    }
}

/* The two rules by which He et al. discard steps (section IV-B2). */
static scast_status clean(struct samples *s, const struct trace_experiment *e,
                          struct arena *scratch, struct keyset *hashes, scast_error *err)
{
    const struct timeline *t = &s->timeline;
    struct job_span span = timeline_experiment_span(t, e);
    size_t steps = (size_t)(span.end - span.first);
    if (steps > MAX_TIMELINE_POINTS)
        return FAIL(err, SCAST_ELIMIT, "experiment '%s' is past the limit of %d steps", e->name,
                    MAX_TIMELINE_POINTS);
    struct step_state *states = ARENA_NEW(scratch, struct step_state, steps + 1);
    struct job_event *events = ARENA_NEW(scratch, struct job_event, (2 * e->job_count));
    TRY_MEMORY(!scratch->failed, err);
    mark_requests(states, events, t, e);
    for (struct step_state *now = states; now < states + steps; now++) {
        now[1].in_flight += now->in_flight;
        now[1].disturbed += now->disturbed;
        size_t known = hashes->count;
        uint32_t number;
        TRY_MEMORY(keyset_add(hashes, &now->in_flight, &number), err);
        now->use = now->disturbed > 0 ? POINT_INACCURATE
                   : number < known   ? POINT_REDUNDANT
                                      : POINT_SAMPLE;
    }
    for (size_t job = e->first_job; job < e->first_job + e->job_count; job++)
        for (int64_t k = t->spans[job].first; k < t->spans[job].end; k++)
            if (s->use[timeline_point(t, job, k)] == POINT_SAMPLE)
                s->use[timeline_point(t, job, k)] = states[k - span.first].use;
    return SCAST_OK;
}

static scast_status check_any_scorable(const struct samples *s, scast_error *err)
{
    if (s->scorable > 0)
        return SCAST_OK;
    if (s->counts[POINT_COARSE] > 0)
        return FAIL(err, SCAST_EINPUT,
                    "the bytes are known only in bins of up to %g s, which say nothing of steps of "
                    "%g s; take a --step that is as long",
                    coarsest_resolution(s->timeline.trace), s->timeline.step);
    if (s->idle > 0)
        return FAIL(err, SCAST_EINPUT, "no request moved a byte in any step of its job");
    if (s->counts[POINT_INACCURATE] > 0)
        return FAIL(err, SCAST_EINPUT,
                    "the paper's cleaning leaves no sample, as jobs start or end during every "
                    "request; use --sampling steps");
    return FAIL(err, SCAST_EINPUT,
                "no job that has ended lasts a whole step of %g s; take a shorter --step",
                s->timeline.step);
}

scast_status samples_take(struct samples *out, struct arena *arena, const struct trace *trace,
                          double step, enum sampling sampling, scast_error *err)
{
    *out = (struct samples){.sampling = sampling};
    TRY(timeline_make(&out->timeline, arena, trace, step, NAN, err));
    out->mib_s = ARENA_NEW(arena, float, out->timeline.point_count);
    out->use = ARENA_NEW(arena, uint8_t, out->timeline.point_count);
    struct sampler s = {.samples = out, .timeline = &out->timeline};
    if (arena->failed || !(s.changes = calloc(out->timeline.point_count + 1, sizeof *s.changes)))
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < trace->request_count; i++)
        spread(&s, &trace->requests[i]);
    for (size_t job = 0; job < trace->job_count; job++)
        sum_up(&s, job);
    free(s.changes);
    leave_out_coarse(out);
    for (size_t e = 0; e < trace->experiment_count && sampling == SAMPLING_PAPER; e++) {
        struct arena scratch = {0};
        struct keyset hashes = {.key_size = sizeof(uint64_t)};
        scast_status status = clean(out, &trace->experiments[e], &scratch, &hashes, err);
        keyset_free(&hashes);
        arena_free(&scratch);
        TRY(status);
    }
    for (size_t point = 0; point < out->timeline.point_count; point++) {
        out->counts[out->use[point]]++;
        out->scorable += is_scorable(out, point);
    }
    out->idle = out->counts[POINT_SAMPLE] - out->scorable;
    return check_any_scorable(out, err);
}

size_t samples_scorable_in_job(const struct samples *samples, size_t job)
{
    const struct job_span *span = &samples->timeline.spans[job];
    size_t count = 0;
    for (size_t point = span->first_point; point < span->end_point; point++)
        count += is_scorable(samples, point);
    return count;
}

void samples_warn(const struct samples *samples, const struct notes *notes)
{
    if (samples->scorable < FEW_SAMPLES)
        note(notes, NOTE_WARNING, "%zu samples are few; forecasts and ranges from them are rough",
             samples->scorable);
    size_t running = 0;
    for (size_t j = 0; j < samples->timeline.trace->job_count; j++)
        running += isfinite(samples->timeline.trace->jobs[j].end) ? 0U : 1U;
    if (running > 0)
        note(notes, NOTE_NOTICE, "jobs without an end_s give no samples, and there are %zu",
             running);
    if (samples->counts[POINT_COARSE] > 0)
        note(notes, NOTE_WARNING,
             "%zu steps give no samples, as their bytes are known only in longer bins; the jobs' "
             "resolution_s is up to %g",
             samples->counts[POINT_COARSE], coarsest_resolution(samples->timeline.trace));
}

/* From requests to the bandwidth of each job in each step. */
#include "forecast/timeline.h"

/* A long request is added where it begins and taken off where it ends. The count keeps an idle
 * step at exactly 0, which sums alone would not. */
struct change {
    double rate;
    int32_t requests;
};

struct sampler {
    struct samples *samples;
    const struct timeline *timeline;
    struct change *changes; /* for each cell */
};

static void add_to_step(struct sampler *s, size_t job, int64_t step, double mib_s)
{
    size_t cell = cell_of(s->timeline, job, step);
    if (cell != SIZE_MAX)
        s->samples->mib_s[cell] += (float)mib_s;
}

static void add_to_steps(struct sampler *s, size_t job, int64_t first, int64_t end, double mib_s)
{
    const struct job_span *span = &s->timeline->spans[job];
    first = first > span->first ? first : span->first;
    if (first >= end || first >= span->end || mib_s == 0)
        return;
    struct change *change = &s->changes[cell_of(s->timeline, job, first)];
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
    /* Of a job that still runs, the requests in flight are missing, and with them its last steps.
     */
    int64_t end = !has_ended ? span->first : is_paper ? span->end : span->end_whole;
    struct change sum = {0};
    for (int64_t k = span->first; k < span->end; k++) {
        size_t cell = cell_of(s->timeline, job, k);
        sum.requests += s->changes[cell].requests;
        sum.rate = sum.requests > 0 ? larger(sum.rate + s->changes[cell].rate, 0) : 0;
        s->samples->mib_s[cell] += (float)sum.rate;
        s->samples->use[cell] = k >= span->first_whole && k < end ? CELL_SAMPLE : CELL_PARTIAL;
    }
}

static scast_status check_some(const struct samples *s, scast_error *err)
{
    if (s->counts[CELL_SAMPLE] > s->idle)
        return SCAST_OK;
    if (s->idle > 0)
        return FAIL(err, SCAST_EINPUT, "no request moved a byte in any step of its job");
    if (s->counts[CELL_INACCURATE] > 0)
        return FAIL(err, SCAST_EINPUT,
                    "the paper's cleaning leaves no sample, as jobs start or end during every "
                    "request; use --sampling steps");
    return FAIL(err, SCAST_EINPUT,
                "no job that has ended lasts a whole step of %g s; take a shorter --step",
                s->timeline.step);
}

static scast_status take(struct samples *out, struct arena *scratch, scast_error *err)
{
    const struct trace *trace = out->timeline.trace;
    struct sampler s = {out, &out->timeline,
                        ARENA_NEW(scratch, struct change, out->timeline.cell_count)};
    if (!s.changes)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < trace->request_count; i++)
        spread(&s, &trace->requests[i]);
    for (size_t job = 0; job < trace->job_count; job++)
        sum_up(&s, job);
    for (size_t e = 0; e < trace->experiment_count && out->sampling == SAMPLING_PAPER; e++)
        TRY(samples_clean(out, &trace->experiments[e], err));
    for (size_t cell = 0; cell < out->timeline.cell_count; cell++) {
        out->counts[out->use[cell]]++;
        out->idle += out->use[cell] == CELL_SAMPLE && !is_scorable(out, cell);
    }
    return check_some(out, err);
}

scast_status samples_take(struct samples *out, struct arena *arena, const struct trace *trace,
                          double step, enum sampling sampling, scast_error *err)
{
    *out = (struct samples){.sampling = sampling};
    TRY(timeline_make(&out->timeline, arena, trace, step, NAN, err));
    out->mib_s = ARENA_NEW(arena, float, out->timeline.cell_count);
    out->use = ARENA_NEW(arena, uint8_t, out->timeline.cell_count);
    if (arena->failed)
        return FAIL_MEMORY(err);
    struct arena scratch = {0};
    scast_status status = take(out, &scratch, err);
    arena_free(&scratch);
    return status;
}

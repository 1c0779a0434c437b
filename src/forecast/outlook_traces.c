/* An outlook from traces, as it would have been at one moment. */
#include "data/finished_run.h"
#include "forecast/outlook.h"

static bool take_targets(struct outlook *out, struct arena *arena, const struct trace_moment *m)
{
    bool *is_named = ARENA_NEW(arena, bool, MAX_COUNT + 1);
    out->targets = ARENA_NEW(arena, uint32_t, MAX_COUNT + 1);
    if (!is_named || !out->targets)
        return false;
    size_t least = size_max(m->targets, 1);
    for (size_t j = 0; j <= m->trace->job_count; j++) {
        bool is_write = j == m->trace->job_count;
        if (!is_write && m->trace->jobs[j].start > m->time)
            continue;
        const struct io_job *io = is_write ? m->write : &m->trace->jobs[j].io;
        least = size_max(least, (size_t)fmax(io->setting[JOB_STRIPE_COUNT], 0));
        for (size_t t = 0; t < io->target_count; t++)
            is_named[io->targets[t]] = true;
    }
    for (int takes_named = 1; takes_named >= 0; takes_named--)
        for (uint32_t t = 0; t <= MAX_COUNT; t++)
            if (is_named[t] == takes_named && (takes_named || out->target_count < least))
                out->targets[out->target_count++] = t;
    outlook_order_targets(out);
    return true;
}

static bool add_job(struct outlook *out, struct arena *arena, const struct traced_job *job)
{
    struct outlook_series *series = &out->series[out->series_count++];
    size_t length = (size_t)smaller(floor((out->time - job->start) / out->step), OUTLOOK_PAST);
    *series = (struct outlook_series){.job = job->name,
                                      .user = NO_USER,
                                      .weights = ARENA_NEW(arena, float, out->target_count),
                                      .count = (uint32_t)fmax(job->io.setting[JOB_STRIPE_COUNT], 0),
                                      .length = size_max(length, 1),
                                      .past = ARENA_NEW(arena, float, size_max(length, 1))};
    for (size_t t = 0; series->weights && t < job->io.target_count; t++)
        series->weights[outlook_place(out, job->io.targets[t])] = 1;
    out->length = size_max(out->length, series->length);
    return series->weights && series->past;
}

/* Spreads its bytes evenly over its duration. */
static void add_request(struct outlook_series *series, const struct outlook *o,
                        const struct request *request)
{
    double length = (double)series->length;
    double from = length - (o->time - request->start) / o->step;
    double to = length - (o->time - request->end) / o->step;
    from = smaller(from, to - 1e-6);
    double mib_s = request->bytes / MIB / o->step / (to - from);
    for (size_t k = (size_t)larger(from, 0); (double)k < to; k++)
        series->past[k] += (float)(mib_s * (smaller(to, (double)k + 1) - larger(from, (double)k)));
}

static double busiest_step(const struct outlook *o, double *sums)
{
    double most = 0;
    for (size_t back = 1; back <= o->length; back++) {
        for (size_t t = 0; t < o->target_count; t++)
            sums[t] = 0;
        for (const struct outlook_series *s = o->series; s < o->series + o->series_count; s++) {
            double count = s->count ? s->count : (double)o->target_count;
            double mib_s = back <= s->length ? s->past[s->length - back] / count : 0;
            most = larger(most, mib_s);
            for (size_t t = 0; mib_s > 0 && t < o->target_count; t++)
                most = larger(most, sums[t] += mib_s * s->weights[t]);
        }
    }
    return most;
}

scast_status outlook_of_trace(struct outlook *out, struct arena *arena,
                              const struct trace_moment *m, scast_error *err)
{
    const struct trace *trace = m->trace;
    if (trace->experiment_count > 1)
        return FAIL(err, SCAST_EINPUT,
                    "the jobs are of %zu experiments; give only those that run side by side",
                    trace->experiment_count);
    *out = (struct outlook){.time = m->time,
                            .step = m->step,
                            .series = ARENA_NEW(arena, struct outlook_series, trace->job_count)};
    size_t *numbers = ARENA_NEW(arena, size_t, trace->job_count); /* of the series, plus one */
    TRY_MEMORY(out->series && numbers && take_targets(out, arena, m), err);
    for (size_t j = 0; j < trace->job_count; j++)
        if (trace->jobs[j].start <= m->time && trace->jobs[j].end > m->time) {
            TRY_MEMORY(add_job(out, arena, &trace->jobs[j]), err);
            numbers[j] = out->series_count;
        }
    for (const struct request *r = trace->requests; r < trace->requests + trace->request_count; r++)
        if (r->end <= m->time && numbers[r->job])
            add_request(&out->series[numbers[r->job] - 1], out, r);
    double *sums = ARENA_NEW(arena, double, out->target_count);
    TRY_MEMORY(sums, err);
    out->target_mib_s = busiest_step(out, sums);
    return SCAST_OK;
}

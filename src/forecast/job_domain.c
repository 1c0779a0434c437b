#include "forecast/job_domain.h"

#include "base/stats.h"

struct domain_scan {
    const struct samples *samples;
    uint32_t *jobs; /* those with a scorable sample */
    size_t count;
    double *values;
};

static const struct io_job *io_of(const struct domain_scan *s, size_t i)
{
    return &s->samples->timeline.trace->jobs[s->jobs[i]].io;
}

static double median_of(double *values, size_t count)
{
    sort_doubles(values, count);
    return count > 0 ? values[count / 2] : NAN;
}

static struct setting_values choices_of(const struct domain_scan *s, enum job_setting setting)
{
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        if (is_known(io_of(s, i)->setting[setting]))
            s->values[count++] = io_of(s, i)->setting[setting];
    struct setting_values choices = {.median = median_of(s->values, count)};
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || s->values[i] != s->values[distinct - 1])
            s->values[distinct++] = s->values[i];
    choices.count = size_min(distinct, MAX_CHOICES);
    for (size_t i = 0; i < choices.count; i++)
        choices.values[i] = s->values[i * (distinct - 1) / size_max(choices.count - 1, 1)];
    return choices;
}

static void scan_settings(struct job_domain *out, const struct domain_scan *s)
{
    for (enum job_setting setting = 0; setting < JOB_SETTINGS; setting++)
        out->choices[setting] = choices_of(s, setting);
    const struct setting_values *boundaries = &out->choices[JOB_ALIGN_BOUNDARY];
    for (size_t c = 0; c < boundaries->count; c++)
        for (size_t i = 0; i < s->count; i++)
            if (io_of(s, i)->setting[JOB_ALIGN_BOUNDARY] == boundaries->values[c])
                out->thresholds[c] = io_of(s, i)->setting[JOB_ALIGN_THRESHOLD];
}

static void scan_targets(struct job_domain *out, const struct domain_scan *s, bool *is_named)
{
    size_t named = 0;
    for (size_t i = 0; i < s->count; i++) {
        const struct io_job *io = io_of(s, i);
        for (size_t t = 0; t < io->target_count; t++) {
            named += !is_named[io->targets[t]];
            is_named[io->targets[t]] = true;
        }
        out->lacks_counts |= !is_known(io->setting[JOB_STRIPE_COUNT]);
        out->targets = size_max(out->targets, (size_t)fmax(io->setting[JOB_STRIPE_COUNT], 1));
    }
    out->has_targets = named > 0;
    for (uint32_t id = 0; id <= MAX_COUNT && out->named_count < size_min(named, MAX_JOB_TARGETS);
         id++)
        if (is_named[id])
            out->named[out->named_count++] = id;
    out->targets = size_min(size_max(out->targets, named), MAX_COUNT);
}

static void scan_lengths(struct job_domain *out, const struct domain_scan *s, double *steps)
{
    const struct timeline *t = &s->samples->timeline;
    for (size_t i = 0; i < s->count; i++) {
        const struct job_span *span = &t->spans[s->jobs[i]];
        steps[i] = (double)(span->end - span->first);
        s->values[i] = 0;
        for (size_t point = span->first_point; point < span->end_point; point++) {
            if (s->samples->use[point] != POINT_WITHHELD)
                s->values[i] += (double)s->samples->mib_s[point] * t->step;
            if (is_scorable(s->samples, point))
                out->max_running = size_max(out->max_running, t->running[point]);
        }
    }
    out->job_mib = median_of(s->values, s->count);
    out->job_steps = median_of(steps, s->count);
}

scast_status job_domain_of(struct job_domain *out, struct arena *scratch,
                           const struct samples *samples, scast_error *err)
{
    *out = (struct job_domain){0};
    const struct trace *trace = samples->timeline.trace;
    struct domain_scan s = {.samples = samples,
                            .jobs = ARENA_NEW(scratch, uint32_t, trace->job_count),
                            .values = ARENA_NEW(scratch, double, trace->job_count)};
    double *steps = ARENA_NEW(scratch, double, trace->job_count);
    bool *is_named = ARENA_NEW(scratch, bool, MAX_COUNT + 1);
    TRY_MEMORY(!scratch->failed, err);
    for (size_t job = 0; job < trace->job_count; job++) {
        size_t count = samples_scorable_in_job(samples, job);
        if (count == 0)
            continue;
        out->experiments += s.count == 0 || s.jobs[s.count - 1] < job - trace->jobs[job].slot;
        out->samples += count;
        s.jobs[s.count++] = (uint32_t)job;
    }
    out->jobs = s.count;
    if (s.count == 0)
        return FAIL(err, SCAST_EINPUT, "no sample is left to train on");
    scan_settings(out, &s);
    scan_targets(out, &s, is_named);
    scan_lengths(out, &s, steps);
    return SCAST_OK;
}

struct phrase job_domain_outside(const struct job_domain *domain, const struct io_job *job,
                                 size_t running)
{
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++) {
        const struct setting_values *c = &domain->choices[s];
        double value = job->setting[s];
        if (s == JOB_STRIPE_COUNT && !is_known(value) && !domain->lacks_counts)
            return phrase_of("stripe_count is not known, as it always was in training");
        if (c->count == 0 || !is_known(value))
            continue;
        bool is_seen = s != JOB_API && value >= c->values[0] && value <= c->values[c->count - 1];
        for (size_t i = 0; i < c->count; i++)
            is_seen |= value == c->values[i];
        if (is_seen)
            continue;
        struct phrase seen = job_setting_shown(s, c->values[0]);
        if (c->count > 1)
            text_append(seen.text, sizeof seen.text, " %s %s", s == JOB_API ? "and" : "to",
                        job_setting_shown(s, c->values[c->count - 1]).text);
        return phrase_of("%s is %.40s, and training had %s%.100s", job_setting_name(s),
                         job_setting_shown(s, value).text, c->count > 1 ? "" : "only ", seen.text);
    }
    if (running <= domain->max_running)
        return (struct phrase){""};
    return phrase_of("%zu jobs run at once, and training had up to %zu", running,
                     domain->max_running);
}

void job_domain_codec(struct codec *codec, struct job_domain *domain)
{
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++) {
        struct setting_values *c = &domain->choices[s];
        codec_size(codec, &c->count, MAX_CHOICES);
        codec_double_or_nan(codec, &c->median);
        double least = s == JOB_OPERATION || s == JOB_API ? 0 : 1;
        double most = s == JOB_STRIPE_COUNT ? MAX_COUNT : 1e15;
        for (size_t i = 0; i < c->count; i++) {
            codec_double(codec, &c->values[i]);
            codec_require(codec, c->values[i] >= least && c->values[i] <= most);
        }
        codec_require(codec, c->count > 0 ? c->median >= least && c->median <= most
                                          : !is_known(c->median));
    }
    for (size_t i = 0; i < domain->choices[JOB_ALIGN_BOUNDARY].count; i++)
        codec_double_or_nan(codec, &domain->thresholds[i]);
    size_t *counts[] = {&domain->max_running, &domain->experiments, &domain->jobs,
                        &domain->samples};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        codec_size(codec, counts[i], MAX_TIMELINE_POINTS);
    codec_size(codec, &domain->targets, MAX_COUNT);
    codec_bool(codec, &domain->has_targets);
    codec_size(codec, &domain->named_count, MAX_JOB_TARGETS);
    for (size_t i = 0; i < domain->named_count; i++) {
        codec_u32(codec, &domain->named[i]);
        codec_require(codec, domain->named[i] <= MAX_COUNT);
    }
    codec_double(codec, &domain->job_mib);
    codec_double(codec, &domain->job_steps);
    if (codec->version >= 2)
        codec_bool(codec, &domain->lacks_counts);
    codec_require(codec, domain->job_mib > 0 && domain->job_steps >= 1 && domain->targets > 0);
}

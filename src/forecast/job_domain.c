#include "forecast/job_domain.h"

#include "base/stats.h"

struct survey_space {
    const struct samples *samples;
    uint32_t *jobs; /* those that count */
    size_t count;
    double *values;
};

size_t scorable_of_job(const struct samples *samples, size_t job)
{
    const struct job_span *span = &samples->timeline.spans[job];
    size_t count = 0;
    for (int64_t k = span->first; k < span->end; k++)
        count += is_scorable(samples, cell_of(&samples->timeline, job, k));
    return count;
}

static const struct io_job *io_of(const struct survey_space *s, size_t i)
{
    return &s->samples->timeline.trace->jobs[s->jobs[i]].io;
}

static double median_of(double *values, size_t count)
{
    sort_doubles(values, count);
    return count > 0 ? values[count / 2] : NAN;
}

static struct choices choices_of(const struct survey_space *s, enum job_setting setting)
{
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        if (is_known(io_of(s, i)->setting[setting]))
            s->values[count++] = io_of(s, i)->setting[setting];
    struct choices choices = {.usual = median_of(s->values, count)};
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || s->values[i] != s->values[distinct - 1])
            s->values[distinct++] = s->values[i];
    choices.count = size_min(distinct, MAX_CHOICES);
    for (size_t i = 0; i < choices.count; i++)
        choices.values[i] = s->values[i * (distinct - 1) / size_max(choices.count - 1, 1)];
    return choices;
}

static void survey_settings(struct job_domain *out, const struct survey_space *s)
{
    for (enum job_setting setting = 0; setting < JOB_SETTINGS; setting++)
        out->choices[setting] = choices_of(s, setting);
    const struct choices *boundaries = &out->choices[JOB_ALIGN_BOUNDARY];
    for (size_t c = 0; c < boundaries->count; c++)
        for (size_t i = 0; i < s->count; i++)
            if (io_of(s, i)->setting[JOB_ALIGN_BOUNDARY] == boundaries->values[c])
                out->thresholds[c] = io_of(s, i)->setting[JOB_ALIGN_THRESHOLD];
}

static void survey_targets(struct job_domain *out, const struct survey_space *s, bool *is_named)
{
    size_t named = 0;
    for (size_t i = 0; i < s->count; i++) {
        const struct io_job *io = io_of(s, i);
        for (size_t t = 0; t < io->target_count; t++) {
            named += !is_named[io->targets[t]];
            is_named[io->targets[t]] = true;
        }
        out->targets = size_max(out->targets, (size_t)io->setting[JOB_STRIPE_COUNT]);
    }
    out->has_targets = named > 0;
    for (uint32_t id = 0; id <= MAX_COUNT && out->named_count < size_min(named, MAX_JOB_TARGETS);
         id++)
        if (is_named[id])
            out->named[out->named_count++] = id;
    out->targets = size_min(size_max(out->targets, named), MAX_COUNT);
}

static void survey_lengths(struct job_domain *out, const struct survey_space *s, double *steps)
{
    const struct timeline *t = &s->samples->timeline;
    for (size_t i = 0; i < s->count; i++) {
        const struct job_span *span = &t->spans[s->jobs[i]];
        steps[i] = (double)(span->end - span->first);
        s->values[i] = 0;
        for (size_t cell = span->cell; cell < span->cell + (size_t)steps[i]; cell++) {
            if (s->samples->use[cell] != CELL_WITHHELD)
                s->values[i] += (double)s->samples->mib_s[cell] * t->step;
            if (is_scorable(s->samples, cell))
                out->most_running = size_max(out->most_running, t->running[cell]);
        }
    }
    out->job_mib = median_of(s->values, s->count);
    out->job_steps = median_of(steps, s->count);
}

static scast_status survey(struct job_domain *out, struct arena *scratch,
                           const struct samples *samples, scast_error *err)
{
    const struct trace *trace = samples->timeline.trace;
    struct survey_space s = {samples, ARENA_NEW(scratch, uint32_t, trace->job_count), 0,
                             ARENA_NEW(scratch, double, trace->job_count)};
    double *steps = ARENA_NEW(scratch, double, trace->job_count);
    bool *is_named = ARENA_NEW(scratch, bool, MAX_COUNT + 1);
    if (scratch->failed)
        return FAIL_MEMORY(err);
    for (size_t job = 0; job < trace->job_count; job++) {
        size_t count = scorable_of_job(samples, job);
        if (count == 0)
            continue;
        out->experiments += s.count == 0 || s.jobs[s.count - 1] < job - trace->jobs[job].slot;
        out->samples += count;
        s.jobs[s.count++] = (uint32_t)job;
    }
    out->jobs = s.count;
    if (s.count == 0)
        return FAIL(err, SCAST_EINPUT, "no sample is left to train on");
    survey_settings(out, &s);
    survey_targets(out, &s, is_named);
    survey_lengths(out, &s, steps);
    return SCAST_OK;
}

scast_status job_domain_of(struct job_domain *out, const struct samples *samples, scast_error *err)
{
    *out = (struct job_domain){0};
    struct arena scratch = {0};
    scast_status status = survey(out, &scratch, samples, err);
    arena_free(&scratch);
    return status;
}

/* The first setting that lies outside, or JOB_SETTINGS. */
static enum job_setting job_domain_stranger(const struct job_domain *domain,
                                            const struct io_job *job)
{
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++) {
        const struct choices *c = &domain->choices[s];
        double value = job->setting[s];
        bool is_seen = c->count > 0 && s != JOB_API && value >= c->values[0] &&
                       value <= c->values[c->count - 1];
        for (size_t i = 0; i < c->count; i++)
            is_seen |= value == c->values[i];
        if (!is_seen && c->count > 0 && is_known(value))
            return s;
    }
    return JOB_SETTINGS;
}

bool job_domain_covers(const struct job_domain *domain, const struct io_job *job, size_t running)
{
    return running <= domain->most_running && job_domain_stranger(domain, job) == JOB_SETTINGS;
}

struct phrase job_domain_outside(const struct job_domain *domain, const struct io_job *job,
                                 size_t running)
{
    enum job_setting s = job_domain_stranger(domain, job);
    if (s == JOB_SETTINGS)
        return running > domain->most_running
                   ? phrase_of("%zu jobs run at once, and training had up to %zu", running,
                               domain->most_running)
                   : (struct phrase){""};
    const struct choices *c = &domain->choices[s];
    struct phrase seen = job_setting_shown(s, c->values[0]);
    if (c->count > 1)
        text_append(seen.text, sizeof seen.text, " %s %s", s == JOB_API ? "and" : "to",
                    job_setting_shown(s, c->values[c->count - 1]).text);
    return phrase_of("%s is %.40s, and training had %s%.100s", job_setting_name(s),
                     job_setting_shown(s, job->setting[s]).text, c->count > 1 ? "" : "only ",
                     seen.text);
}

void job_domain_codec(struct codec *codec, struct job_domain *r)
{
    for (enum job_setting s = 0; s < JOB_SETTINGS; s++) {
        struct choices *c = &r->choices[s];
        codec_size(codec, &c->count, MAX_CHOICES);
        codec_double_or_nan(codec, &c->usual);
        double least = s == JOB_OPERATION || s == JOB_API ? 0 : 1;
        double most = s == JOB_STRIPE_COUNT ? MAX_COUNT : 1e15;
        for (size_t i = 0; i < c->count; i++) {
            codec_double(codec, &c->values[i]);
            codec_require(codec, c->values[i] >= least && c->values[i] <= most);
        }
        codec_require(codec, c->count > 0 ? c->usual >= least && c->usual <= most
                                          : !is_known(c->usual) && s != JOB_STRIPE_COUNT);
    }
    for (size_t i = 0; i < r->choices[JOB_ALIGN_BOUNDARY].count; i++)
        codec_double_or_nan(codec, &r->thresholds[i]);
    size_t *counts[] = {&r->most_running, &r->experiments, &r->jobs, &r->samples};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        codec_size(codec, counts[i], MAX_JOB_STEPS);
    codec_size(codec, &r->targets, MAX_COUNT);
    codec_bool(codec, &r->has_targets);
    codec_size(codec, &r->named_count, MAX_JOB_TARGETS);
    for (size_t i = 0; i < r->named_count; i++) {
        codec_u32(codec, &r->named[i]);
        codec_require(codec, r->named[i] <= MAX_COUNT);
    }
    codec_double(codec, &r->job_mib);
    codec_double(codec, &r->job_steps);
    codec_require(codec, r->job_mib > 0 && r->job_steps >= 1 && r->targets > 0);
}

#include "audit/entry.h"

#include <string.h>

#include "advise/log_commands.h"

/* How good an example a job is, from the weakest up. Shards store these numbers. */
enum fix_priority { EXPLAINS, FLAGS_TOO_NARROW, SAVES_TIME };

static double milliseconds(double seconds)
{
    return seconds > 0 && seconds < 1e15 ? round(1000 * seconds) : 0;
}

static void set_time(double pair[2], double seconds, const struct job_profile *profile)
{
    pair[0] = milliseconds(seconds * profile->log->procs);
    pair[1] = milliseconds(seconds * profile->nodes);
}

static void set_saving(double sums[SAVING_SUMS], double seconds, double low, double high,
                       const struct job_profile *profile)
{
    set_time(sums, seconds, profile);
    set_time(sums + SAVING_LOW, low, profile);
    set_time(sums + SAVING_HIGH, high, profile);
}

/* The savings of a job's causes overlap, and the log does not show how far. All remedies together
 * save at least what the surest one does, and at most their sum. The estimate between the two lets
 * each remedy take its share of the time that the others leave. */
static void add_joint_saving(struct application *entry, const struct job_profile *profile,
                             const struct diagnosis *diagnosis)
{
    double io = profile->io_seconds;
    double low = 0;
    double high = 0;
    double saved = 0;
    for (const struct cause *c = diagnosis->causes; c < diagnosis->causes + diagnosis->count; c++) {
        low = larger(low, c->low);
        high = smaller(high + c->high, io);
        saved += cause_seconds(c) * (1 - saved / io);
    }
    set_saving(&entry->sums[SUM_SAVING], saved, low, high, profile);
}

static bool saves_time(const struct group_advice *a)
{
    return a->verdict <= VERDICT_TRY && a->saved > 0 &&
           (a->advised.count >= a->current.count || a->saved_low > 0);
}

/* The rule predicts no seconds, so this is all that it can show. */
static bool is_too_narrow(const struct group_advice *a)
{
    return (has_finding(&a->findings, FINDING_ONE_STRIPE) && a->verdict != VERDICT_NOT_STRIPING) ||
           (a->has_advised && a->current_from && a->advised.count > a->current.count);
}

static void add_layout_saving(struct application *entry, const struct job_profile *profile,
                              const struct log_advice *advice)
{
    double saved = 0;
    double low = 0;
    double high = 0;
    double unsure = 0;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        if (!saves_time(a))
            continue;
        saved += a->saved;
        low += a->verdict == VERDICT_CHANGE ? a->saved_low : 0;
        high += a->saved_high;
        unsure += a->verdict == VERDICT_TRY ? a->saved : 0;
    }
    set_time(&entry->sums[SUM_RECOVER], fmin(saved, profile->io_seconds), profile);
    set_time(&entry->sums[SUM_RECOVER_LOW], fmin(low, profile->io_seconds), profile);
    set_time(&entry->sums[SUM_RECOVER_HIGH], fmin(high, profile->io_seconds), profile);
    set_time(&entry->sums[SUM_UNSURE], fmin(unsure, profile->io_seconds), profile);
}

/* Spare targets are the job's largest stripe count less the largest that it needs. Returns the
 * group with that count, or NULL if none are spare. */
static const struct group_advice *choose_release(double *weight, const struct job_profile *profile,
                                                 const struct log_advice *advice)
{
    const struct group_advice *widest = NULL;
    double needed = 0;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        bool can_spare = a->has_advised && a->advised.count < a->current.count &&
                         !(a->saved_low > 0) && !has_finding(&a->findings, FINDING_SAME_FILES);
        if (can_spare && (!widest || a->current.count > widest->current.count))
            widest = a;
        needed = fmax(needed, a->has_advised ? a->advised.count : a->current.count);
    }
    if (!widest || widest->current.count <= needed)
        return NULL;
    *weight = milliseconds((widest->current.count - needed) * profile->log->run_seconds);
    return widest;
}

/* The verdict, the first cause that supports it, and any warnings. */
static json_t *json_advice_text(const struct group_advice *a)
{
    char text[1024] = "";
    text_append(text, sizeof text, "%s", verdict_shown(a).text);
    enum finding cause = 0;
    while (cause <= FINDING_SMALL_FILES && !has_finding(&a->findings, cause))
        cause++;
    if (cause <= FINDING_SMALL_FILES &&
        (a->verdict == VERDICT_NOT_STRIPING || a->verdict == VERDICT_FEWER))
        text_append(text, sizeof text, " %s", a->findings.of[cause].text);
    static const enum finding warnings[] = {FINDING_ONE_STRIPE, FINDING_NOT_ALLOWED,
                                            FINDING_ROMIO_WRITERS, FINDING_SHARED_DIRECTORY,
                                            FINDING_PROGRESSIVE};
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (has_finding(&a->findings, warnings[i]) && (i < 2 || a->has_advised))
            text_append(text, sizeof text, " %s", a->findings.of[warnings[i]].text);
    if (a->verdict == VERDICT_TRY && a->answer.outlier_count > 0)
        text_append(text, sizeof text, "%s",
                    advisor_is_rule(a->advisor) ? " This goes by rule."
                                                : " The job is outside what was measured.");
    return json_text(text);
}

static json_t *json_fix(const struct group_advice *a)
{
    struct arena arena = {0};
    struct layout_commands commands = sole_commands(&arena, a);
    json_t *fix = json_pack("{s:s, s:o, s:o, s:o}", "verdict", verdict_key(a->verdict), "advice",
                            json_advice_text(a), "command", json_text(commands.apply), "undo",
                            json_text(commands.undo));
    return json_unless_failed(fix, &arena);
}

static const struct group_advice *choose_fix(struct example *fix, const struct job_profile *profile,
                                             const struct log_advice *advice)
{
    const struct group_advice *best = NULL;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        double priority = saves_time(a)      ? SAVES_TIME
                          : is_too_narrow(a) ? FLAGS_TOO_NARROW
                                             : EXPLAINS;
        double weight =
            milliseconds((saves_time(a) ? a->saved : a->group->seconds) * profile->log->procs);
        if (!has_finding(&a->findings, FINDING_SAME_FILES) &&
            (!best || priority > fix->priority ||
             (priority == fix->priority && weight > fix->weight))) {
            best = a;
            fix->priority = priority;
            fix->weight = weight;
        }
    }
    return best;
}

static bool set_job(struct example *example, const struct audited_job *job)
{
    example->joined = job->logs.count > 1 ? job->logs : (struct job_logs){0};
    example->log = strdup(job->logs.marks->path);
    return example->log != NULL;
}

static scast_status add_causes(struct application *entry, const struct audited_job *job,
                               scast_error *err)
{
    const struct diagnosis *diagnosis = &job->advice->diagnosis;
    for (const struct cause *c = diagnosis->causes; c < diagnosis->causes + diagnosis->count; c++) {
        struct cause_total *total = application_cause(entry, c->code);
        TRY_MEMORY(total && set_job(&total->example, job), err);
        total->jobs = 1;
        total->predicted_jobs = c->is_predicted;
        set_saving(total->saving, cause_seconds(c), c->low, c->high, job->profile);
        total->example.weight = total->saving[0];
    }
    return SCAST_OK;
}

scast_status audit_entry_make(struct application *out, const struct audited_job *job,
                              scast_error *err)
{
    const struct job_profile *profile = job->profile;
    const struct log_advice *advice = job->advice;
    text_copy(out->key.program.text, sizeof out->key.program.text, profile->program.text);
    out->key.user = profile->log->user;
    out->sums[SUM_JOBS] = 1;
    out->sums[SUM_JOBS_WITHOUT_NODES] = !is_known(profile->nodes);
    out->sums[SUM_PARTIAL_JOBS] = has_finding(&advice->diagnosis.findings, FINDING_PARTIAL);
    out->sums[SUM_JOBS_WITHOUT_MODEL] =
        advice->count > 0 && has_finding(&advice->groups->findings, FINDING_NO_MODEL);
    for (size_t i = 0; i < advice->count; i++)
        if (has_finding(&advice->groups[i].findings, FINDING_ONE_STRIPE))
            out->sums[SUM_ONE_STRIPE_JOBS] = 1;
    out->sums[SUM_BYTES] = profile->bytes;
    out->sums[SUM_IO] = milliseconds(profile->io_seconds);
    set_time(&out->sums[SUM_IN_IO], profile->io_seconds, profile);
    add_layout_saving(out, profile, advice);
    add_joint_saving(out, profile, &advice->diagnosis);

    struct example *examples = out->examples;
    if (choose_fix(&examples[EXAMPLE_FIX], profile, advice))
        TRY_MEMORY(set_job(&examples[EXAMPLE_FIX], job), err);
    if (choose_release(&out->sums[SUM_SPARE_TARGETS], profile, advice))
        TRY_MEMORY(set_job(&examples[EXAMPLE_RELEASE], job), err);
    examples[EXAMPLE_RELEASE].weight = out->sums[SUM_SPARE_TARGETS];
    examples[EXAMPLE_WORST].priority = out->sums[SUM_SAVING];
    examples[EXAMPLE_WORST].weight = out->sums[SUM_IN_IO];
    TRY_MEMORY(set_job(&examples[EXAMPLE_WORST], job), err);
    return add_causes(out, job, err);
}

static bool is_of(const struct example *example, const struct audited_job *job)
{
    return example->log && !example->details && strcmp(example->log, job->logs.marks->path) == 0;
}

/* Takes over the reference. False if memory ran out. */
static bool set_details(struct example *example, json_t *details, const struct audited_job *job)
{
    example->details = json_with(details, "log_count", json_exact((double)job->logs.count));
    return example->details != NULL;
}

scast_status audit_entry_describe(struct application *row, const struct audited_job *job,
                                  json_t *facts, scast_error *err)
{
    TRY_MEMORY(facts, err);
    const json_t *causes = json_object_get(facts, "causes");
    const struct group_advice *groups[EXAMPLE_WORST] = {
        [EXAMPLE_FIX] = choose_fix(&(struct example){0}, job->profile, job->advice),
        [EXAMPLE_RELEASE] = choose_release(&(double){0}, job->profile, job->advice)};
    bool has_room = true;
    for (size_t kind = 0; kind < EXAMPLE_WORST; kind++)
        if (groups[kind] && is_of(&row->examples[kind], job))
            has_room &= set_details(&row->examples[kind], json_fix(groups[kind]), job);
    if (is_of(&row->examples[EXAMPLE_WORST], job))
        has_room &= set_details(&row->examples[EXAMPLE_WORST], json_incref(facts), job);
    const struct diagnosis *diagnosis = &job->advice->diagnosis;
    for (size_t k = 0; k < row->cause_count; k++)
        for (size_t i = 0; i < diagnosis->count; i++) {
            struct cause_total *total = &row->causes[k];
            if (total->code == diagnosis->causes[i].code && is_of(&total->example, job))
                has_room &=
                    set_details(&total->example, json_deep_copy(json_array_get(causes, i)), job);
        }
    json_decref(facts);
    TRY_MEMORY(has_room, err);
    return SCAST_OK;
}

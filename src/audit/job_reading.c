#include "audit/job_reading.h"

#include <string.h>

#include "audit/copies.h"
#include "audit/entry.h"
#include "base/parallel.h"

/* Larger DXT traces are not read: they add little, and could take minutes each. */
static const struct log_options LOG_OPTIONS = {.trace_budget = 256 << 10};

static struct user_name user_in_log_names(struct job_logs logs, const struct darshan_log *log)
{
    struct user_name name = {""};
    for (size_t i = 0; i < logs.count && !*name.text; i++)
        name = user_in_log_name(logs.marks[i].path, log->command, logs.marks[i].job);
    return name;
}

static scast_status sum_job(struct job_result *out, struct job_profile *profile,
                            struct job_logs logs, const struct advisors *advisors, scast_error *err)
{
    struct log_advice advice;
    TRY(advise_log(&advice, &profile->arena, profile, advisors, true, err));
    out->digest = log_digest(profile->log);
    out->entry.user_name = user_in_log_names(logs, profile->log);
    TRY(audit_entry_make(&out->entry, &(struct audited_job){logs, profile, &advice}, err));
    return sightings_of_job(&out->sightings, profile, err);
}

scast_status job_result_read(struct job_result *out, struct job_logs logs,
                             const struct audit_options *options, scast_error *err)
{
    struct job_profile profile;
    scast_error why;
    /* Running out of memory skips the job too, because one huge log can cause it. */
    out->is_read = profile_load_job(&profile, logs, &options->hints, LOG_OPTIONS, &why) == SCAST_OK;
    if (!out->is_read)
        out->cause = shown(why.text);
    scast_status status =
        out->is_read ? sum_job(out, &profile, logs, options->advisors, err) : SCAST_OK;
    profile_free(&profile);
    return status;
}

void job_result_free(struct job_result *result)
{
    application_free(&result->entry);
    arena_free(&result->sightings.arena);
    memset(result, 0, sizeof *result);
}

scast_status audit_check_log(const char *path, scast_error *err)
{
    struct darshan_log *log;
    scast_status status = darshan_load(&log, path, LOG_OPTIONS, err);
    darshan_free(log);
    return status;
}

struct description {
    struct audit_totals *totals;
    const struct audit_options *options;
};

static scast_status describe_job(struct application *row, struct job_profile *profile,
                                 struct job_logs logs, const struct audit_options *options,
                                 scast_error *err)
{
    struct log_advice advice;
    TRY(advise_log(&advice, &profile->arena, profile, options->advisors, true, err));
    return audit_entry_describe(row, &(struct audited_job){logs, profile, &advice},
                                options->json_facts(profile, &advice), err);
}

/* A log that has gone meanwhile leaves its example without details. */
static scast_status describe_row(void *context, size_t index, size_t worker, scast_error *err)
{
    (void)worker;
    const struct description *d = context;
    struct application *row = &d->totals->applications[index];
    for (size_t i = 0; i < example_count(row); i++) {
        const struct example *example = example_at(row, i);
        if (!example->log || example->details)
            continue;
        struct log_mark lone = {.path = example->log};
        struct job_logs logs =
            example->joined.count ? example->joined : (struct job_logs){&lone, 1};
        struct job_profile profile;
        scast_status status =
            profile_load_job(&profile, logs, &d->options->hints, LOG_OPTIONS, err);
        if (status == SCAST_OK)
            status = describe_job(row, &profile, logs, d->options, err);
        else if (status != SCAST_ENOMEM)
            status = SCAST_OK;
        else
            status = FAIL_MEMORY(err); /* the reader's message could name a log */
        profile_free(&profile);
        TRY(status);
    }
    return SCAST_OK;
}

scast_status describe_examples(struct audit_totals *totals, const struct audit_options *options,
                               scast_error *err)
{
    TRY(parallel_for(totals->count, options->threads, describe_row,
                     &(struct description){totals, options}, err));
    size_t lost = 0;
    for (size_t row = 0; row < totals->count; row++)
        for (size_t i = 0; i < example_count(&totals->applications[row]); i++) {
            struct example *example = example_at(&totals->applications[row], i);
            example->joined = (struct job_logs){0};
            lost += example->log && !example->details;
            if (example->log)
                text_make_printable(example->log);
        }
    if (lost > 0)
        note(options->notes, NOTE_WARNING,
             "logs changed or went away during the audit, so %zu example%s no advice", lost,
             lost == 1 ? " has" : "s have");
    return SCAST_OK;
}

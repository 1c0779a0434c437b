/* The commands that change a directory's layout: apply, undo. */
#include "advise/prescription.h"
#include "cli/commands.h"
#include "report/layout_report.h"

scast_status find_saved_layouts(char folder[PATH_MAX], scast_error *err)
{
    const char *places[][2] = {{variable("STRIPECAST_STATE"), ""},
                               {variable("XDG_STATE_HOME"), "/stripecast"},
                               {variable("HOME"), "/.local/state/stripecast"}};
    folder[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(places) && !*folder; i++)
        if (places[i][0])
            text_append(folder, PATH_MAX, "%s%s", places[i][0], places[i][1]);
    return *folder
               ? SCAST_OK
               : FAIL(err, SCAST_EINPUT,
                      "there is no $HOME to save layouts in; name a folder in $STRIPECAST_STATE");
}

static scast_status open_place(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct fs_choice choice;
    char saved_in[PATH_MAX];
    TRY(load_site(&choice, job, a->files[0], err));
    TRY(find_saved_layouts(saved_in, err));
    return place_open(&job->place, a->files[0], choice, saved_in, a->dry_run, err);
}

scast_status describe_job(struct prescription *out, struct job *job, const char *log,
                          scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct schema *schema = ARENA_NEW(&job->arena, struct schema, 1);
    if (!schema)
        return FAIL_MEMORY(err);
    schema_init(schema);
    TRY(schema_add_log_apis(schema, err));
    *out = (struct prescription){{0}, pattern_unknown(), NULL, schema};
    if (log) {
        struct log_advice advice;
        TRY(advise_named_log(&advice, job, log, &(struct advisors){0}, err));
        TRY(describe_main_output(out, &advice, schema, job->place.directory, err));
    }
    struct question question = {.pattern = out->pattern};
    TRY(apply_question_flags(&question, schema, a, err));
    if (a->nodes)
        question.pattern.value[FEATURE_NODES] = (double)a->nodes;
    if (a->ppn && !log)
        TRY(pattern_apply_ppn(&question.pattern, (double)a->ppn, err));
    out->pattern = question.pattern;
    return pattern_check(&out->pattern, err);
}

/* Flags may still describe the job, for the policy and the hints. */
static scast_status take_count(struct prescription *out, struct job *job, scast_error *err)
{
    TRY(describe_job(out, job, NULL, err));
    out->striping = (struct striping){(uint32_t)job->arguments.count, job->arguments.stripe_size};
    return check_policy(out->striping.count, &out->pattern, &job->site, &job->notes, err);
}

scast_status check_measured_here(struct job *job, const struct platform *platform, scast_error *err)
{
    const struct place *place = &job->place;
    struct platform *here = ARENA_NEW(&job->arena, struct platform, 1);
    if (!here)
        return FAIL_MEMORY(err);
    platform_of_place(here, &place->fs, place->now.pool, &job->site, job->arguments.filesystem,
                      false);
    return check_model_fits(platform, here, &place->fs, &job->site, job->arguments.force,
                            &job->notes, err);
}

scast_status prescribe_for_place(struct prescription *out, struct job *job, const char *log,
                                 scast_error *err)
{
    struct arguments *a = &job->arguments;
    TRY(load_model_of_site(job, err));
    TRY(check_measured_here(job, &job->model->platform, err));
    if (!log) {
        struct question question;
        TRY(question_of_flags(&question, job, err));
        question.has_current = false;
        return prescribe(out, &job->arena, job->model, question, &job->site, a->force, &job->notes,
                         err);
    }
    struct log_advice advice;
    struct advisors advisors;
    a->directory = job->place.directory;
    TRY(load_advisors(&advisors, job, true, err));
    TRY(advise_named_log(&advice, job, log, &advisors, err));
    return prescribe_for_log(out, &job->arena, &advice, a->directory, a->force, &job->notes, err);
}

struct hints hints_in_place(const struct job *job, const struct prescription *wanted)
{
    const struct found_layout *now = &job->place.now;
    struct striping striping = wanted->striping;
    if (!striping.stripe_size)
        striping.stripe_size = now->striping.stripe_size;
    return hints_for(striping, now->pool, wanted->pattern.value[FEATURE_NODES],
                     wanted->pattern.value[FEATURE_PROCS]);
}

scast_status make_hints(struct hint_files *out, struct job *job, const struct hints *hints,
                        scast_error *err)
{
    const char *site_file = *job->site.romio_hints    ? job->site.romio_hints
                            : variable("ROMIO_HINTS") ? variable("ROMIO_HINTS")
                                                      : "/etc/romio-hints";
    return hint_files_make(out, &job->arena, hints, job->place.directory, site_file, err);
}

scast_status run_apply(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count < 1 || a->file_count > 2)
        return FAIL(err, SCAST_EINVAL, "name one directory, and one Darshan log at most");
    if (a->count && (a->file_count > 1 || a->model || a->count_count))
        return FAIL(err, SCAST_EINVAL, "--count needs no model, log or --counts");
    if (!a->count && a->file_count == 1 && !a->feature_count && !a->nodes)
        return FAIL(err, SCAST_EINVAL,
                    "describe the job with a Darshan log or with flags, or give --count");
    TRY(open_place(job, err));
    TRY(check_replaceable(&job->place, a->force, err));
    struct prescription wanted;
    struct hint_files hints = {0};
    struct layout_change outcome;
    TRY(a->count ? take_count(&wanted, job, err)
                 : prescribe_for_place(&wanted, job, a->file_count > 1 ? a->files[1] : NULL, err));
    struct hints values = hints_in_place(job, &wanted);
    if (!a->no_hints)
        TRY(make_hints(&hints, job, &values, err));
    TRY(apply_layout(&outcome, &job->place, wanted.striping, &hints, a->force, &job->notes, err));
    report_change(&job->buffer, a->format,
                  &(struct change_report){&job->place, &outcome, &wanted, job->model});
    return SCAST_OK;
}

scast_status run_undo(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count != 1)
        return FAIL(err, SCAST_EINVAL, "name one directory");
    struct layout_change outcome;
    TRY(open_place(job, err));
    TRY(undo_layout(&outcome, &job->place, a->force, &job->notes, err));
    report_change(&job->buffer, a->format, &(struct change_report){&job->place, &outcome});
    return SCAST_OK;
}

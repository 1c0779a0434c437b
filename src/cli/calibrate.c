/* The commands that run the probe on a live file system: calibrate, doctor. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "advise/prescription.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"
#include "cli/commands.h"
#include "report/campaign_report.h"
#include "report/layout_report.h"

enum { CHECK_SECONDS = 300, MAX_FORMER_TABLE_BYTES = 1 << 30 };

static scast_status run_within_budget(struct campaign *c, scast_error *err)
{
    give_up_after(c->options.budget.seconds - c->journal.seconds);
    return campaign_run(c, err);
}

/* After the report, since what was measured is good in any case. */
static scast_status fail_if_cut_short(struct job *job, scast_error *err)
{
    const struct campaign *c = &job->campaign;
    const struct journal *journal = &c->journal;
    const struct trial *last = journal->count > 0 ? &journal->trials[journal->count - 1] : NULL;
    bool is_empty = c->planner.results.run_count == 0;
    TRY(print_buffer(&job->buffer, err));
    if (strcmp(c->stopped_by, "signal") == 0)
        return FAIL(err, SCAST_EIO, "interrupted%s",
                    journal->path ? "; the same command resumes" : "");
    if (last && last->end != TRIAL_OK && (is_empty || strcmp(c->stopped_by, "failures") == 0))
        return FAIL(err, SCAST_EIO, "%s. The last: %s",
                    is_empty ? "every run failed"
                             : phrase_of("%d runs in a row failed", FAILURES_IN_A_ROW).text,
                    last->cause);
    return is_empty ? FAIL(err, SCAST_EINPUT, "nothing was measured before %s", stop_shown(c).text)
                    : SCAST_OK;
}

static scast_status show_trial(void *job, const struct campaign *campaign, scast_error *err)
{
    (void)err;
    print_trial(job, campaign);
    return SCAST_OK;
}

static scast_status check_model(struct campaign_setup *p, struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct campaign *c = &job->campaign;
    if (a->output || a->space || a->count_count || a->stripe_size)
        return FAIL(err, SCAST_EINVAL,
                    "--check repeats runs of the model's own, so it takes no -o, --space, --counts "
                    "or --stripe-size");
    TRY(load_model_of_site(job, err));
    const struct platform *measured = &job->model->platform;
    TRY(prepare_campaign(p, job, a->placed || strstr(measured->origin[ORIGIN_MECHANISM], "placed"),
                         err));
    TRY(check_model_fits(&job->model->platform, &p->platform, c->fs, &job->site, a->force,
                         &job->notes, err));
    TRY(staleness_space(&p->space, &job->arena, job->model, &p->resources, measured, err));
    c->options.budget.seconds = a->budget > 0 ? a->budget : CHECK_SECONDS;
    c->options.after_trial = show_trial;
    TRY(campaign_start(c, &p->space, NULL, a->dry_run, p->started, err));
    if (a->dry_run) {
        report_outline(&job->buffer, a->format, c, NULL);
        return SCAST_OK;
    }
    TRY(run_within_budget(c, err));
    TRY(fail_if_cut_short(job, err));
    struct staleness staleness;
    staleness_judge(&staleness, &c->planner);
    report_staleness(&job->buffer, a->format, &staleness, c);
    TRY(print_buffer(&job->buffer, err));
    return staleness.verdict == MODEL_STALE ? FAIL(err, SCAST_EINPUT, "the model is stale")
                                            : SCAST_OK;
}

/* The table follows from the journal. One that holds anything else is never replaced. */
static scast_status save_table(const struct job *job, bool checks, scast_error *err)
{
    const char *path = job->arguments.output;
    struct buffer table = {0};
    struct content old = {0};
    write_campaign_table(&table, &job->campaign.journal);
    scast_status status = table.failed ? FAIL_MEMORY(err) : SCAST_OK;
    if (status == SCAST_OK && checks && access(path, F_OK) == 0) {
        status = file_read(&old, path, MAX_FORMER_TABLE_BYTES, NULL, err);
        if (status == SCAST_OK &&
            (old.size > table.size || memcmp(old.bytes, table.text, old.size) != 0))
            status = FAIL(err, SCAST_EINPUT,
                          "it was changed after the campaign wrote it; move it away, and it is "
                          "written again from the journal");
        if (status != SCAST_OK)
            error_prefix(err, "%s: ", shown(path).text);
    }
    if (status == SCAST_OK && job->campaign.journal.count > 0)
        status = file_replace(path, table.text, table.size, err);
    free(old.bytes);
    buffer_free(&table);
    return status;
}

static scast_status keep_trial(void *job, const struct campaign *campaign, scast_error *err)
{
    print_trial(job, campaign);
    return save_table(job, false, err);
}

static scast_status measure(struct campaign_setup *p, struct job *job, scast_error *err)
{
    struct arguments *a = &job->arguments;
    struct campaign *c = &job->campaign;
    if (a->model)
        return FAIL(err, SCAST_EINVAL, "-m needs --check");
    a->output = a->output ? a->output : "calibration.csv";
    struct words journal = {&job->arena};
    words_add(&journal, "%s.journal", a->output);
    if (job->arena.failed)
        return FAIL_MEMORY(err);
    if (access(a->output, F_OK) == 0 && access(journal.list[0], F_OK) != 0)
        return FAIL(err, SCAST_EINPUT,
                    "%s exists, and has no journal to resume from; choose another table with -o",
                    shown(a->output).text);
    TRY(file_check_replaceable(a->output, err));
    TRY(prepare_campaign(p, job, a->placed, err));
    TRY(space_load(&p->space, &job->arena, a->space, &p->resources, &p->platform, &job->notes,
                   err));
    c->options.after_trial = keep_trial;
    TRY(campaign_start(c, &p->space, journal.list[0], a->dry_run, p->started, err));
    if (a->dry_run) {
        report_outline(&job->buffer, a->format, c,
                       space_text(&job->arena, a->space, &p->resources));
        return SCAST_OK;
    }
    if (c->resumed > 0)
        note(&job->notes, NOTE_NOTICE, "resuming after %zu run%s and %s", c->resumed,
             plural(c->resumed), duration_shown(c->journal.seconds).text);
    TRY(save_table(job, true, err));
    TRY(run_within_budget(c, err));
    struct scan scan;
    struct reference_drift drift;
    TRY(scan_read(&scan, &job->arena, c, err));
    TRY(drift_read(&drift, &job->arena, c, err));
    if (c->planner.results.run_count > 0)
        report_campaign(&job->buffer, a->format,
                        &(struct campaign_report){c, &scan, &drift, a->output});
    return fail_if_cut_short(job, err);
}

scast_status run_calibrate(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (!a->max_runs && !(a->budget > 0) && !a->max_bytes && !a->full && !a->check)
        return FAIL(err, SCAST_EINVAL,
                    "give a limit, such as --budget 4h, --max-runs or --max-bytes; or --full");
    if (a->replay)
        return run_replay(job, err);
    if (a->table.rule_count > 0)
        return FAIL(err, SCAST_EINVAL, "the flags for reading tables need --replay FILE");
    struct campaign_setup *p;
    TRY(open_live_directory(&p, job, err));
    return a->check ? check_model(p, job, err) : measure(p, job, err);
}

scast_status run_doctor(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    const struct schema *schema;
    struct campaign_setup *p;
    TRY(open_live_directory(&p, job, err));
    TRY(make_log_schema(&schema, job, err));
    struct doctor_result diagnosis = {&job->targets};
    struct scratch_dir scratch_dir = {&job->place.fs, NULL, schema, &job->notes};
    const volatile sig_atomic_t *stop = catch_signals();
    doctor_examine(&diagnosis, &scratch_dir, job->place.directory, a->launcher, a->probe,
                   size_max(nodes_at_hand(a), 1), stop);
    report_diagnosis(&job->buffer, a->format, &diagnosis, &job->place);
    TRY(print_buffer(&job->buffer, err));
    char failed[256] = "";
    for (size_t i = 0; i < diagnosis.count; i++)
        if (diagnosis.checks[i].state == CHECK_FAILED)
            text_list(failed, sizeof failed, diagnosis.checks[i].name);
    if (*stop)
        return FAIL(err, SCAST_EIO, "interrupted");
    return *failed ? FAIL(err, SCAST_EIO, "not everything works: %s", failed) : SCAST_OK;
}

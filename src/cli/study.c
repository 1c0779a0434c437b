/* The commands that judge models: evaluate, report. */
#include <stdlib.h>
#include <sys/stat.h>

#include <stripecast/stripecast.h>

#include "base/file.h"
#include "cli/commands.h"
#include "report/study_report.h"
#include "table/table.h"

enum { HELD_OUT_REPEATS = 5, SCORECARD = 1 << PART_SCORECARD };

static scast_status prepare(struct job *job, unsigned parts, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    TRY(load_curves(job, err));
    TRY(load_site_of_runs(job, err));
    struct study_options *o = &job->study.options;
    size_t usual_repeats = a->protocol == PROTOCOL_PAPER ? PAPER_REPEATS : HELD_OUT_REPEATS;
    job->study.set = &job->curves;
    job->study.runs = &job->runs;
    *o = (struct study_options){a->training,
                                .protocol = a->protocol,
                                .folds = a->folds,
                                .repeats = a->repeats ? a->repeats : usual_repeats,
                                .parts = parts & ALL_PARTS,
                                .site_default = a->current_steps,
                                .all_targets = (uint32_t)a->table.all_targets,
                                .max_count = job->site.max_count,
                                .progress = {print_progress, job}};
    if (o->site_default.count == 0 && job->site.has_default)
        o->site_default = plain_layout(job->site.default_layout);
    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        o->wanted[i] = a->wanted[i] || !a->wanted[a->training.algorithm];
    return SCAST_OK;
}

static scast_status cases_of_list(struct transfer_study *t, struct job *job,
                                  const struct pattern_list *list, scast_error *err)
{
    t->count = list->count;
    t->cases = ARENA_NEW(&job->arena, struct transfer_case, list->count);
    for (size_t i = 0; i < list->count && t->cases; i++)
        t->cases[i] = (struct transfer_case){arena_text(&job->arena, list->rows[i].name),
                                             list->rows[i].pattern};
    return job->arena.failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static scast_status name_cases(struct transfer_study *t, struct job *job,
                               const struct pattern_list *list, scast_error *err)
{
    struct keyset cases = {.key_size = sizeof(struct pattern)};
    bool has_room = true;
    uint32_t number;
    for (size_t i = 0; i < t->count && has_room; i++)
        has_room = keyset_add(&cases, &t->cases[i].pattern, &number);
    for (size_t i = 0; i < list->count && has_room; i++) {
        struct pattern pattern = list->rows[i].pattern;
        if (!is_known(pattern.value[FEATURE_OPERATION])) /* as in a table of runs */
            pattern.value[FEATURE_OPERATION] = OPERATION_WRITE;
        if (*list->rows[i].name && keyset_find(&cases, &pattern, &number) &&
            !*t->cases[number].name) {
            t->cases[number].name = arena_text(&job->arena, list->rows[i].name);
            has_room = !job->arena.failed;
        }
    }
    keyset_free(&cases);
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}

/* The table may have runs, or only patterns. Read as the latter it also gives their names. */
static scast_status load_second_table(struct transfer_study *t, struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct platform *platform = arena_copy(&job->arena, job->curves.platform, 1, sizeof *platform);
    struct curve_set *second = ARENA_NEW(&job->arena, struct curve_set, 1);
    if (job->arena.failed)
        return FAIL_MEMORY(err);
    scast_status status =
        table_load_runs(&job->second_runs, &a->test, 1, &a->table, &job->notes, err);
    if (status == SCAST_OK) {
        TRY(curves_build(second, &job->arena, &job->second_runs, err));
        TRY(transfer_from_curves(t, &job->arena, platform, second, err));
        platform->schema = t->schema;
    }
    struct stat facts;
    if (status == SCAST_ENOMEM || stat(a->test, &facts) != 0 || !S_ISREG(facts.st_mode))
        return status; /* a pipe cannot be read again */
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        platform->origin[part][0] = '\0';
    struct pattern_list list;
    scast_error cause;
    scast_status as_list = table_load_patterns(&list, a->test, platform, &a->table,
                                               t->set ? NULL : &job->notes, &cause);
    if (as_list == SCAST_OK && (t->set || !list.has_results)) {
        t->schema = platform->schema;
        status = (t->set ? name_cases : cases_of_list)(t, job, &list, err);
    } else if (!t->set && list.count > 0 && !list.has_results) {
        status = FAIL(err, as_list, "%s", cause.text);
    }
    free(list.rows);
    return status;
}

static scast_status test_on_second_table(struct job *job, scast_error *err)
{
    struct transfer_study *transfer = ARENA_NEW(&job->arena, struct transfer_study, 1);
    if (!transfer)
        return FAIL_MEMORY(err);
    TRY(load_second_table(transfer, job, err));
    for (size_t part = 0; part < ORIGIN_PARTS && transfer->set; part++) {
        const char *first = job->runs.platform.origin[part];
        const char *second = job->second_runs.platform.origin[part];
        if (*first && *second && !text_same_but_for_case(first, second))
            note(&job->notes, NOTE_WARNING, "the models are of %s '%s', and are tested on '%s'",
                 origin_name((enum origin_part)part), first, second);
    }
    TRY(transfer_run(transfer, &job->study, err));
    report_transfer(&job->buffer, job->arguments.format, transfer, &job->study);
    return SCAST_OK;
}

scast_status run_evaluate(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->test && (a->parts || a->protocol == PROTOCOL_PAPER))
        return FAIL(err, SCAST_EINVAL,
                    "--test trains on the whole table, so it takes no --study or --protocol");
    unsigned parts = a->parts ? a->parts : SCORECARD;
    TRY(prepare(job, parts, err));
    if (a->test)
        return test_on_second_table(job, err);
    struct study *study = &job->study;
    TRY(parts < 1U << PART_SCENARIOS ? study_survey(study, err) : study_run(study, err));
    report_study(&job->buffer, a->format, study, parts | study->options.parts);
    return SCAST_OK;
}

scast_status run_report(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    TRY(check_output(a, "page", "PAGE.html", err));
    TRY(prepare(job, ALL_PARTS, err));
    struct study *study = &job->study;
    bool is_short = count_sweeps(&job->curves) < LEAST_SWEEPS_JUDGED;
    if (is_short)
        study->options.parts = 1U << PART_BEST_COUNTS | 1U << PART_VARIABILITY;
    job->logs_stages = true;
    TRY(is_short ? study_survey(study, err) : study_run(study, err));

    struct buffer html = {0};
    report_site_page(&html, study, list_sources(a).text, scast_version());
    TRY(save_buffer(&html, a->output, err));
    if (a->format != FORMAT_TEXT) {
        report_study(&job->buffer, a->format, study, study->options.parts | SCORECARD);
        return SCAST_OK;
    }
    buffer_add(&job->buffer, "Wrote %s\n\n", shown(a->output).text);
    report_verdict(&job->buffer, study);
    return SCAST_OK;
}

/* The commands that work on a model: advise, describe. */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "fs/fs.h"
#include "report/advice_report.h"
#include "report/forecast_report.h"
#include "report/model_report.h"
#include "table/table.h"

enum { PRINT_AFTER_BYTES = 1 << 16 };

static scast_status make_question(struct question *out, const struct job *job,
                                  struct schema *schema, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    *out = question_for(job->model);
    out->schema = schema;
    out->max_count = job->site.max_count;
    if (a->nodes)
        out->pattern.value[FEATURE_NODES] = (double)a->nodes;
    TRY(apply_question_flags(out, schema, a, err));
    if (!a->has_current && job->site.has_default) {
        out->has_current = true;
        out->current = job->site.default_layout;
        if (!job->model->grid.sizes.value[0])
            out->current.stripe_size = 0; /* the site knows more than the model can use */
    }
    return SCAST_OK;
}

/* Fills the gaps in each pattern from the flags. All are checked before anything is printed. */
static scast_status fill_gaps(struct pattern_list *list, struct pattern given,
                              const struct arguments *a, scast_error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        struct pattern *pattern = &list->rows[i].pattern;
        for (size_t f = 0; f < MAX_FEATURES; f++)
            if (!is_known(pattern->value[f]))
                pattern->value[f] = given.value[f];
        if (a->ppn)
            TRY(pattern_apply_ppn(pattern, (double)a->ppn, err));
        if (a->ppn && !is_known(pattern->value[FEATURE_NODES]))
            return FAIL(err, SCAST_EINVAL, "--ppn needs --nodes or --procs");
        TRY(pattern_check(pattern, err));
    }
    return SCAST_OK;
}

scast_status question_of_flags(struct question *out, struct job *job, scast_error *err)
{
    struct schema *schema =
        arena_copy(&job->arena, &job->model->platform.schema, 1, sizeof *schema);
    if (!schema)
        return FAIL_MEMORY(err);
    TRY(make_question(out, job, schema, err));
    struct pattern_row row = {pattern_unknown(), 0};
    TRY(fill_gaps(&(struct pattern_list){.rows = &row, .count = 1}, out->pattern, &job->arguments,
                  err));
    out->pattern = row.pattern;
    return SCAST_OK;
}

static unsigned fs_types_to_show(const struct job *job)
{
    const struct platform *platform = &job->model->platform;
    if (platform->resource == RESOURCE_IO_NODES)
        return 0; /* no layout sets those */
    if (job->arguments.fs.type)
        return job->arguments.fs_types;
    return *job->site.type.text ? job->site.fs_types
                                : fs_types_possible(platform->origin[ORIGIN_FILESYSTEM]);
}

static scast_status answer(struct job *job, struct pattern_list *list, struct schema *schema,
                           scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct question question;
    TRY(make_question(&question, job, schema, err));
    TRY(fill_gaps(list, question.pattern, a, err));
    struct advice_report report = {.format = a->format,
                                   .model = job->model,
                                   .schema = schema,
                                   .fs_types = fs_types_to_show(job),
                                   .directory = a->directory ? a->directory : "DIR",
                                   .unicode = terminal_has_unicode(),
                                   .total = list->count,
                                   .explains = a->explain};
    size_t outside = 0;
    advice_report_begin(&job->buffer, &report);
    for (size_t i = 0; i < list->count; i++) {
        struct arena arena = {0};
        struct advice advice;
        question.pattern = list->rows[i].pattern;
        report.line = list->rows[i].line;
        scast_status status = advise(&advice, &arena, job->model, &question, err);
        if (status == SCAST_OK) {
            outside += advice.outlier_count > 0;
            advice_report_add(&job->buffer, &report, &advice);
        }
        arena_free(&arena);
        TRY(status);
        if (job->buffer.size > PRINT_AFTER_BYTES)
            TRY(print_buffer(&job->buffer, err));
    }
    advice_report_end(&job->buffer, &report);
    if (outside > 0 && a->format != FORMAT_TEXT)
        note(&job->notes, NOTE_WARNING,
             "%zu of %zu pattern%s outside what was measured; see in_range", outside, list->count,
             plural(list->count));
    return SCAST_OK;
}

scast_status run_advise(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count > 0 && a->patterns)
        return FAIL(err, SCAST_EINVAL, "give a Darshan log or --patterns FILE, not both");
    if (a->file_count == 0 && (a->sacct || a->no_traces))
        return FAIL(err, SCAST_EINVAL, "--sacct and --no-traces need a Darshan log");
    if (!a->patterns && a->table.rule_count > 0)
        return FAIL(err, SCAST_EINVAL, "the flags for reading tables need --patterns FILE");
    if (a->directory && !text_is_printable(a->directory))
        return FAIL(err, SCAST_EINVAL, "--dir has characters that cannot be shown in a command");
    if (a->file_count > 0)
        return run_advise_log(job, err);
    TRY(load_model(job, err));
    struct platform *platform = arena_copy(&job->arena, &job->model->platform, 1, sizeof *platform);
    if (!platform)
        return FAIL_MEMORY(err);
    struct schema *schema = &platform->schema;

    struct pattern_row single = {pattern_unknown(), 0};
    struct pattern_list list = {.rows = &single, .count = 1};
    if (!a->patterns)
        return answer(job, &list, schema, err);
    scast_status status =
        table_load_patterns(&list, a->patterns, platform, &a->table, &job->notes, err);
    if (status == SCAST_OK)
        status = answer(job, &list, schema, err);
    free(list.rows);
    return status;
}

scast_status run_describe(struct job *job, scast_error *err)
{
    struct arguments *a = &job->arguments;
    if (a->file_count > (a->model ? 0 : 1))
        return FAIL(err, SCAST_EINVAL, "name one model only");
    if (a->file_count == 1)
        a->model = a->files[0];
    if (a->model && container_is_at(a->model, TAG_FORECAST)) {
        TRY(forecaster_load(&job->forecaster, a->model, err));
        report_forecaster(&job->buffer, a->format, job->forecaster, NULL);
        return SCAST_OK;
    }
    TRY(load_model(job, err));
    report_model(&job->buffer, a->format, job->model);
    return SCAST_OK;
}

/* The commands that work on tables of runs: train, summarize, import. */

#include <stripecast/stripecast.h>

#include "cli/commands.h"
#include "report/curves_report.h"

#include "report/import_report.h"
#include "report/model_report.h"
#include "study/held_out.h"

scast_status run_train(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    TRY(check_output(a, "model", "MODEL", err));
    TRY(load_curves(job, err));
    TRY(model_check_input(&job->curves, err));
    TRY(model_fit(&job->model, &job->curves, &a->training, err));

    struct provenance *provenance = &job->model->provenance;
    *provenance = (struct provenance){.sources = list_sources(a),
                                      .runs = job->runs.run_count,
                                      .failed_runs = job->runs.failed_runs,
                                      .cached_runs = job->runs.cached_runs,
                                      .patterns = job->curves.count};
    text_append(provenance->release, NAME_SIZE, "%s", scast_version());
    if (splits_are_possible(&job->curves))
        TRY(held_out_score_model(job->model, &job->curves, a->folds,
                                 &(struct progress){print_progress, job}, err));
    TRY(model_save(job->model, a->output, err));
    if (a->format == FORMAT_TEXT)
        buffer_add(&job->buffer, "Wrote %s\n", shown(a->output).text);
    report_model(&job->buffer, a->format, job->model);
    return SCAST_OK;
}

scast_status run_summarize(struct job *job, scast_error *err)
{
    TRY(load_curves(job, err));
    report_curves(&job->buffer, job->arguments.format, &job->runs, &job->curves,
                  job->arguments.training.tolerance);
    return SCAST_OK;
}

static scast_status import_into(struct ior_table *table, struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    TRY(sources_read((const char *const *)a->files, a->file_count, a->table.encoding, ior_table_add,
                     table, &job->notes, err));
    TRY(ior_table_check(table, err));
    size_t cached = 0;
    for (size_t i = 0; i < table->count; i++)
        cached += ior_run_is_cached(&table->entries[i].run);
    if (cached > 0)
        note(&job->notes, NOTE_WARNING,
             "a cache, not the storage, served %zu of %zu results; the column 'cached' marks them",
             cached, table->count);
    report_import(&job->buffer, a->format, table);
    struct buffer file = {0};
    if (a->output)
        report_import(&file, FORMAT_CSV, table);
    return a->output ? save_buffer(&file, a->output, err) : SCAST_OK;
}

scast_status run_import(struct job *job, scast_error *err)
{
    if (job->arguments.file_count == 0)
        return FAIL(err, SCAST_EINVAL, "name at least one file or folder of IOR output");
    if (job->arguments.output)
        TRY(check_output(&job->arguments, "table", "runs.csv", err));
    measurements_init(&job->runs);
    struct schema *schema = &job->runs.platform.schema;
    struct rules rules;
    TRY(rules_parse(&rules, &job->arena, &job->arguments.table, schema, err));
    struct ior_table table = {&rules, schema, &job->notes};
    scast_status status = import_into(&table, job, err);
    ior_table_free(&table);
    return status;
}

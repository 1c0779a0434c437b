/* stripecast forecast import: traces from Darshan logs with DXT. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/forecast_flags.h"
#include "cli/job_flags.h"
#include "darshan/log_paths.h"
#include "report/forecast_traces_report.h"
#include "table/trace_tables.h"

static struct forecast_import_flags {
    struct context context;
    struct job_flags flags;
    struct table_options table;
    const char *output, *settings;
    struct log_import import;
} options;

static struct context *const context = &options.context;

#define AT(field) offsetof(struct forecast_import_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "FOLDER", "for the two tables", .preset = "traces"),
    OPTION("dir", "DIR", option_text, AT(import.directory),
           "only files below it (default the main mount)"),
    OPTION("settings", "FILE", option_text, AT(settings), "by job id, or by the log's name"),
    OPTION("set", "NAME=VALUE", option_job_setting, AT(import.defaults),
           "where nothing else says: stripe_count=4"),
    {0}};

static void init(void)
{
    options.import.defaults = unknown_job();
}

static scast_status import_logs(struct trace_text *text, struct log_import *import,
                                scast_error *err)
{
    struct log_paths logs;
    TRY(log_paths_find(&logs, &context->arena, context->line.operands, context->line.operand_count,
                       &context->notes, err));
    for (size_t i = 0; i < logs.count; i++) {
        TRY(log_import_add(import, logs.list[i], err));
        print_logs_read(context, i + 1 < logs.count ? i + 1 : SIZE_MAX);
    }
    return log_import_write(text, import, err);
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count == 0)
        return FAIL(err, SCAST_EINVAL, "name Darshan logs, or folders of them");
    const char *folder = options.output;
    struct words tables = {.arena = &context->arena};
    for (size_t table = 0; table < TRACE_TABLES; table++) {
        words_add(&tables, "%s/%s", folder, TRACE_TABLE_NAMES[table]);
        TRY_MEMORY(!context->arena.failed, err);
        if (access(tables.list[table], F_OK) == 0)
            return FAIL(err, SCAST_EINPUT, "%s exists; choose another folder with -o",
                        shown(tables.list[table]).text);
    }
    struct node_hints hints;
    TRY(load_node_hints(&hints, context, &options.flags, options.table.encoding, err));
    if (options.settings)
        TRY(trace_load_settings(&forecast_work.trace, options.settings, &options.table,
                                &context->notes, err));
    struct log_import import = options.import;
    import.hints = &hints;
    import.settings = options.settings ? &forecast_work.trace : NULL;
    import.notes = &context->notes;
    struct trace_text text = {0};
    scast_status status = import_logs(&text, &import, err);
    if (status == SCAST_OK && mkdir(folder, 0777) != 0 && errno != EEXIST)
        status = FAIL_ERRNO(err, errno, "cannot create %s", shown(folder).text);
    for (size_t table = TRACE_TABLES; table-- > 0 && status == SCAST_OK;)
        status = file_replace(tables.list[table], text.tables[table].bytes, text.tables[table].size,
                              err);
    if (status == SCAST_OK)
        report_log_import(&context->output, context->format, &import, folder);
    trace_text_free(&text);
    log_import_free(&import);
    return status;
}

const struct command FORECAST_IMPORT_COMMAND = {
    .name = "forecast import",
    .usage = "LOG... [-o FOLDER] [OPTION...]",
    .summary = "Make traces of Darshan logs with DXT",
    .details =
        "It takes folders of logs too. Jobs that overlapped form an experiment. What a log does "
        "not show comes from --settings, a table with a column 'job' and any of those of jobs.csv.",
    .examples =
        "  stripecast forecast import /logs/2026/3 --dir /scratch -o traces\n"
        "  stripecast forecast import *.darshan --settings hints.csv --set stripe_count=4\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_MANY_LOGS(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_TRACES(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = forecast_release,
    .init = init};

/* stripecast forecast import: traces from Darshan logs, or from what the monitor reads. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/forecast_flags.h"
#include "cli/job_flags.h"
#include "cli/train_sources.h"
#include "forecast/dump_import.h"
#include "forecast/log_import.h"
#include "forecast/store_import.h"
#include "monitor/job_name.h"
#include "report/forecast_traces_report.h"
#include "table/database_text.h"
#include "table/trace_tables.h"

static struct forecast_import_flags {
    struct context context;
    struct job_flags flags;
    struct table_options table;
    const char *output, *settings;
    struct trace_import import;
    struct log_import_options logs;
    struct dump_import_options dumps;
} options;

static struct context *const context = &options.context;

#define AT(field) offsetof(struct forecast_import_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "FOLDER", "for the two tables", .preset = "traces"),
    OPTION("dir", "DIR", option_text, AT(logs.directory),
           "only files below it (default the main mount)"),
    OPTION("settings", "FILE", option_input, AT(settings), "by job id, or by the log's name"),
    OPTION("set", "NAME=VALUE", option_job_setting, AT(import.defaults),
           "where nothing else says: stripe_count=4"),
    {0}};

static const struct option_row DUMP_OPTIONS[] = {
    OPTION("interval", "TIME", option_time, AT(dumps.interval),
           "between the dumps (default: by their times); of the bins for LDMS (1s)"),
    OPTION("lustre-name", "NAME", option_text, AT(dumps.meter.filesystem),
           "of the file system, where the dumps show several"),
    OPTION("jobid-name", "TEMPLATE", option_text, AT(dumps.meter.jobid_name), "such as %j:%u:%H"),
    {0}};

static void init(void)
{
    options.import.defaults = unknown_job();
}

static void show_progress(void *unused, size_t logs_read)
{
    (void)unused;
    print_logs_read(context, logs_read);
}

static scast_status import_store(struct trace_import *import, const char *state, scast_error *err)
{
    int load = memfd_create("load", MFD_CLOEXEC);
    int runs = load < 0 ? -1 : memfd_create("runs", MFD_CLOEXEC);
    scast_status status = runs < 0 ? FAIL_ERRNO(err, errno, "cannot take its export")
                                   : monitor_export(load, "--load --state", state, err);
    if (status == SCAST_OK)
        status = monitor_export(runs, "--state", state, err);
    if (status == SCAST_OK)
        status =
            store_import(import, phrase_of("/dev/fd/%d", load).text,
                         phrase_of("/dev/fd/%d", runs).text, options.dumps.meter.jobid_name, err);
    if (load >= 0)
        close(load);
    if (runs >= 0)
        close(runs);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(state).text);
    return status;
}

/* Two kinds of source would show the same bytes twice, so one import takes one kind. */
static scast_status import_sources(struct trace_import *import, scast_error *err)
{
    char *const *paths = context->line.operands;
    size_t count = context->line.operand_count;
    char state[PATH_MAX];
    for (size_t i = 0; i < count; i++)
        if (find_state(state, paths[i]))
            return count == 1
                       ? import_store(import, state, err)
                       : FAIL(err, SCAST_EINVAL, "%s is a monitor's store, which is imported alone",
                              shown(paths[i]).text);
    struct log_paths logs;
    TRY(log_paths_find(&logs, &context->arena, paths, count, &context->notes, err));
    const char *log = NULL;
    for (size_t i = 0; i < logs.count && !log; i++)
        log = darshan_may_be_at(logs.list[i], NULL) ? logs.list[i] : NULL;
    if (log && context->line.given[2])
        return FAIL(err, SCAST_EINVAL, "--%s is for dumps, and %s is taken for a Darshan log",
                    context->line.given[2], shown(log).text);
    if (!log && options.logs.directory)
        return FAIL(err, SCAST_EINVAL, "--dir is for Darshan logs, as dumps name no files");
    return log ? logs_import(import, &logs, &options.logs, err)
               : dumps_import(import, paths, count, &options.dumps, err);
}

/* It is made only once there is something to put in it. */
static scast_status check_folder(const char *folder, const char *table, scast_error *err)
{
    char *name = arena_text(&context->arena, folder);
    TRY_MEMORY(name, err);
    for (size_t end = strlen(name); end > 1 && name[end - 1] == '/';)
        name[--end] = '\0';
    return file_check_replaceable(access(name, F_OK) == 0 ? table : name, err);
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count == 0)
        return FAIL(
            err, SCAST_EINVAL,
            "name Darshan logs, dumps of counters, folders of either, or a monitor's folder");
    if (options.dumps.meter.jobid_name)
        TRY(jobid_name_check(options.dumps.meter.jobid_name, err));
    const char *folder = options.output;
    struct words tables = {.arena = &context->arena};
    for (size_t table = 0; table < TRACE_TABLES; table++) {
        words_add(&tables, "%s/%s", folder, TRACE_TABLE_NAMES[table]);
        TRY_MEMORY(!context->arena.failed, err);
        if (file_has_content(tables.list[table]))
            return FAIL(err, SCAST_EINPUT, "%s exists; choose another folder with -o",
                        shown(tables.list[table]).text);
    }
    TRY(check_folder(folder, tables.list[0], err));
    struct node_hints hints;
    TRY(load_node_hints(&hints, context, &options.flags, options.table.encoding, err));
    if (options.settings)
        TRY(trace_load_settings(&forecast_work.trace, options.settings, &options.table,
                                &context->notes, err));
    struct trace_import import = options.import;
    options.logs.hints = &hints;
    options.logs.on_progress = show_progress;
    import.settings = options.settings ? &forecast_work.trace : NULL;
    import.notes = &context->notes;
    struct trace_text text = {0};
    scast_status status = import_sources(&import, err);
    if (status == SCAST_OK)
        status = trace_import_write(&text, &import, err);
    if (status == SCAST_OK && mkdir(folder, 0777) != 0 && errno != EEXIST)
        status = FAIL_ERRNO(err, errno, "cannot create %s", shown(folder).text);
    for (size_t table = TRACE_TABLES; table-- > 0 && status == SCAST_OK;)
        status = file_replace(tables.list[table], text.tables[table].bytes, text.tables[table].size,
                              err);
    if (status == SCAST_OK)
        report_trace_import(&context->output, context->format, &import, folder);
    trace_text_free(&text);
    trace_import_free(&import);
    return status;
}

const struct command FORECAST_IMPORT_COMMAND = {
    .name = "forecast import",
    .usage = "SOURCE... [-o FOLDER] [OPTION...]",
    .summary = "Make traces of Darshan logs, or of monitoring data",
    .details =
        "A source is a Darshan log with DXT or a heat map, a dump of job_stats, an answer of "
        "Prometheus, a file of LDMS, a folder of one of these kinds, or the monitor's folder. "
        "Jobs that overlapped form an experiment. What a source does "
        "not show comes from --settings, a table with a column 'job' and any of those of jobs.csv.",
    .examples = "  stripecast forecast import /logs/2026/3 --dir /scratch -o traces\n"
                "  stripecast forecast import *.darshan --settings hints.csv --set stripe_count=4\n"
                "  stripecast forecast import job-stats/ --interval 60s\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_MANY_LOGS(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               {.title = "For monitoring data", .rows = DUMP_OPTIONS},
               OPTIONS_FOR_TRACES(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = forecast_release,
    .init = init};

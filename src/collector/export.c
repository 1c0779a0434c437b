/* stripecast monitor export: the finished runs, or the recent load, as a table. */
#include "audit/period.h"
#include "base/clock.h"
#include "collector/commands.h"
#include "collector/results_database.h"
#include "collector/store.h"
#include "report/export_report.h"

static struct export_flags {
    struct context context;
    struct site_request site;
    const char *since, *database;
    bool load;
} options;

static struct context *const context = &options.context;
static struct store *store;
static struct result_writer writer;

enum { PRINTED_AT = 1 << 16 };

#define AT(field) offsetof(struct export_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION("since", "WHEN", option_text, AT(since), "of the jobs' ends, such as 2026-03-01 or 7d"),
    OPTION("load", NULL, option_switch, AT(load), "the bytes of each job and target between polls"),
    OPTION("database", "FILE", option_text, AT(database),
           "instead, the tables of IOPS's or JUBE's"),
    OPTION_MONITOR_STATE(AT(site.monitor_state)),
    {0}};

static scast_status print_job(void *unused, int64_t number, const struct finished_job *job,
                              scast_error *err)
{
    (void)unused, (void)number;
    report_export_job(&writer, store_schema(store), job);
    return context->output.size < PRINTED_AT ? SCAST_OK : print_buffer(&context->output, err);
}

static scast_status print_span(void *unused, const struct span *span, scast_error *err)
{
    (void)unused;
    for (size_t i = 0; i < span->count; i++)
        report_export_bytes(&writer, span->end, span->seconds, &span->entries[i]);
    return context->output.size < PRINTED_AT ? SCAST_OK : print_buffer(&context->output, err);
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count > 0)
        return FAIL(err, SCAST_EINVAL, "export takes no file; name the folder with --state");
    if (options.database && (options.since || options.load || context->format == FORMAT_JSON))
        return FAIL(err, SCAST_EINVAL, "--database prints whole tables, as CSV");
    if (options.database)
        return results_database_write(&context->output, options.database, err);
    struct period since = {0};
    if (options.since && period_parse(&since, options.since, clock_wall(), err) != SCAST_OK) {
        error_prefix(err, "--since: ");
        return SCAST_EINVAL;
    }
    struct site site;
    TRY(monitor_site_open(&site, &options.site, err));
    TRY(store_open(&store, site_monitor_state(&site), STORE_READ, err));
    if (options.load) {
        report_export_load_begin(&writer, &context->output, context->format);
        TRY(store_each_span(store, since.first, print_span, NULL, err));
    } else {
        report_export_begin(&writer, &context->output, context->format, store_schema(store));
        TRY(store_each_job(store, (struct job_filter){.since = since.first}, print_job, NULL, err));
    }
    result_end(&writer);
    return SCAST_OK;
}

static void release(void)
{
    result_free(&writer);
    store_close(store);
}

const struct command MONITOR_EXPORT_COMMAND = {
    MONITOR_EXPORT,
    .usage = "[OPTION...]",
    .details = "It is CSV unless --format is json, and has a row for each main group of a job's "
               "files, with what was predicted for it. monitor replay and train read it. With "
               "--load a row has the bytes of one job on one target between two polls; a row "
               "without a job is the target's total.",
    .examples = "  stripecast monitor export --since 30d >finished.csv\n"
                "  stripecast monitor export --load --since 1d >load.csv\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

/* stripecast forecast collect: runs jobs side by side, and traces their requests. */
#include "base/units.h"
#include "campaign/collection.h"
#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "cli/site_flags.h"
#include "report/forecast_traces_report.h"
#include "table/trace_tables.h"

static struct forecast_collect_flags {
    struct context context;
    struct campaign_request request;
    struct table_options table;
    const char *output, *plan;
} options = {.request = CAMPAIGN_REQUEST_INIT};

static struct context *const context = &options.context;

static struct {
    struct campaign campaign;
    struct collection collection;
    struct trace trace;
} work;

#define AT(field) offsetof(struct forecast_collect_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "FOLDER", "for the two tables", .preset = "traces"),
    OPTION("plan", "FILE", option_input, AT(plan), "run the experiments of this jobs.csv"),
    OPTION("space", "FILE|paper|testbed", option_text, AT(request.space),
           "what to draw from (default fitted to DIR)"),
    OPTION_ENCODING(AT(table.encoding)),
    {0}};

static scast_status show_experiment(const struct campaign *c, scast_error *err)
{
    (void)err;
    print_line(context,
               phrase_of("experiment %zu, after %s and %s", c->journal.collected.tried,
                         duration_shown(c->journal.seconds).text, size_shown(c->journal.bytes).text)
                   .text);
    return SCAST_OK;
}

static scast_status collect(struct collection *collection, scast_error *err)
{
    TRY(collection_start(collection, err));
    if (options.request.is_dry) {
        struct campaign_estimate estimate;
        TRY(collection_estimate(&estimate, collection, err));
        report_collection_estimate(&context->output, context->format, collection, &estimate,
                                   collection->space_text);
        return SCAST_OK;
    }
    begin_campaign(&work.campaign, "experiment");
    TRY(collection_run(collection, err));
    if (work.campaign.journal.collected.kept > 0)
        report_collection(&context->output, context->format, collection);
    TRY(print_buffer(&context->output, err));
    return collection_outcome(collection, err);
}

static scast_status run(scast_error *err)
{
    struct campaign *c = &work.campaign;
    if (!has_limit(&options.request) && !options.plan)
        return FAIL(err, SCAST_EINVAL,
                    "give a limit, such as --budget 4h, --max-runs or --max-bytes");
    options.request.launcher.command = launcher_for_overlap(options.request.launcher.command);
    TRY(open_campaign(c, &options.request, context, err));
    catch_signals(c);
    TRY(campaign_prepare(c, err));
    if (c->fs->resource != RESOURCE_TARGETS)
        return FAIL(err, SCAST_EINPUT,
                    "the site's command counts I/O nodes, and traces are of targets");
    c->resources.has_hdf5 = !options.request.space && probe_has_hdf5(c->launcher, &c->arena);
    c->after_trial = show_experiment;
    work.collection = (struct collection){.campaign = c,
                                          .plan = options.plan ? &work.trace : NULL,
                                          .folder = options.output,
                                          .space_name = options.request.space};
    options.table.all_targets = c->resources.targets;
    if (options.plan)
        TRY(trace_load(&work.trace, options.plan, NULL, &options.table, &context->notes, err));
    return collect(&work.collection, err);
}

static void release(void)
{
    campaign_free(&work.campaign);
    trace_free(&work.trace);
}

const struct command FORECAST_COLLECT_COMMAND = {
    .name = "forecast collect",
    .usage = "DIR --budget TIME [-o FOLDER] [OPTION...]",
    .summary = "Run jobs side by side, and trace every request",
    .details = "Each experiment starts several probes one after another, with random settings, in "
               "a folder of its own in DIR. After a kill, the same command resumes.",
    .examples =
        "  stripecast forecast collect /scratch/me --budget 8h --dry-run\n"
        "  stripecast forecast collect /scratch/me --budget 8h --space mine.space -o traces\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_BUDGET(AT(request)),
               OPTIONS_FOR_CAMPAIGN(AT(request)),
               OPTIONS_FOR_FILE_SYSTEM(AT(request.site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

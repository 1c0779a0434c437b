/* stripecast summarize: the measured curves of tables of runs. */
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/table_flags.h"
#include "report/curves_report.h"

static struct summarize_flags {
    struct context context;
    struct table_options table;
    double tolerance;
} options;

static struct context *const context = &options.context;

static struct {
    struct measurements runs;
    struct curve_set curves;
} work;

#define AT(field) offsetof(struct summarize_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_TRAINED_TOLERANCE(AT(tolerance)), OPTION_ALL_TARGETS(AT(table.all_targets)), {0}};

static scast_status run(scast_error *err)
{
    TRY(load_curves(&work.curves, &work.runs, context, &options.table, err));
    report_curves(&context->output, context->format, &work.runs, &work.curves, options.tolerance);
    return SCAST_OK;
}

static void release(void)
{
    measurements_free(&work.runs);
}

const struct command SUMMARIZE_COMMAND = {
    .name = "summarize",
    .usage = "FILE... [OPTION...]",
    .summary = "Show the measured curves and their best counts",
    .details = "Use it to check that a table is read as you meant it.",
    .examples = "  stripecast summarize runs.csv\n"
                "  stripecast summarize runs.csv --tolerance 0.2 --format csv\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_RUNS(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

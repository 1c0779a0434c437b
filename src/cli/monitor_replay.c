/* stripecast monitor replay: what the monitor would have made of a table of finished runs. */
#include <stripecast/stripecast.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/table_flags.h"
#include "report/monitor_page.h"
#include "report/monitor_replay_report.h"

static struct monitor_replay_flags {
    struct context context;
    struct table_options table;
    const char *model, *page;
} options;

static struct context *const context = &options.context;

static struct {
    struct model *model;
    struct table_replay replay;
} work;

#define AT(field) offsetof(struct monitor_replay_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION("model", "MODEL", option_text, AT(model), "to score, and for patterns' first runs",
           .letter = 'm'),
    OPTION_OUTPUT(AT(page), "PAGE.html", "also write a page with charts"),
    OPTION("feature", "NAME", option_table_rule, AT(table), "a column that tells patterns apart",
           .min = RULE_FEATURE),
    OPTION_ALL_TARGETS(AT(table.all_targets)),
    {0}};

static scast_status save_page(const char *table, scast_error *err)
{
    const struct replayed_filesystem *first = work.replay.filesystems;
    if (work.replay.filesystem_count > 1)
        return FAIL(err, SCAST_EINPUT,
                    "a page shows one file system or pool, and the table has %zu; choose with "
                    "--only filesystem=NAME or --only pool=NAME",
                    work.replay.filesystem_count);
    if (first->record->runs == 0)
        return FAIL(err, SCAST_EINPUT, "every run failed, so there is nothing to draw");
    struct summary summary = {
        .filesystem = first->name.text, .time = first->record->last_time, .record = first->record};
    struct buffer html = {0};
    report_monitor_page(&html, &summary, NULL, shown(file_base_name(table)).text, scast_version());
    TRY(save_buffer(&html, options.page, err));
    note(&context->notes, NOTE_NOTICE, "wrote %s", shown(options.page).text);
    return SCAST_OK;
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count != 1)
        return FAIL(err, SCAST_EINVAL, "name one table of finished runs");
    const char *table = context->line.operands[0];
    if (options.page)
        TRY(check_output(context, options.page, OUTPUT_PAGE, "-o", NULL, err));
    if (options.model)
        TRY(model_load(&work.model, options.model, err));
    options.table.command = context->typed;
    TRY(table_replay_make(&work.replay, table, &options.table, work.model, &context->notes, err));
    if (options.page)
        TRY(save_page(table, err));
    return report_monitor_replay(&context->output, context->format, &work.replay, print_buffer,
                                 err);
}

static void release(void)
{
    table_replay_free(&work.replay);
    model_free(work.model);
}

const struct command MONITOR_REPLAY_COMMAND = {
    .name = "monitor replay",
    .usage = "TABLE [OPTION...]",
    .summary = "Score predictions and find changes in past runs",
    .details = "The table has a row for each finished run, with its time, application, pattern and "
               "bandwidth. Each run is predicted from earlier ones alone, as the collector would.",
    .examples = "  stripecast monitor replay daily.csv -o daily.html\n"
                "  stripecast monitor replay daily.csv -m site.model --format json\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_PATTERNS(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

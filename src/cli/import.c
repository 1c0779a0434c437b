/* stripecast import: from the output of benchmarks to a table of runs. */
#include "cli/commands.h"
#include "cli/editable_output.h"
#include "cli/table_flags.h"
#include "report/import_report.h"
#include "table/import_table.h"

static struct import_flags {
    struct context context;
    struct table_options table;
    const char *output;
} options;

static struct context *const context = &options.context;

#define AT(field) offsetof(struct import_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "FILE", "write the table as well"),
    OPTION("path-pattern", "TEXT", option_text, AT(table.path_pattern),
           "settings in the path: '*_{ost_number}.txt'"),
    OPTION("feature", "NAME", option_table_rule, AT(table), "keep a setting of your own",
           .min = RULE_FEATURE),
    OPTION_ALL_TARGETS(AT(table.all_targets)),
    {0}};

static scast_status import_into(struct ior_table *table, scast_error *err)
{
    options.table.command = context->typed;
    TRY(table_import(table, (const char *const *)context->line.operands,
                     context->line.operand_count, &options.table, &context->notes, err));
    size_t cached = 0;
    size_t copies = 0;
    const struct ior_entry *first_copy = NULL;
    for (const struct ior_entry *e = table->entries; e < table->entries + table->count; e++) {
        cached += !e->original && ior_run_is_cached(&e->run);
        if (e->original && copies++ == 0)
            first_copy = e;
    }
    if (first_copy)
        note(&context->notes, NOTE_NOTICE,
             "left out %zu result%s given twice (the first in %s, line %zu, which repeats %s)",
             copies, plural(copies), first_copy->file, first_copy->run.line,
             first_copy->original->file);
    if (cached > 0)
        note(&context->notes, NOTE_WARNING,
             "a cache, not the storage, served %zu of %zu results; the column 'cached' marks them",
             cached, table->count - copies);
    report_import(&context->output, context->format, table);
    struct buffer file = {0};
    if (options.output)
        report_import(&file, FORMAT_CSV, table);
    return options.output ? save_editable(&file, &file, options.output, err) : SCAST_OK;
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count == 0)
        return FAIL(err, SCAST_EINVAL,
                    "name at least one file or folder of IOR output, or of another tool's");
    if (options.output)
        TRY(check_output(context, options.output, OUTPUT_IMPORTED_RUNS, "-o", NULL, err));
    struct ior_table table = {0};
    scast_status status = import_into(&table, err);
    ior_table_free(&table);
    return status;
}

const struct command IMPORT_COMMAND = {
    .name = "import",
    .usage = "OUTPUT... [OPTION...]",
    .summary = "Turn a benchmark's output into a table of runs",
    .details = "It takes text, JSON and CSV of IOR 2.8 and later, also inside job output or cut "
               "short; the results of IOPS, JUBE, elbencho, fio and h5bench; and folders of them. "
               "A row is one repetition. train and evaluate take the "
               "same files directly.",
    .examples =
        "  stripecast import slurm-*.out --format csv >runs.csv\n"
        "  stripecast import results/ --path-pattern 'stripes-{ost_number}/*' --format csv\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_PATTERNS(AT(table)),
               COMMON_OPTIONS},
    .run = run};

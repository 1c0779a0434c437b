/* stripecast simulate: compares ways to share the targets among jobs. */

#include "base/file.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/table_flags.h"
#include "cli/training_flags.h"
#include "report/simulation_report.h"

static struct simulate_flags {
    struct context context;
    struct table_options table;
    struct simulation_options simulation;
    double tolerance;
    const char *output, *list;
} options;

static struct context *const context = &options.context;

static struct measurements runs;

static scast_status option_loads(void *field, const struct option_row *row, const char *text,
                                 scast_error *err)
{
    (void)row;
    struct simulation_options *o = field;
    do {
        struct phrase item = text_next_item(&text);
        double load;
        if (!quantity_parse(&load, QUANTITY_NONE, item.text) && !share_parse(&load, item.text))
            load = 0;
        if (load < 0.001 || load > 100)
            return FAIL(err, SCAST_EINVAL, "'%s' is no load from 0.001 to 100, such as 0.4",
                        shown(item.text).text);
        if (o->load_count == MAX_LOADS)
            return FAIL(err, SCAST_ELIMIT, "more than the limit of %d loads", MAX_LOADS);
        o->loads[o->load_count++] = load;
    } while (*text);
    sort_doubles(o->loads, o->load_count);
    return SCAST_OK;
}

/* Allocators or placements, as bits. */
static scast_status option_strategies(void *field, const struct option_row *row, const char *text,
                                      scast_error *err)
{
    (void)row;
    bool of_placements = field == &options.simulation.placements;
    unsigned count = of_placements ? PLACEMENTS : ALLOCATORS;
    const char *const *known = of_placements ? PLACEMENT_NAMES : ALLOCATOR_NAMES;
    do {
        struct phrase item = text_next_item(&text);
        struct phrase names = {""};
        unsigned bit = 0;
        for (unsigned i = 0; i < count; i++) {
            text_list(names.text, sizeof names.text, known[i]);
            bit |= text_same_but_for_case(item.text, known[i]) ? 1U << i : 0;
        }
        if (!bit)
            return FAIL(err, SCAST_EINVAL, "'%s' is none of %s", shown(item.text).text, names.text);
        *(unsigned *)field |= bit;
    } while (*text);
    return SCAST_OK;
}

#define AT(field) offsetof(struct simulate_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION("apps", "N", option_whole, AT(simulation.applications),
           "that start together (default 20)", .min = 1, .max = MAX_SIMULATED_APPS),
    OPTION_TARGETS(AT(table.all_targets), "that they share (default 20)"),
    OPTION("load", "LIST", option_loads, AT(simulation),
           "of the targets (default 0.4; with -o, 0.1 to 1)"),
    OPTION("trials", "N", option_whole, AT(simulation.trials),
           "sets of applications (default up to 200)", .min = 1, .max = 10000),
    OPTION("allocator", "LIST", option_strategies, AT(simulation.allocators),
           "such as bba,static,aware (default all but aware-measured)"),
    OPTION("placement", "LIST", option_strategies, AT(simulation.placements),
           "of random, greedy, load (default all)"),
    OPTION("servers", "N", option_whole, AT(simulation.servers),
           "to spread a job over (default one a target)", .min = 1, .max = MAX_SHARED_TARGETS),
    OPTION("phases", "N", option_whole, AT(simulation.phases),
           "of each application (default 2 to 20)", .min = 1, .max = 100),
    OPTION("duration", "TIME", option_time, AT(simulation.duration),
           "of each, alone (default 5000s)"),
    OPTION("list", "FILE", option_text, AT(list), "write a table of every application as well"),
    OPTION_OUTPUT(AT(output), "PAGE.html", "write a page as well"),
    OPTION_TRAINED_TOLERANCE(AT(tolerance)),
    {0}};

static scast_status run(scast_error *err)
{
    struct simulation_options *o = &options.simulation;
    o->targets = options.table.all_targets;
    o->keeps_applications = options.list != NULL;
    simulation_defaults(o, options.output != NULL);
    if (options.output)
        TRY(check_output(context, options.output, OUTPUT_PAGE, "-o", NULL, err));
    if (options.list)
        TRY(check_output(context, options.list, OUTPUT_APPLICATIONS, "--list", NULL, err));
    if (options.list && options.output && !file_is_stream(options.list) &&
        file_is_same(options.list, options.output))
        return FAIL(err, SCAST_EINVAL, "-o would overwrite --list; give each a name of its own");
    struct curve_set curves;
    TRY(load_curves(&curves, &runs, context, &options.table, err));
    struct sharing_study study;
    struct train_options training = training_in(context, train_defaults());
    training.tolerance = options.tolerance;
    TRY(simulation_run(&study, &context->arena, &curves, o, &training,
                       &(struct progress){.tell = print_progress, .context = context}, err));
    struct buffer file = {0};
    if (options.list) {
        write_simulated_applications(&file, &study);
        TRY(save_buffer(&file, options.list, err));
    }
    if (options.output) {
        file = (struct buffer){0};
        write_simulation_page(&file, &study, operands_shown(context).text);
        TRY(save_buffer(&file, options.output, err));
    }
    report_simulation(&context->output, context->format, &study);
    return SCAST_OK;
}

static void release(void)
{
    measurements_free(&runs);
}

const struct command SIMULATE_COMMAND = {
    .name = "simulate",
    .usage = "FILE... [OPTION...]",
    .summary = "Compare ways to share the targets among jobs",
    .details =
        "Applications are drawn from the measured patterns, and compute and do I/O in turn. An "
        "allocator that learns sees only predictions for them.",
    .examples = "  stripecast simulate runs.csv --apps 20 --targets 20 --load 0.4\n"
                "  stripecast simulate runs.csv --placement greedy -o sharing.html\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_RUNS(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

/* stripecast train: from tables of runs to a model. */
#include <string.h>

#include <stripecast/stripecast.h>

#include "advise/model_tie.h"
#include "cli/commands.h"
#include "cli/site_flags.h"
#include "cli/table_flags.h"
#include "cli/training_flags.h"
#include "report/curves_report.h"
#include "report/model_report.h"
#include "study/held_out.h"

static struct train_flags {
    struct context context;
    struct table_options table;
    struct training_flags learning;
    struct site_request site;
    const char *output, *directory;
} options;

static struct context *const context = &options.context;

static struct measurements runs;
static struct model *model;

#define AT(field) offsetof(struct train_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "MODEL", "the file to write"),
    OPTION("algorithm", "NAME", option_algorithms, AT(learning),
           "curve (default), or rf, et, gb or knn"),
    OPTION("dir", "DIR", option_text, AT(directory), "any on the file system that was measured"),
    OPTION_ALL_TARGETS(AT(table.all_targets)),
    {0}};

static scast_status run(scast_error *err)
{
    TRY(check_output(context, options.output, "model", "MODEL", err));
    struct curve_set curves;
    TRY(load_curves(&curves, &runs, context, &options.table, err));
    TRY(model_check_input(&curves, err));
    TRY(model_tie_at_training(&runs.platform, &options.site, options.directory, options.output,
                              runs.directory, &context->notes, err));
    struct train_options training = training_in(context, options.learning.training);
    TRY(model_fit(&model, &curves, &training, err));

    struct provenance *provenance = &model->provenance;
    *provenance = (struct provenance){.sources = operands_shown(context),
                                      .runs = runs.run_count,
                                      .failed_runs = runs.failed_runs,
                                      .cached_runs = runs.cached_runs,
                                      .patterns = curves.count,
                                      .rescaled_runs = runs.rescaled_runs};
    memcpy(provenance->left_out, runs.left_out, sizeof runs.left_out);
    text_append(provenance->release, NAME_SIZE, "%s", scast_version());
    if (splits_are_possible(&curves))
        TRY(held_out_score_model(model, &curves, options.learning.folds,
                                 &(struct progress){.tell = print_progress, .context = context},
                                 err));
    TRY(model_save(model, options.output, err));
    if (context->format == FORMAT_TEXT) {
        buffer_add(&context->output, "Wrote %s\n", shown(options.output).text);
        write_screening(&context->output, &runs);
    }
    report_model(&context->output, context->format, model);
    return SCAST_OK;
}

static void release(void)
{
    model_free(model);
    measurements_free(&runs);
}

const struct command TRAIN_COMMAND = {
    .name = "train",
    .usage = "FILE... -o MODEL [OPTION...]",
    .summary = "Learn a model from benchmark runs",
    .details =
        "A table has one row a run, with a count (ost_number, stripe_count or io_nodes), a result "
        "(bandwidth or runtime), and any of nodes, procs, filestrategy, spatiality, reqsize, "
        "totaldata, operation, api, collective and stripe_size. IOR output and folders of it serve "
        "too. It ends with the model's score on patterns that were held out.",
    .examples = "  stripecast train runs.csv -o site.model\n"
                "  stripecast train a.csv b.csv --column bandwidth=speed:GB/s -o site.model\n"
                "  stripecast train runs.csv --algorithm rf --tolerance 0.05 -o forest.model\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_TRAINING(AT(learning)),
               OPTIONS_FOR_FILE_SYSTEM(AT(site)),
               OPTIONS_FOR_RUNS(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

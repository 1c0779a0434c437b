/* stripecast forecast train: from traces to a forecaster. */
#include <unistd.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/forecast_flags.h"
#include "report/forecast_report.h"

static struct forecast_train_flags {
    struct context context;
    struct fit_flags fit;
    const char *output;
} options;

static struct context *const context = &options.context;

#define AT(field) offsetof(struct forecast_train_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "MODEL", "the file to write"),
    OPTION("algorithm", "NAME", option_forecasters, AT(fit),
           "shared (default), lstm, rnn, dense, tree, linear"),
    {0}};

static scast_status run(scast_error *err)
{
    struct forecast_options *fit = &options.fit.training;
    if (fit->grid_search && fit->algorithm != FORECAST_TREE && fit->algorithm != FORECAST_DENSE)
        return FAIL(err, SCAST_EINVAL, "the paper has a grid for --algorithm tree and dense only");
    if (!options.output)
        return FAIL(err, SCAST_EINVAL, "name the model to write with -o MODEL");
    TRY(check_output(context, options.output, OUTPUT_FORECASTER, "-o", NULL, err));
    if (!file_is_stream(options.output)) {
        fit->checkpoint = arena_format(&context->arena, "%s.checkpoint", options.output);
        TRY_MEMORY(fit->checkpoint, err);
        TRY(check_output(context, fit->checkpoint, OUTPUT_CHECKPOINT, "the checkpoint", NULL, err));
    }
    struct samples samples;
    TRY(load_samples(&samples, context, &options.fit, err));
    fit->notes = &context->notes;
    fit->on_epoch = print_epoch;
    fit->context = context;
    scast_status status = forecaster_fit(&forecast_work.model, &samples, fit, err);
    print_epoch(context, 0, NAN);
    TRY(status);
    struct forecaster *model = forecast_work.model;
    if (!model->domain.has_targets && fit->targets == 0)
        note(&context->notes, NOTE_NOTICE,
             "no job names its targets, so their number is taken to be the largest stripe count, "
             "%zu; see --targets",
             model->scale.targets);
    model->sources = trace_sources(context, &options.fit.traces);
    TRY(container_save(options.output, &FORECASTER_KIND, model, err));
    if (fit->checkpoint && container_is_at(fit->checkpoint, TAG_CHECKPOINT))
        (void)unlink(fit->checkpoint); /* one that is left behind does no harm */
    if (context->format == FORMAT_TEXT)
        buffer_add(&context->output, "Wrote %s\n\n", shown(options.output).text);
    report_forecaster(&context->output, context->format, model, &samples);
    return SCAST_OK;
}

const struct command FORECAST_TRAIN_COMMAND = {
    .name = "forecast train",
    .usage = "FOLDER --step SECONDS -o MODEL [OPTION...]",
    .summary = "Learn each job's bandwidth beside the others",
    .details =
        "The folder has jobs.csv and transfers.csv; or name them with --jobs and --transfers. "
        "Training stops when held-out experiments stop improving. After a kill, the same command "
        "resumes.",
    .examples =
        "  stripecast forecast train traces --step 0.5 -o forecast.model\n"
        "  stripecast forecast train --jobs jobs.csv --transfers transfers.csv --step 1 \\\n"
        "      --algorithm lstm --sampling paper -o paper.model\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS}, OPTIONS_FOR_FIT(AT(fit)), COMMON_OPTIONS},
    .run = run,
    .release = forecast_release};

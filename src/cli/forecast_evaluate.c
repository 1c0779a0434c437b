/* stripecast forecast evaluate: scores forecasters by cross-validation. */
#include <string.h>

#include "cli/commands.h"
#include "cli/forecast_flags.h"
#include "report/forecast_evaluate_report.h"

static struct forecast_evaluate_flags {
    struct context context;
    struct fit_flags fit;
    const char *output;
    enum { BY_EXPERIMENTS, BY_SAMPLES, BY_BOTH } protocol;
    struct evaluation_options evaluation;
} options;

static struct context *const context = &options.context;

#define AT(field) offsetof(struct forecast_evaluate_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "PAGE.html", "write a page as well"),
    OPTION("algorithm", "LIST", option_forecasters, AT(fit),
           "of shared, lstm, rnn, dense, tree, linear", .max = FORECAST_ALGORITHMS),
    OPTION("protocol", "held-out|paper|both", option_choice, AT(protocol),
           "the paper's folds are of single steps"),
    OPTION("folds", "N", option_whole, AT(evaluation.folds), "default 5; paper: 10", .min = 2,
           .max = MAX_FOLDS),
    OPTION("max-jobs", "N", option_whole, AT(evaluation.max_running),
           "train only on steps with so many or fewer", .min = 1, .max = MAX_RUNNING_JOBS),
    {0}};

static scast_status run(scast_error *err)
{
    struct samples samples;
    if (options.output)
        TRY(check_output(context, options.output, OUTPUT_PAGE, "-o", NULL, err));
    TRY(load_samples(&samples, context, &options.fit, err));
    struct evaluation_options fit = options.evaluation;
    fit.training = options.fit.training;
    fit.progress = (struct progress){.tell = print_progress, .context = context};
    memcpy(fit.wanted, options.fit.wanted, sizeof fit.wanted);
    evaluation_default_algorithms(&fit, &forecast_work.trace, &context->notes);
    struct forecast_evaluation list[2];
    context->logs_stages = true;
    size_t count = options.protocol == BY_BOTH ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        fit.by_samples = i == 1 || options.protocol == BY_SAMPLES;
        TRY(evaluation_run(&list[i], &context->arena, &samples, &fit, err));
    }
    if (options.output) {
        struct buffer buffer = {0};
        write_forecast_page(&buffer, list, count, trace_sources(context, &options.fit.traces).text);
        TRY(save_buffer(&buffer, options.output, err));
    }
    report_evaluations(&context->output, context->format, list, count);
    return SCAST_OK;
}

const struct command FORECAST_EVALUATE_COMMAND = {
    .name = "forecast evaluate",
    .usage = "FOLDER --step SECONDS [-o PAGE.html] [OPTION...]",
    .summary = "Score forecasts on experiments that they have not seen",
    .details = "Beside the models stand a constant, fair share, and the same as the last step.",
    .examples =
        "  stripecast forecast evaluate traces --step 0.5 --algorithm shared\n"
        "  stripecast forecast evaluate traces --step 0.5 --protocol both -o forecast.html\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS}, OPTIONS_FOR_FIT(AT(fit)), COMMON_OPTIONS},
    .run = run,
    .release = forecast_release};

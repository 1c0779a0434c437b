/* stripecast forecast evaluate: scores forecasters on experiments that they have not seen. */
#include "cli/commands.h"
#include "cli/forecast_flags.h"
#include "report/forecast_report.h"

static struct forecast_evaluate_flags {
    struct context context;
    struct fit_flags fit;
    const char *output;
    enum { BY_EXPERIMENTS, BY_SAMPLES, BY_BOTH } protocol;
    size_t folds, max_jobs; /* each is 0 if it was not given */
} options;

static struct context *const context = &options.context;

static struct {
    struct trace trace;
} work;

enum { HELD_OUT_FOLDS = 5, PAPER_FOLDS = 10 };

#define AT(field) offsetof(struct forecast_evaluate_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "PAGE.html", "write a page as well"),
    OPTION("algorithm", "LIST", option_forecasters, AT(fit),
           "of shared, lstm, rnn, dense, tree, linear", .max = FORECAST_ALGORITHMS),
    OPTION("protocol", "held-out|paper|both", option_choice, AT(protocol),
           "the paper's folds are of single steps"),
    OPTION("folds", "N", option_whole, AT(folds), "default 5; paper: 10", .min = 2, .max = 10000),
    OPTION("max-jobs", "N", option_whole, AT(max_jobs), "train only on steps with so many or fewer",
           .min = 1, .max = MAX_RUNNING_JOBS),
    {0}};

static void choose_algorithms(bool *wanted)
{
    bool any = false;
    size_t most_jobs = 0;
    for (size_t i = 0; i < FORECAST_ALGORITHMS; i++)
        any |= wanted[i] = options.fit.wanted[i];
    for (size_t e = 0; e < work.trace.experiment_count; e++)
        most_jobs = size_max(most_jobs, work.trace.experiments[e].job_count);
    for (size_t i = 0; i < FORECAST_ALGORITHMS && !any; i++)
        wanted[i] = i == FORECAST_SHARED || most_jobs <= SLOTS;
    if (!any && most_jobs > SLOTS)
        note(
            &context->notes, NOTE_NOTICE,
            "the paper's models are left out: they have five slots, and an experiment has %zu jobs",
            most_jobs);
}

static scast_status run(scast_error *err)
{
    struct samples samples;
    TRY(load_samples(&samples, &work.trace, context, &options.fit, options.output, err));
    struct evaluation_options fit = {fit_options(context, &options.fit),
                                     .most_running = options.max_jobs,
                                     {.tell = print_progress, .context = context}};
    choose_algorithms(fit.wanted);
    struct evaluation *list = ARENA_NEW(&context->arena, struct evaluation, 2);
    if (!list)
        return FAIL_MEMORY(err);
    context->logs_stages = true;
    size_t count = options.protocol == BY_BOTH ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        fit.by_samples = i == 1 || options.protocol == BY_SAMPLES;
        fit.folds = options.folds ? options.folds : fit.by_samples ? PAPER_FOLDS : HELD_OUT_FOLDS;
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

static void release(void)
{
    trace_free(&work.trace);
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
    .release = release};

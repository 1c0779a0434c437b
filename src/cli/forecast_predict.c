/* stripecast forecast predict: each job's bandwidth, step by step. */
#include "cli/commands.h"
#include "cli/forecast_flags.h"
#include "report/forecast_predict_report.h"

static struct forecast_predict_flags {
    struct context context;
    struct trace_flags traces;
    const char *model;
    bool stream;
    double time; /* NAN if not given */
} options = {.time = NAN};

static struct context *const context = &options.context;

#define AT(field) offsetof(struct forecast_predict_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_FORECASTER(AT(model)),
    OPTION_JOBS(AT(traces.jobs)),
    OPTION_TRANSFERS(AT(traces.transfers)),
    OPTION("stream", NULL, option_switch, AT(stream), "events in, forecasts out, as lines of JSON"),
    OPTION("until", "SECONDS", option_moment, AT(time), "how far to follow jobs that still run"),
    {0}};

static scast_status print_reply(void *output, const struct stream_reply *reply, scast_error *err)
{
    report_stream_reply(output, reply);
    return print_buffer(output, err);
}

static scast_status run(scast_error *err)
{
    if (options.stream && (options.traces.jobs || options.traces.transfers ||
                           context->line.operand_count > 0 || context->format == FORMAT_CSV))
        return FAIL(err, SCAST_EINVAL, "--stream reads standard input, and writes lines of JSON");
    if (!options.stream)
        TRY(find_trace_tables(&options.traces, context, false, err));
    TRY(load_forecaster(options.model, &options.traces.table, err));
    const struct forecaster *model = forecast_work.model;
    if (options.stream)
        return stream_serve(model, stdin, print_reply, &context->output, err);
    struct timeline timeline;
    struct step_forecast *forecasts;
    TRY(load_trace(&options.traces, context, err));
    TRY(timeline_make(&timeline, &context->arena, &forecast_work.trace, model->scale.step,
                      options.time, err));
    TRY(forecast_timeline(&forecasts, &context->arena, model, &timeline, KNOWS_ALL, err));
    forecast_warn_out_of_range(model, &timeline, forecasts, &context->notes);
    return report_forecasts(&context->output, context->format, &timeline, forecasts, print_buffer,
                            err);
}

const struct command FORECAST_PREDICT_COMMAND = {
    .name = "forecast predict",
    .usage = "-m MODEL --jobs FILE [--transfers FILE] [OPTION...]",
    .summary = "Forecast each job's bandwidth, step by step",
    .details =
        "Without --transfers it goes by the settings alone. A step uses nothing later than itself. "
        "A job that still runs has an empty end_s. With --stream it reads events as lines of JSON.",
    .examples = "  stripecast forecast predict -m forecast.model --jobs jobs.csv --format csv\n"
                "  stripecast forecast predict -m forecast.model --stream <events.jsonl\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_TRACES(AT(traces.table)),
               COMMON_OPTIONS},
    .run = run,
    .release = forecast_release};

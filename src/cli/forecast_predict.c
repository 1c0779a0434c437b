/* stripecast forecast predict: each job's bandwidth, step by step. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/forecast_flags.h"
#include "report/forecast_report.h"
#include "table/trace_tables.h"

static struct forecast_predict_flags {
    struct context context;
    struct trace_flags traces;
    const char *model;
    bool stream;
    double time; /* NAN if not given */
} options = {.time = NAN};

static struct context *const context = &options.context;

static struct {
    struct trace trace;
    struct forecaster *forecaster;
    struct job_set job_set;
} work;

enum { LONGEST_LINE = 1 << 20 };

#define AT(field) offsetof(struct forecast_predict_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_FORECASTER(AT(model)),
    OPTION_JOBS(AT(traces.jobs)),
    OPTION_TRANSFERS(AT(traces.transfers)),
    OPTION("stream", NULL, option_switch, AT(stream), "events in, forecasts out, as lines of JSON"),
    OPTION("until", "SECONDS", option_moment, AT(time), "how far to follow jobs that still run"),
    {0}};

/* A line past the limit is read to its end, so that the next one is whole. */
static scast_status take_line(struct stepper *stepper, char *line, scast_error *err)
{
    if (strchr(line, '\n') || feof(stdin))
        return stream_take_line(&context->output, stepper, &work.job_set, line, err);
    bool is_long = strlen(line) + 1 == LONGEST_LINE;
    while (is_long && fgets(line, LONGEST_LINE, stdin) && !strchr(line, '\n'))
        continue;
    return FAIL(err, SCAST_EINPUT, "it %s",
                is_long ? "is past the limit of 1 MiB" : "has a NUL byte");
}

/* A bad line is answered, and ends nothing: whoever reads the forecasts depends on them. */
static scast_status serve_stream(scast_error *err)
{
    struct stepper *stepper = stepper_new(&context->arena, work.forecaster);
    char *line = ARENA_NEW(&context->arena, char, LONGEST_LINE);
    if (!stepper || !line)
        return FAIL_MEMORY(err);
    work.job_set = forecaster_job_set(work.forecaster);
    size_t refused = 0;
    for (size_t number = 1; fgets(line, LONGEST_LINE, stdin); number++) {
        scast_status status = take_line(stepper, line, err);
        if (status == SCAST_ENOMEM)
            return status;
        if (status != SCAST_OK) {
            refused++;
            text_make_printable(err->text);
            buffer_add_json(&context->output, json_pack("{s:I, s:s}", "line", (json_int_t)number,
                                                        "error", err->text));
            buffer_add(&context->output, "\n");
        }
        TRY(print_buffer(&context->output, err));
    }
    if (ferror(stdin))
        return FAIL_ERRNO(err, errno, "cannot read standard input");
    return refused ? FAIL(err, SCAST_EINPUT, "%zu line%s refused; the output has the causes",
                          refused, refused == 1 ? " was" : "s were")
                   : SCAST_OK;
}

static scast_status run(scast_error *err)
{
    if (options.stream && (options.traces.jobs || options.traces.transfers ||
                           context->line.operand_count > 0 || context->format == FORMAT_CSV))
        return FAIL(err, SCAST_EINVAL, "--stream reads standard input, and writes lines of JSON");
    if (!options.stream)
        TRY(find_trace_tables(&options.traces, context, false, err));
    TRY(load_forecaster(&work.forecaster, options.model, &options.traces.table, err));
    if (options.stream)
        return serve_stream(err);
    struct timeline timeline;
    struct cell_forecast *cells;
    TRY(trace_load(&work.trace, options.traces.jobs, options.traces.transfers,
                   &options.traces.table, &context->notes, err));
    TRY(timeline_make(&timeline, &context->arena, &work.trace, work.forecaster->scale.step,
                      options.time, err));
    TRY(forecast_timeline(&cells, &context->arena, work.forecaster, &timeline, KNOWS_ALL, err));
    warn_of_strangers(work.forecaster, &timeline, cells, &context->notes);
    report_forecasts(&context->output, context->format, &timeline, cells);
    return SCAST_OK;
}

static void release(void)
{
    job_set_free(&work.job_set);
    forecaster_free(work.forecaster);
    trace_free(&work.trace);
}

const struct command FORECAST_PREDICT_COMMAND = {
    .name = "forecast predict",
    .usage = "-m MODEL --jobs FILE [--transfers FILE] [OPTION...]",
    .summary = "Forecast each job's bandwidth, step by step",
    .details =
        "Without --transfers it goes by the settings alone. A step uses nothing later than itself. "
        "A "
        "job that still runs has an empty end_s. With --stream it reads events as lines of JSON.",
    .examples = "  stripecast forecast predict -m forecast.model --jobs jobs.csv --format csv\n"
                "  stripecast forecast predict -m forecast.model --stream <events.jsonl\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_TRACES(AT(traces.table)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

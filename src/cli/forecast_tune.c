/* stripecast forecast tune: settings for a new job beside the running ones. */
#include "base/units.h"
#include "cli/commands.h"
#include "cli/editable_output.h"
#include "cli/forecast_flags.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "fs/commands.h"
#include "lease/load_client.h"
#include "report/forecast_tune_report.h"

static struct forecast_tune_flags {
    struct context context;
    struct trace_flags traces;
    const char *model, *output, *directory, *fs_type;
    struct site_request site;
    bool is_idle;
    struct tuning_question question;
    struct count_list counts;
    uint64_t totaldata;
} options = {.question.time = NAN};

static struct context *const context = &options.context;

static const double WAIT_SECONDS = 2;

#define AT(field) offsetof(struct forecast_tune_flags, field)

static const struct option_row NEW_JOB_OPTIONS[] = {
    OPTION("nodes", "N", option_job_setting, AT(question.job), "compute nodes"),
    OPTION("procs", "N", option_job_setting, AT(question.job), "processes in all"),
    OPTION("operation", "S", option_job_setting, AT(question.job), "write or read"),
    OPTION("api", "S", option_job_setting, AT(question.job), "posix, mpiio or hdf5"),
    OPTION("reqsize", "SIZE", option_job_setting, AT(question.job), "of one request, such as 8M"),
    OPTION("totaldata", "SIZE", option_size, AT(totaldata), "of all processes together"),
    OPTION("set", "NAME=VALUE", option_job_setting, AT(question.job),
           "a setting that is fixed: chunk_size=8M"),
    {0}};

static const struct option_row OWN_OPTIONS[] = {
    OPTION_FORECASTER(AT(model)),
    OPTION("jobs", "FILE", option_input, AT(traces.jobs),
           "the running ones (default as the site shows)"),
    OPTION("idle", NULL, option_switch, AT(is_idle), "assume that no other job runs"),
    OPTION_MONITOR_STATE(AT(site.monitor_state)),
    OPTION_SERVICE(AT(site.service)),
    OPTION("at", "SECONDS", option_moment, AT(question.time),
           "the new job's start (default the last start)"),
    OPTION("placed", NULL, option_switch, AT(question.is_placed), "give it the least busy targets"),
    OPTION("tolerance", "SHARE", option_share, AT(question.tolerance),
           "of its peak to give up for others", .preset = "0.1"),
    OPTION_OUTPUT(AT(output), "FILE", "write the hints, for $ROMIO_HINTS"),
    OPTION_COUNTS(AT(counts)),
    OPTION_DIR(AT(directory)),
    OPTION_SHOWN_FS(AT(fs_type)),
    {0}};

static void init(void)
{
    options.question.job = unknown_job();
}

/* A site that does not answer must not keep a job from its settings. */
static scast_status take_running_jobs(scast_error *err)
{
    struct site site;
    struct load_source source;
    scast_error why;
    TRY(site_open(&site, &options.site, options.directory, err));
    scast_status status = load_source_of(&source, &site, WAIT_SECONDS, &why);
    if (!load_source_exists(&source))
        return SCAST_OK;
    if (status == SCAST_OK && ask_running_jobs(&forecast_work.trace, &source, &why) == SCAST_OK)
        return SCAST_OK;
    trace_free(&forecast_work.trace);
    forecast_work.trace = (struct trace){0};
    note(&context->notes, NOTE_WARNING, "the running jobs are not known, so none is assumed: %s",
         why.text);
    return SCAST_OK;
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count > 0)
        return FAIL(err, SCAST_EINVAL, "name the running jobs with --jobs FILE");
    if (options.is_idle && options.traces.jobs)
        return FAIL(err, SCAST_EINVAL, "give --jobs FILE or --idle, not both");
    if (options.output)
        TRY(check_output(context, options.output, OUTPUT_HINTS, "-o", NULL, err));
    TRY(load_forecaster(options.model, &options.traces.table, err));
    if (options.traces.jobs)
        TRY(load_trace(&options.traces, context, err));
    else if (!options.is_idle)
        TRY(take_running_jobs(err));
    struct tuning_question question = options.question;
    question.model = forecast_work.model;
    question.running = forecast_work.trace.job_count > 0 ? &forecast_work.trace : NULL;
    question.mib = options.totaldata ? (double)options.totaldata / MIB : NAN;
    question.counts = options.counts.length ? options.counts.counts : NULL;
    question.count_count = options.counts.length;
    question.seed = context->seed;
    struct tuning tuning;
    TRY(tuning_run(&tuning, &context->arena, &question, err));
    if (*tuning.outside.text)
        note(&context->notes, NOTE_WARNING, "this is outside what the model was trained on: %s",
             tuning.outside.text);
    if (options.output) {
        struct buffer hints = {0};
        write_hint_file(&hints, &tuning.chosen->job);
        TRY(save_editable(&hints, &hints, options.output, err));
    }
    report_tuning(&context->output, context->format, &tuning,
                  options.directory ? options.directory : "DIR",
                  options.fs_type ? fs_types_named(options.fs_type) : ALL_FS_TYPES);
    return SCAST_OK;
}

const struct command FORECAST_TUNE_COMMAND = {
    .name = "forecast tune",
    .usage = "-m MODEL [--jobs FILE] [OPTION...]",
    .summary = "Choose settings for a new job beside the running ones",
    .details =
        "It ranks settings, shows what each costs the others, and gives the layout command, the "
        "hints and the HDF5 values. The running jobs come from the service or the monitor. What is "
        "not said of the new job is as in training. It changes "
        "nothing.",
    .examples =
        "  stripecast forecast tune -m forecast.model --jobs running.csv --dir out/\n"
        "  stripecast forecast tune -m forecast.model --procs 64 --set chunk_size=8M -o hints\n",
    .context = &options.context,
    .groups = {{.title = "The job", .rows = NEW_JOB_OPTIONS},
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               OPTIONS_FOR_TRACES(AT(traces.table)),
               COMMON_OPTIONS},
    .run = run,
    .release = forecast_release,
    .init = init};

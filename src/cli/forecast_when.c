/* stripecast forecast when: the best start for a write within a window. */
#include <stdlib.h>

#include "advise/decide.h"
#include "advise/duration.h"
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/forecast_flags.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "lease/load_client.h"
#include "report/when_report.h"

static struct forecast_when_flags {
    struct context context;
    struct job_flags flags;
    struct site_request site;
    struct trace_flags traces;
    const char *directory, *job, *targets;
    size_t count;
    double within, alone, at, step;
} options = {.flags = JOB_FLAGS_INIT, .at = NAN};

static struct context *const context = &options.context;
static struct advisors advisors;

static const double WAIT_SECONDS = 2;

/* Traces then have a past of 16 windows. */
static const double STEPS_IN_WINDOW = 32;

enum { TRACE_GROUP = 3 };

#define AT(field) offsetof(struct forecast_when_flags, field)

static const struct option_row WRITE_OPTIONS[] = {
    OPTION("count", "N", option_whole, AT(count), "its stripe count (default as advised)", .min = 1,
           .max = MAX_COUNT),
    OPTION("on", "TARGETS", option_text, AT(targets), "its targets if known, such as 2+0+3"),
    OPTION("alone", "TIME", option_time, AT(alone), "what it takes undisturbed, if you know"),
    OPTION("job", "ID", option_text, AT(job), "leave its own load out (default the Slurm job)"),
    {0}};

static const struct option_row OWN_OPTIONS[] = {
    OPTION("within", "TIME", option_time, AT(within), "the latest start", .preset = "10min"),
    OPTION_MODEL(AT(site.model)),
    OPTION_TARGET_COUNT(AT(site.targets)),
    OPTION_DIR(AT(directory)),
    OPTION_MONITOR_STATE(AT(site.monitor_state)),
    OPTION_SERVICE(AT(site.service)),
    {0}};

static const struct option_row TRACE_OPTIONS[] = {
    OPTION_JOBS(AT(traces.jobs)),
    OPTION_TRANSFERS(AT(traces.transfers)),
    OPTION("at", "SECONDS", option_moment, AT(at), "the moment (default the last request's end)"),
    OPTION("step", "SECONDS", option_time, AT(step), "of the rhythm (default 1/32 of the window)"),
    OPTION_ENCODING(AT(traces.table.encoding)),
    {0}};

/* Fills in the size, the time alone, and the count of `write` if it has none. */
static scast_status describe_write(struct start_question *q, struct when_report *report,
                                   struct io_job *write, scast_error *err)
{
    const struct advisor *advisor = advisors.list;
    double *count = &write->setting[JOB_STRIPE_COUNT];
    struct pattern pattern = pattern_unknown();
    TRY(job_complete_pattern(&pattern, &advisor->question.pattern, advisor->job, err));
    if (!is_known(pattern.value[FEATURE_OPERATION]))
        pattern.value[FEATURE_OPERATION] = OPERATION_WRITE;
    q->mib = pattern.value[FEATURE_TOTALDATA] / MIB;
    if (!is_known(q->mib))
        return FAIL(err, SCAST_EINVAL, "give the size of the write, such as --totaldata 64G");
    q->alone = (struct estimate){NAN, NAN, NAN};
    report->alone_basis = "peak";
    if (!advisor_is_rule(advisor) && advisor->model->platform.resource == RESOURCE_TARGETS) {
        struct advice advice;
        struct question question = advisor_question(advisor, &pattern);
        question.has_current = is_known(*count);
        question.current = (struct striping){.count = question.has_current ? (uint32_t)*count : 0,
                                             .stripe_size = question.stripe_size};
        TRY(decide(&advice, &context->arena, &question, &advisor->site, advisor->model, err));
        if (advice.outlier_count > 0 && !(options.alone > 0))
            note(&context->notes, NOTE_WARNING, "the seconds are extrapolated: %s",
                 advice.outliers->reason.text);
        const struct advice_point *point = advice.has_current ? &advice.current : advice.chosen;
        q->alone = duration_of(advisor->model, &advice, point).seconds;
        report->alone_basis = is_known(q->alone.mean) ? "predicted" : "peak";
        *count = is_known(*count) ? *count : point->striping.count;
    }
    if (options.alone > 0) {
        q->alone = given_seconds(options.alone);
        report->alone_basis = "given";
    }
    if (!is_known(*count))
        return FAIL(err, SCAST_EINVAL, "give the write's --count N or its targets with --on");
    if (pattern.value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS && !write->target_count)
        *count = smaller(*count * fmax(pattern.value[FEATURE_PROCS], 1), MAX_COUNT);
    return SCAST_OK;
}

static scast_status look_at_traces(struct load_ahead *out, double *now, const struct io_job *write,
                                   const struct write_place *place, scast_error *err)
{
    const struct trace *trace = &forecast_work.trace;
    options.traces.table.all_targets = options.site.targets;
    TRY(find_trace_tables(&options.traces, context, true, err));
    TRY(load_trace(&options.traces, context, err));
    *now = is_known(options.at)       ? options.at
           : trace->request_count > 0 ? trace->requests[trace->request_count - 1].end
                                      : 0;
    struct trace_moment moment = {.trace = trace,
                                  .time = *now,
                                  .step = options.step > 0 ? options.step
                                                           : options.within / STEPS_IN_WINDOW,
                                  .targets = options.site.targets,
                                  .write = write};
    struct outlook outlook;
    TRY(outlook_of_trace(&outlook, &context->arena, &moment, err));
    TRY(outlook_foresee(&outlook, &context->arena, err));
    return load_ahead_of(out, &outlook, place, err);
}

static scast_status look_at_site(struct load_ahead *out, double *now,
                                 const struct write_place *place, scast_error *err)
{
    struct site site;
    struct load_source source;
    TRY(site_open(&site, &options.site, options.directory, err));
    TRY(load_source_of(&source, &site, WAIT_SECONDS, err));
    if (!load_source_exists(&source))
        return FAIL(err, SCAST_EINVAL,
                    "name the collector's --state or the --service, or give traces with --jobs "
                    "and --transfers");
    TRY(ask_load_ahead(out, &source, place, err));
    *now = clock_wall();
    return SCAST_OK;
}

static scast_status run(scast_error *err)
{
    uint32_t room[MAX_JOB_TARGETS];
    struct io_job write = io_job_blank();
    struct when_report report = {.asked_within = options.within,
                                 .is_traced = context->line.given[TRACE_GROUP] ||
                                              context->line.operand_count > 0};
    if (options.flags.like || options.flags.sacct || options.flags.no_traces)
        return FAIL(err, SCAST_EINVAL, "describe the write with flags, such as --totaldata 64G");
    if (options.job && (!*options.job || !text_is_printable(options.job)))
        return FAIL(err, SCAST_EINVAL, "--job needs a job's id");
    if (options.targets && io_job_set_targets(&write, room, options.targets, err) != SCAST_OK) {
        error_prefix(err, "--on: ");
        return SCAST_EINVAL;
    }
    if (options.count && write.target_count && options.count != write.target_count)
        return FAIL(err, SCAST_EINVAL, "--count is not the number of targets in --on");
    if (options.count || write.target_count)
        write.setting[JOB_STRIPE_COUNT] = (double)size_max(options.count, write.target_count);
    struct start_question question = {.within = options.within};
    /* A site's model says nothing of the file system that traces came from. */
    if (report.is_traced && !site_named_model(&options.site)) {
        advisors.list = calloc(1, sizeof *advisors.list);
        TRY_MEMORY(advisors.list, err);
        TRY(advisor_init(advisors.list, NULL, &(struct site_section){0}, err));
        advisors.list->job = &options.flags.job;
        TRY(job_question(&advisors.list->question, &advisors.list->schema, &options.flags.job,
                         err));
    } else {
        TRY(advisors_load(&advisors, &options.site, options.directory, &options.flags.job,
                          ONE_MODEL_OR_RULE, err));
    }
    TRY(describe_write(&question, &report, &write, err));
    struct write_place place = {
        .count = (size_t)write.setting[JOB_STRIPE_COUNT],
        .targets = write.target_count ? write.targets : NULL,
        .job = options.job || report.is_traced ? options.job : environment("SLURM_JOB_ID"),
        .owner = NO_USER};
    struct load_ahead ahead;
    TRY(report.is_traced ? look_at_traces(&ahead, &question.now, &write, &place, err)
                         : look_at_site(&ahead, &question.now, &place, err));
    question.seed = context->seed + (report.is_traced && !place.job ? 0 : start_seed(place.job));
    report.now = question.now;
    report.start = best_start_of(&ahead, &question);
    report_when(&context->output, context->format, &report);
    return SCAST_OK;
}

static void release(void)
{
    advisors_free(&advisors);
    forecast_release();
}

const struct command FORECAST_WHEN_COMMAND = {
    .name = "forecast when",
    .usage = "--totaldata SIZE [--count N] [--within TIME] [OPTION...]",
    .summary = "Tell the best time to start a write",
    .details = "It goes by the rhythm of the running jobs, from the monitor or from traces. It "
               "gives the seconds now and then, and says so if waiting is not worth it. It only "
               "answers, and makes nobody wait.",
    .examples = "  stripecast forecast when --totaldata 64G --count 8 --within 10min\n"
                "  stripecast forecast when --totaldata 64G --on 0+1 --alone 40s --format json\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_JOB(AT(flags)),
               {.title = "The job", .rows = WRITE_OPTIONS},
               {.title = "Options", .rows = OWN_OPTIONS},
               [TRACE_GROUP] = {.title = "From traces", .rows = TRACE_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

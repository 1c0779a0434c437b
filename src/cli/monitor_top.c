/* stripecast monitor top: who is loading which target. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/site_flags.h"
#include "lease/job_lease.h"
#include "lease/top.h"
#include "monitor/health.h"
#include "monitor/job_name.h"
#include "monitor/meter.h"
#include "output/json.h"
#include "report/top_report.h"

static struct top_flags {
    struct context context;
    struct site_request site;
    struct meter_options meter;
    const char *directory, *job, *command;
    double interval;
} options;

static struct context *const context = &options.context;
static struct meter *meter;
static struct reply reply;
static json_t *top;

static const double WAIT_SECONDS = 5;
static const double COMMAND_SECONDS = 60;

#define AT(field) offsetof(struct top_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION("job", "ID", option_text, AT(job), "show which jobs are in this one's way"),
    OPTION("state", "FOLDER", option_text, AT(site.monitor_state),
           "the collector's; else $STRIPECAST_MONITOR_STATE, else stripecast.conf"),
    OPTION_DIR(AT(directory)),
    OPTION_SERVICE(AT(site.service)),
    {0}};

static const struct option_row DUMP_OPTIONS[] = {
    OPTION("command", "COMMAND", option_text, AT(command), "prints a dump, and is run twice"),
    OPTION("interval", "TIME", option_time, AT(interval),
           "between the dumps (default: by the files' times; 5s for a command)"),
    OPTION("lustre-name", "NAME", option_text, AT(meter.filesystem),
           "of the file system, where the dumps show several"),
    OPTION("jobid-name", "TEMPLATE", option_text, AT(meter.jobid_name), "such as %j:%u:%H"),
    {0}};

static scast_status poll_dump(struct load *load, const struct dump_source *source, const char *name,
                              double time, scast_error *err)
{
    struct dump_facts facts;
    scast_status status = meter_read(&facts, meter, source, time, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(name).text);
    TRY(status);
    if (facts.damaged_lines > 0)
        note(&context->notes, NOTE_WARNING, "%s: left out %zu damaged line%s, from line %zu on",
             shown(name).text, facts.damaged_lines, plural(facts.damaged_lines),
             facts.first_damaged_line);
    struct load former = *load;
    TRY(meter_end_poll(load, &context->arena, meter, time, err));
    return health_judge(load, &context->arena, &former, NULL, err);
}

static scast_status poll_files(struct load *load, scast_error *err)
{
    double former = 0;
    for (size_t i = 0; i < context->line.operand_count; i++) {
        const char *path = context->line.operands[i];
        struct stat facts;
        if (stat(path, &facts) != 0)
            return FAIL_ERRNO(err, errno, "cannot read %s", shown(path).text);
        double time = (double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec;
        if (i > 0 && options.interval > 0)
            time = former + options.interval;
        /* A copy or a checkout gives files nearly the same time, and so absurd bandwidths. */
        else if (i > 0 && time < former + 1)
            return FAIL(err, SCAST_EINPUT,
                        "%s was not written a second or more after the dump before it; name the "
                        "older first, or give the time between them with --interval",
                        shown(path).text);
        TRY(poll_dump(load, &(struct dump_source){.path = path}, path, time, err));
        former = time;
    }
    return SCAST_OK;
}

static scast_status poll_command(struct load *load, scast_error *err)
{
    struct words words = {.arena = &context->arena};
    struct child_limits limits = {.seconds = COMMAND_SECONDS, .grace = 1};
    if (!words_split(&words, options.command) || words.count == 0)
        return FAIL(err, SCAST_EINVAL, "--command is empty, or has a quote that is not closed");
    for (int i = 0; i < 2; i++) {
        struct child child;
        if (i > 0)
            clock_sleep(options.interval > 0 ? options.interval : 5);
        double time = clock_wall();
        TRY(child_run(&child, &words, limits, err));
        if (!child_succeeded(&child))
            return child_failure(&child, &words, limits, err);
        TRY(poll_dump(load,
                      &(struct dump_source){.bytes = child.output, .size = strlen(child.output)},
                      options.command, time, err));
    }
    return SCAST_OK;
}

/* Whoever can read the dumps sees all in them. */
static scast_status top_of_dumps(scast_error *err)
{
    if (options.command ? context->line.operand_count > 0 : context->line.operand_count < 2)
        return FAIL(err, SCAST_EINVAL, "give two or more dumps, the oldest first, or --command");
    if (options.meter.jobid_name)
        TRY(jobid_name_check(options.meter.jobid_name, err));
    struct load load = {0};
    meter = meter_new(&options.meter);
    TRY_MEMORY(meter, err);
    TRY(options.command ? poll_command(&load, err) : poll_files(&load, err));
    if (load.time == 0)
        return FAIL(err, SCAST_EINPUT, "no target is in two of the dumps, so they show no load");
    struct top_question question = {
        .load = &load, .now = load.time, .sees_all = true, .job = options.job};
    return top_json(&top, &question, err);
}

/* Only the service knows the leases. The load is worth showing without them. */
static scast_status add_leases(struct top_question *question, const struct service_address *service,
                               scast_error *err)
{
    scast_error why;
    if (service_call(&reply, service, "GET", STATUS_ROUTE, NULL, WAIT_SECONDS, NULL, &why) !=
        SCAST_OK) {
        note(&context->notes, NOTE_WARNING, "no leases are shown, as the service failed: %s",
             why.text);
        return SCAST_OK;
    }
    const json_t *listed = json_object_get(reply.body, "leases");
    size_t count = json_array_size(listed);
    struct lease *leases = ARENA_NEW(&context->arena, struct lease, count);
    TRY_MEMORY(leases, err);
    for (size_t i = 0; i < count; i++)
        TRY(lease_read(&leases[count - 1 - i], &context->arena, json_array_get(listed, i), err));
    question->leases = leases;
    question->lease_count = count;
    question->knows_leases = json_number_at(reply.body, "lease_count") == (double)count;
    return SCAST_OK;
}

static scast_status top_of_folder(const char *state, const struct service_address *service,
                                  scast_error *err)
{
    struct load load;
    struct stat folder;
    TRY(load_read(&load, &context->arena, state, err));
    struct top_question question = {
        .load = &load,
        .now = clock_wall(),
        .user = geteuid(),
        .sees_all = geteuid() == 0 || (stat(state, &folder) == 0 && folder.st_uid == geteuid()),
        .job = options.job};
    if (*service->where.text)
        TRY(add_leases(&question, service, err));
    return top_json(&top, &question, err);
}

static scast_status top_of_service(const struct service_address *service, scast_error *err)
{
    struct buffer body = {0};
    buffer_add_json(&body, json_pack("{s:o}", "job", json_text(options.job)));
    scast_status status = body.failed ? FAIL_MEMORY(err)
                                      : service_call(&reply, service, "POST", TOP_ROUTE, body.text,
                                                     WAIT_SECONDS, NULL, err);
    buffer_free(&body);
    top = json_incref(reply.body);
    return status;
}

static scast_status top_of_site(scast_error *err)
{
    if (context->line.given[1])
        return FAIL(err, SCAST_EINVAL, "--%s is for dumps or --command", context->line.given[1]);
    struct site site;
    TRY(site_open(&site, &options.site, options.directory, err));
    TRY(site_check_trust(&site, err));
    const char *state = site_monitor_state(&site);
    const char *file = arena_format(&context->arena, "%s/load.json", state);
    TRY_MEMORY(file, err);
    struct service_address service = service_of_site(&site);
    int obstacle = access(file, R_OK) == 0 ? 0 : errno;
    if (*state && !obstacle)
        return top_of_folder(state, &service, err);
    if (*service.where.text)
        return top_of_service(&service, err);
    if (*state && obstacle == ENOENT)
        return top_of_folder(state, &service, err); /* says what is missing */
    if (*state)
        return FAIL_ERRNO(err, obstacle,
                          "no service is named, and only the collector's user can read %s",
                          shown(state).text);
    return FAIL(err, SCAST_EINVAL,
                "give two dumps or --command, or name the collector's --state or the --service");
}

static scast_status run(scast_error *err)
{
    if (options.job && (!*options.job || !text_is_printable(options.job)))
        return FAIL(err, SCAST_EINVAL, "--job needs a job's id");
    TRY(options.command || context->line.operand_count > 0 ? top_of_dumps(err) : top_of_site(err));
    if (json_is_true(json_object_get(top, "stale")))
        note(&context->notes, NOTE_WARNING,
             "the load is stale: it was measured at %s; see whether the collector and its sources "
             "run",
             shown(json_text_at(top, "time")).text);
    report_top(&context->output, context->format, top);
    return SCAST_OK;
}

static void release(void)
{
    meter_free(meter);
    json_decref(reply.body);
    json_decref(top);
}

const struct command MONITOR_TOP_COMMAND = {
    .name = "monitor top",
    .usage = "[OLDER_DUMP NEWER_DUMP] [OPTION...]",
    .summary = "Show who is loading which target, and who is in a job's way",
    .details =
        "It reads the collector's folder if you may, and else asks the service. You see your "
        "own jobs by name; root and the service's user see all. Without a collector, give "
        "two dumps of the counters, or a command that prints one.",
    .examples = "  stripecast monitor top\n"
                "  stripecast monitor top --job 4711\n"
                "  stripecast monitor top --command 'lctl get_param obdfilter.*.job_stats'\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               {.title = "Without a collector", .rows = DUMP_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

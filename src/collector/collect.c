/* stripecast monitor collect: takes in a site's load and its finished jobs. */
#include <string.h>

#include "cli/table_flags.h"
#include "collector/commands.h"
#include "collector/recorded.h"

static struct collect_flags {
    struct context context;
    struct site_request site;
    struct monitor_settings settings;
    struct table_options table;
    const char *path, *runs, *recording, *metrics;
    bool once, shows_names;
} options;

static struct context *const context = &options.context;
static struct site site;
static struct collector collector;
static volatile sig_atomic_t is_stopping;

static const struct monitor_settings DEFAULTS = {
    .interval = 30, .timeout = 20, .keep_jobs = 400 * DAY_SECONDS, .keep_load = 7 * DAY_SECONDS};

/* A flag sets the key of its name, or that with "monitor_" before it. */
static scast_status option_setting(void *field, const struct option_row *row, const char *text,
                                   scast_error *err)
{
    struct phrase key = phrase_of("monitor_%s", row->name);
    for (char *dash; (dash = strchr(key.text, '-'));)
        *dash = '_';
    const char *name = is_monitor_key(key.text) ? key.text : key.text + strlen("monitor_");
    return monitor_settings_set(field, "", name, text, err) == SCAST_OK ? SCAST_OK : SCAST_EINVAL;
}

#define AT(field) offsetof(struct collect_flags, field)
#define SETTING(name, value, help) OPTION(name, value, option_setting, AT(settings), help)

static const struct option_row SOURCE_OPTIONS[] = {
    SETTING("logs", "DIR", "a tree of Darshan logs"),
    SETTING("command", "COMMAND", "that prints counters, such as job_stats"),
    SETTING("file", "FILE", "or folder with such output, which is rewritten"),
    SETTING("ldms", "FILE", "or folder of LDMS's Darshan connector"),
    SETTING("prometheus", "URL", "that scrapes Lustre's or Ceph's exporter"),
    {0}};

static const struct option_row DETAIL_OPTIONS[] = {
    OPTION("dir", "DIR", option_text, AT(path), "the file system's mount; else the section's path"),
    SETTING("sacct", "FILE", "tells the nodes of the jobs"),
    SETTING("sacct-command", "COMMAND", "prints that instead"),
    SETTING("lustre-name", "NAME", "where sources show several file systems"),
    SETTING("jobid-name", "TEMPLATE", "Lustre's, such as %j:%u:%H"),
    SETTING("prometheus-ca", "FILE", "the certificates to trust"),
    SETTING("prometheus-token", "FILE", "a private file with a bearer token"),
    SETTING("prometheus-login", "FILE", "a private file with USER:PASSWORD"),
    SETTING("prometheus-labels", "LIST", "such as cluster=\"a\""),
    {0}};

static const struct option_row RECORDED_OPTIONS[] = {
    OPTION("runs", "TABLE", option_input, AT(runs), "of finished runs, as for monitor replay"),
    OPTION("recording", "DIR", option_input, AT(recording),
           "of dumps whose names begin with their times"),
    OPTION_ALL_TARGETS(AT(table.all_targets)),
    {0}};

static const struct option_row OWN_OPTIONS[] = {
    OPTION("once", NULL, option_switch, AT(once), "poll once and read the new logs, as from cron"),
    OPTION_MONITOR_STATE(AT(site.monitor_state)),
    OPTION_MODEL(AT(site.model)),
    SETTING("interval", "TIME", "between polls (default 30s)"),
    SETTING("timeout", "TIME", "for a command or a query (default 20s)"),
    SETTING("keep-jobs", "TIME", "in the store (default 400d)"),
    SETTING("keep-load", "TIME", "in the store (default 7d)"),
    OPTION("metrics", "FILE", option_text, AT(metrics), "also write them there, for node_exporter"),
    OPTION("metric-names", NULL, option_switch, AT(shows_names),
           "name users, programs and jobs in them"),
    {0}};

static void on_signal(int number)
{
    if (number != SIGPIPE) /* a closed connection is only an error of its source */
        is_stopping = true;
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction former;
        if (sigaction(numbers[i], NULL, &former) == 0 && former.sa_handler != SIG_IGN) /* nohup */
            (void)sigaction(numbers[i],
                            &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                            NULL);
    }
}

static scast_status settle_settings(struct monitor_settings *settings, bool is_recorded,
                                    scast_error *err)
{
    if (*site.section.name)
        TRY(site_check_owner(&site, "says what the collector runs, reads and writes", err));
    *settings = DEFAULTS;
    monitor_settings_overrule(settings, &site.section.monitor);
    monitor_settings_overrule(settings, &options.settings);
    if (options.path &&
        (*options.path != '/' || !text_copy(site.section.path, PATH_MAX, options.path)))
        return FAIL(err, SCAST_EINVAL, "--dir: it must be an absolute path, as the jobs see it");
    if (is_recorded && options.settings.source_count > 0)
        return FAIL(err, SCAST_EINVAL, "give --runs and --recording without live sources");
    if (!is_recorded && settings->source_count == 0)
        return FAIL(err, SCAST_EINVAL,
                    "name a source with --logs, --command, --file, --ldms or --prometheus, or in "
                    "stripecast.conf");
    if (*settings->token_file && *settings->login_file)
        return FAIL(err, SCAST_EINVAL, "give Prometheus a token or a login, not both");
    if (*settings->sacct && *settings->sacct_command)
        return FAIL(err, SCAST_EINVAL, "give sacct's file or its command, not both");
    return options.metrics
               ? check_output(context, options.metrics, OUTPUT_METRICS, "--metrics", NULL, err)
               : SCAST_OK;
}

static scast_status take_recorded(scast_error *err)
{
    if (options.runs)
        TRY(collector_take_table(&collector, options.runs, &options.table, err));
    if (options.recording)
        TRY(collector_take_recording(&collector, options.recording, err));
    return collector_publish(&collector, true, err);
}

static scast_status run(scast_error *err)
{
    if (context->line.operand_count > 0)
        return FAIL(err, SCAST_EINVAL, "say what '%s' is with a flag, such as --logs or --runs",
                    shown(context->line.operands[0]).text);
    bool is_recorded = options.runs || options.recording;
    TRY(monitor_site_open(&site, &options.site, err));
    collector = (struct collector){.site = &site,
                                   .notes = &context->notes,
                                   .stop = &is_stopping,
                                   .metrics_copy = options.metrics,
                                   .shows_names = options.shows_names};
    TRY(settle_settings(&collector.settings, is_recorded, err));
    catch_signals();
    scast_status status = collector_open(&collector, err);
    if (status == SCAST_OK && !is_recorded)
        status = collector_add_sources(&collector, err);
    if (status == SCAST_OK)
        status = is_recorded ? take_recorded(err) : collector_run(&collector, options.once, err);
    collector_close(&collector);
    size_t added = collector.intake.added;
    if (added > 0 || (status == SCAST_OK && (options.runs || collector.logs)))
        note(&context->notes, NOTE_NOTICE, "stored %zu new job%s", added, plural(added));
    return status;
}

const struct command MONITOR_COLLECT_COMMAND = {
    MONITOR_COLLECT,
    .usage = "[OPTION...]",
    .details =
        "It polls until it is stopped, and keeps what it learns in a private folder. Flags "
        "overrule stripecast.conf. Those for sources may be repeated, and replace all of the "
        "section's sources.",
    .examples = "  stripecast monitor collect --filesystem scratch\n"
                "  stripecast monitor collect --once --state monitor --logs /logs\n"
                "  stripecast monitor collect --state monitor --prometheus http://localhost:9090\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               {.title = "Sources", .rows = SOURCE_OPTIONS},
               {.title = "About the sources", .rows = DETAIL_OPTIONS},
               {.title = "Recorded data, instead of sources", .rows = RECORDED_OPTIONS},
               OPTIONS_FOR_PATTERNS(AT(table)),
               COMMON_OPTIONS_BUT_FORMAT},
    .run = run};

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stripecast/stripecast.h>

#include "base/clock.h"
#include "base/units.h"
#include "daemon/service.h"
#include "report/fields.h"

enum { EXIT_USAGE = 2, EVENTS = 4 /* three signals and a timer */ };

static const char HELP[] =
    "Usage: stripecastd --state FOLDER [--socket PATH] [--port N] [OPTION...]\n\n"
    "Shares the targets of one file system among jobs. Its model and policy are a\n"
    "section of stripecast.conf, which SIGHUP reloads. It stays in the foreground.\n\n"
    "Options:\n"
    "  --state FOLDER     for the leases and the audit log, on a local disk\n"
    "  --socket PATH      listen there; the peer's user id says who asks\n"
    "  --port N           listen on TCP; MUNGE says who asks\n"
    "  --metrics-port N   serve /metrics there, to anyone\n"
    "  --bind ADDRESS     of both ports (default 127.0.0.1)\n"
    "  --config FILE      else $STRIPECAST_CONF, else /etc/stripecast.conf\n"
    "  --filesystem NAME  the section, unless there is only one\n"
    "  --check            say whether the policy and the model load, and end\n"
    "  --version          show the release\n"
    "  -h, --help         show this\n";

void say(const char *format, ...)
{
    char line[2048] = "";
    va_list args;
    va_start(args, format);
    text_vappend(line, sizeof line, format, args);
    va_end(args);
    (void)fprintf(stderr, "stripecastd: %s\n", line); /* there is nowhere else to say so */
}

enum task { TASK_SERVE, TASK_CHECK, TASK_HELP, TASK_VERSION };

static scast_status read_options(struct daemon_options *o, enum task *task, int argc, char **argv,
                                 scast_error *err)
{
    static const struct option names[] = {{"state", 1},
                                          {"socket", 1},
                                          {"port", 1},
                                          {"metrics-port", 1},
                                          {"bind", 1},
                                          {"config", 1},
                                          {"filesystem", 1},
                                          {"check", 0, NULL, 'c'},
                                          {"help", 0, NULL, 'h'},
                                          {"version", 0, NULL, 'V'},
                                          {0}};
    const char *named = getenv("STRIPECAST_CONF");
    *o = (struct daemon_options){named && *named ? named : "/etc/stripecast.conf",
                                 .address = "127.0.0.1"};
    const char **values[] = {&o->state,   &o->socket, &o->port,      &o->metrics_port,
                             &o->address, &o->config, &o->filesystem};
    opterr = 0;
    for (int letter = 0, index = 0;
         (letter = getopt_long(argc, argv, "+:h", names, &index)) != -1;) {
        if (letter == '?' || letter == ':')
            return FAIL(err, SCAST_EINVAL, "%s %s", shown(argv[optind - 1]).text,
                        letter == ':' ? "needs a value" : "is no option");
        if (letter == 0)
            *values[index] = optarg;
        else
            *task = letter == 'c' ? TASK_CHECK : letter == 'h' ? TASK_HELP : TASK_VERSION;
    }
    double port;
    if (optind < argc)
        return FAIL(err, SCAST_EINVAL, "'%s' is no option", shown(argv[optind]).text);
    if ((o->port && !whole_parse(&port, o->port, 1, 65535)) ||
        (o->metrics_port && !whole_parse(&port, o->metrics_port, 1, 65535)))
        return FAIL(err, SCAST_EINVAL, "a port is a number from 1 to 65535");
    return *task != TASK_SERVE || (o->state && (o->socket || o->port))
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL, "give --state, and --socket or --port");
}

static scast_status load(struct service *s, scast_error *err)
{
    /* A second section that is added later must not make the choice unclear. */
    const char *name =
        s->lease_table.config ? s->lease_table.config->policy.site.name : s->options.filesystem;
    struct service_config *config;
    if (access(s->options.config, F_OK) != 0)
        return FAIL(err, SCAST_EIO, "there is no %s; name the configuration with --config",
                    shown(s->options.config).text);
    TRY(service_config_load(&config, s->options.config, name, err));
    lease_table_configure(&s->lease_table, config);
    say("[%s] is %s, with %zu of %zu targets open", shown(config->policy.site.name).text,
        config->policy.site.mode == MODE_SHADOW ? "in shadow mode"
                                                : mode_name(config->policy.site.mode),
        config->sharing.open_count, config->policy.target_count);
    return SCAST_OK;
}

static void on_event(evutil_socket_t number, short what, void *service)
{
    struct service *s = service;
    scast_error error;
    if (what & EV_TIMEOUT) {
        expire_leases(s);
        return;
    }
    if (number != SIGHUP) {
        (void)event_base_loopbreak(s->events);
        return;
    }
    if (audit_open(s, &error) != SCAST_OK) /* after it was rotated */
        say("warning: %s", error.text);
    s->counters.reloads++;
    s->reload_error = (scast_error){0};
    if (load(s, &s->reload_error) != SCAST_OK) {
        s->counters.failed_reloads++;
        say("warning: the former policy and model stay in force: %s", s->reload_error.text);
    }
    audit_record(s, "reload", json_pack("{s:o}", "cause", json_text(s->reload_error.text)));
}

static scast_status serve(struct service *s, struct event *events[EVENTS], scast_error *err)
{
    static const int SIGNALS[] = {SIGHUP, SIGTERM, SIGINT};
    if (!(s->events = event_base_new()))
        return FAIL_MEMORY(err);
    for (size_t i = 0; i <= COUNT_OF(SIGNALS); i++) {
        bool is_timer = i == COUNT_OF(SIGNALS);
        events[i] = event_new(s->events, is_timer ? -1 : SIGNALS[i],
                              is_timer ? EV_PERSIST : EV_SIGNAL | EV_PERSIST, on_event, s);
        if (!events[i] ||
            event_add(events[i], is_timer ? &(struct timeval){0, SWEEP_MICROSECONDS} : NULL) != 0)
            return FAIL_MEMORY(err);
    }
    TRY(load(s, err));
    (void)umask(0077);
    if (mkdir(s->options.state, 0700) != 0 && errno != EEXIST)
        return FAIL_ERRNO(err, errno, "cannot create %s", shown(s->options.state).text);
    TRY(store_open(&s->store, s->options.state, &s->lease_table, err));
    TRY(audit_open(s, err));
    TRY(doors_open(s, err));
    s->started = clock_wall();
    s->swept = clock_steady();
    audit_record(s, "start", json_pack("{s:I}", "leases", (json_int_t)s->lease_table.count));
    return event_base_dispatch(s->events) == 0 ? SCAST_OK
                                               : FAIL(err, SCAST_EIO, "the event loop failed");
}

int main(int argc, char **argv)
{
    static struct service service = {.audit = -1};
    struct event *events[EVENTS] = {NULL};
    enum task task = TASK_SERVE;
    scast_error error;
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    scast_status status = read_options(&service.options, &task, argc, argv, &error);
    if (status != SCAST_OK) {
        say("error: %s\nSee 'stripecastd --help'.", error.text);
        return EXIT_USAGE;
    }
    if (task == TASK_HELP || task == TASK_VERSION)
        return (task == TASK_HELP ? fputs(HELP, stdout)
                                  : printf("stripecastd %s\n", scast_version())) < 0;
    status = task == TASK_CHECK ? load(&service, &error) : serve(&service, events, &error);
    if (status != SCAST_OK)
        say("error: %s", error.text);

    doors_close(&service);
    for (size_t i = 0; i < EVENTS; i++)
        if (events[i])
            event_free(events[i]);
    if (service.events)
        event_base_free(service.events);
    store_close(service.store);
    lease_table_free(&service.lease_table);
    if (service.audit >= 0)
        close(service.audit);
    return status == SCAST_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

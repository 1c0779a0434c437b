#include "daemon/service.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/errand.h"
#include "daemon/listeners.h"
#include "daemon/routes.h"
#include "daemon/tie.h"
#include "output/json.h"
#include "site/paths.h"

/* How long a start waits for the load, so that the first jobs are decided on it. */
static const double FIRST_LOAD_SECONDS = 1;

static const double LINK_SECONDS = 2;

void service_log(const char *format, ...)
{
    char line[2048] = "";
    va_list args;
    va_start(args, format);
    text_vappend(line, sizeof line, format, args);
    va_end(args);
    (void)fprintf(stderr, "stripecastd: %s\n", line); /* there is nowhere else to say so */
}

struct link_following {
    char excluded[EXCLUDED_SIZE];
    scast_error error;
};

static void follow_links(void *task)
{
    struct link_following *f = task;
    (void)exclusions_follow_links(f->excluded, sizeof f->excluded, &f->error);
}

/* In a thread, since a mount that hangs must not stop the service. */
static void follow_excluded_links(struct site_section *site)
{
    struct link_following task = {0};
    memcpy(task.excluded, site->excluded, EXCLUDED_SIZE);
    struct errand *errand = errand_start(follow_links, NULL, &task, sizeof task);
    const struct link_following *done =
        errand && errand_await(errand, LINK_SECONDS) ? errand_task(errand) : NULL;
    if (done)
        memcpy(site->excluded, done->excluded, EXCLUDED_SIZE);
    if (!done || *done->error.text)
        service_log("warning: not all links in the excluded paths are followed: %s",
                    done ? done->error.text : "a file system does not answer");
    errand_leave(errand);
}

scast_status service_load(struct service *s, scast_error *err)
{
    /* A reload keeps to the same section, even if the file has gained others. */
    const char *name =
        s->lease_table.config ? s->lease_table.config->policy.site.name : s->options.filesystem;
    if (access(s->options.config, F_OK) != 0)
        return FAIL(err, SCAST_EIO, "there is no %s; name the configuration with --config",
                    shown(s->options.config).text);
    TRY(lease_table_configure(&s->lease_table, s->options.config, name, err));
    struct service_config *config = s->lease_table.config;
    if (*config->policy.site.excluded)
        follow_excluded_links(&config->policy.site);
    struct phrase targets = config->policy.target_count > 0
                                ? phrase_of("%zu of %zu targets open", config->sharing.open_count,
                                            config->policy.target_count)
                                : phrase_of("the targets that monitoring names");
    service_log("[%s] is %s, with %s%s", shown(config->policy.site.name).text,
                config->policy.site.mode == MODE_SHADOW ? "in shadow mode"
                                                        : mode_name(config->policy.site.mode),
                targets.text,
                !model_has_runs(config->model) ? ", and goes by rule, as it names no model" : "");
    return SCAST_OK;
}

void service_reload(struct service *s)
{
    scast_error error;
    if (audit_log_open(&s->log, s->options.state, &error) != SCAST_OK) /* after it was rotated */
        service_log("warning: %s", error.text);
    s->counters.reloads++;
    s->reload_error = (scast_error){0};
    if (service_load(s, &s->reload_error) != SCAST_OK) {
        s->counters.failed_reloads++;
        service_log("warning: the former policy and model stay in force: %s", s->reload_error.text);
    }
    audit_log_write(s, "reload", json_pack("{s:o}", "cause", json_text(s->reload_error.text)));
}

static void follow_monitoring(struct service *s, double seconds)
{
    if (!watch_update(&s->watch, &s->lease_table, seconds))
        return;
    if (*s->watch.problem.text)
        service_log("warning: going by the leases alone: %s", s->watch.problem.text);
    else if (s->lease_table.is_load_fresh)
        service_log("going by measured load");
    audit_log_write(s, "monitoring",
                    json_pack("{s:b, s:o}", "on_measured_load", s->lease_table.is_load_fresh,
                              "cause", json_text(s->watch.problem.text)));
}

static void on_event(evutil_socket_t number, short what, void *service)
{
    struct service *s = service;
    if (what & EV_TIMEOUT) {
        expire_leases(s);
        follow_monitoring(s, 0);
    } else if (number == SIGHUP) {
        service_reload(s);
    } else {
        (void)event_base_loopbreak(s->events);
    }
}

scast_status service_run(struct service *s, scast_error *err)
{
    static const int SIGNALS[] = {SIGHUP, SIGTERM, SIGINT};
    static const struct timeval SWEEP = {.tv_usec = SWEEP_MICROSECONDS};
    s->events = event_base_new();
    TRY_MEMORY(s->events, err);
    for (size_t i = 0; i <= COUNT_OF(SIGNALS); i++) {
        bool is_timer = i == COUNT_OF(SIGNALS);
        s->handlers[i] = event_new(s->events, is_timer ? -1 : SIGNALS[i],
                                   is_timer ? EV_PERSIST : EV_SIGNAL | EV_PERSIST, on_event, s);
        if (!s->handlers[i] || event_add(s->handlers[i], is_timer ? &SWEEP : NULL) != 0)
            return FAIL_MEMORY(err);
    }
    TRY(service_load(s, err));
    (void)umask(0077);
    if (mkdir(s->options.state, 0700) != 0 && errno != EEXIST)
        return FAIL_ERRNO(err, errno, "cannot create %s", shown(s->options.state).text);
    TRY(lease_store_open(&s->store, s->options.state, &s->lease_table, err));
    TRY(audit_log_open(&s->log, s->options.state, err));
    follow_monitoring(s, FIRST_LOAD_SECONDS);
    TRY(listeners_open(s, err));
    s->started = clock_wall();
    s->swept = clock_steady();
    audit_log_write(s, "start", json_pack("{s:I}", "leases", (json_int_t)s->lease_table.count));
    return event_base_dispatch(s->events) == 0 ? SCAST_OK
                                               : FAIL(err, SCAST_EIO, "the event loop failed");
}

void service_free(struct service *s)
{
    listeners_close(s);
    for (size_t i = 0; i < s->lease_table.count; i++)
        tie_free(s->lease_table.leases[i].tie);
    for (size_t i = 0; i < SERVICE_EVENTS; i++)
        if (s->handlers[i])
            event_free(s->handlers[i]);
    if (s->events)
        event_base_free(s->events);
    lease_store_close(&s->store);
    lease_table_free(&s->lease_table);
    watch_free(&s->watch);
    audit_log_close(&s->log);
}

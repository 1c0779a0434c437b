#include "daemon/service.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

void service_log(const char *format, ...)
{
    char line[2048] = "";
    va_list args;
    va_start(args, format);
    text_vappend(line, sizeof line, format, args);
    va_end(args);
    (void)fprintf(stderr, "stripecastd: %s\n", line); /* there is nowhere else to say so */
}

scast_status service_load(struct service *s, scast_error *err)
{
    /* A reload keeps to the same section, even if the file has gained others. */
    const char *name =
        s->lease_table.config ? s->lease_table.config->policy.site.name : s->options.filesystem;
    struct service_config *config;
    if (access(s->options.config, F_OK) != 0)
        return FAIL(err, SCAST_EIO, "there is no %s; name the configuration with --config",
                    shown(s->options.config).text);
    TRY(service_config_load(&config, s->options.config, name, err));
    lease_table_configure(&s->lease_table, config);
    service_log("[%s] is %s, with %zu of %zu targets open", shown(config->policy.site.name).text,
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
    if (decision_log_open(s, &error) != SCAST_OK) /* after it was rotated */
        service_log("warning: %s", error.text);
    s->counters.reloads++;
    s->reload_error = (scast_error){0};
    if (service_load(s, &s->reload_error) != SCAST_OK) {
        s->counters.failed_reloads++;
        service_log("warning: the former policy and model stay in force: %s", s->reload_error.text);
    }
    decision_log_write(s, "reload", json_pack("{s:o}", "cause", json_text(s->reload_error.text)));
}

scast_status service_run(struct service *s, scast_error *err)
{
    static const int SIGNALS[] = {SIGHUP, SIGTERM, SIGINT};
    static const struct timeval SWEEP = {.tv_usec = SWEEP_MICROSECONDS};
    if (!(s->events = event_base_new()))
        return FAIL_MEMORY(err);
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
    TRY(decision_log_open(s, err));
    TRY(listeners_open(s, err));
    s->started = clock_wall();
    s->swept = clock_steady();
    decision_log_write(s, "start", json_pack("{s:I}", "leases", (json_int_t)s->lease_table.count));
    return event_base_dispatch(s->events) == 0 ? SCAST_OK
                                               : FAIL(err, SCAST_EIO, "the event loop failed");
}

void service_free(struct service *s)
{
    listeners_close(s);
    for (size_t i = 0; i < SERVICE_EVENTS; i++)
        if (s->handlers[i])
            event_free(s->handlers[i]);
    if (s->events)
        event_base_free(s->events);
    lease_store_close(s->store);
    lease_table_free(&s->lease_table);
    if (s->log_fd >= 0)
        close(s->log_fd);
}

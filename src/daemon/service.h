/* The state and the event loop of stripecastd. One thread serves every client, so no handler may
 * wait for a client, for munged or for monitoring. */
#pragma once

#include <event2/event.h>

#include "daemon/audit_log.h"
#include "daemon/store.h"
#include "daemon/watch.h"

enum { SWEEP_MICROSECONDS = 500000 }; /* between two searches for expired leases */
enum { SERVICE_EVENTS = 4 };          /* three signals and the timer of that search */

struct service_options {
    const char *config, *filesystem, *state, *socket, *address;
    size_t port, metrics_port; /* 0 for none */
    bool only_checks, wants_version;
};

enum { LATENCY_BUCKETS = 6, MAX_REPLY_CODE = 599 };

struct service_counters {
    uint64_t replies[MAX_REPLY_CODE + 1];
    uint64_t granted, released, expired, reloads, failed_reloads, cut_off, failed_writes;
    uint64_t decisions[LATENCY_BUCKETS]; /* a cumulative histogram of their seconds */
    double decision_seconds;
};

/* Starts as {0}, with its options. */
struct service {
    struct service_options options;
    struct event_base *events;
    struct event *handlers[SERVICE_EVENTS];
    bool has_munge_failed; /* since the last sweep */
    struct lease_table lease_table;
    struct lease_store store;
    struct watch watch;
    size_t spare_ties; /* descriptors that ties may still take, without starving requests */
    struct audit_log log;
    double started, swept;    /* since 1970, and on the steady clock */
    scast_error reload_error; /* its text is "" unless the last reload failed */
    struct service_counters counters;
};

/* Loads the policy and the model. After a failure the former ones stay in force. */
scast_status service_load(struct service *service, scast_error *err);

/* The same while it serves, as on SIGHUP. A failure is left in `reload_error`. */
void service_reload(struct service *service);

/* Serves until SIGTERM or SIGINT. */
scast_status service_run(struct service *service, scast_error *err);
void service_free(struct service *service);

/* Writes a line to standard error. */
void service_log(const char *format, ...) PRINTF_LIKE(1, 2);

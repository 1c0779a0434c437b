/* stripecastd. One thread serves all, and no handler waits for a client or for munged. */
#ifndef DAEMON_SERVICE_H
#define DAEMON_SERVICE_H

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>

#include "lease/lease_table.h"
#include "output/buffer.h"

struct daemon_options {
    const char *config, *filesystem, *state, *socket, *address;
    const char *port, *metrics_port; /* NULL for none */
};

enum door_kind { DOOR_SOCKET, DOOR_TCP, DOOR_METRICS, DOORS };

enum { LATENCY_BUCKETS = 6, HIGHEST_REPLY = 600, SWEEP_MICROSECONDS = 500000, REQUEST_SECONDS = 2 };

struct counters {
    uint64_t replies[HIGHEST_REPLY];
    uint64_t granted, released, expired, reloads, failed_reloads, cut_off, failed_writes;
    uint64_t decisions[LATENCY_BUCKETS]; /* by the seconds that they took */
    double decision_seconds;
};

struct service {
    struct daemon_options options;
    struct event_base *events;
    struct door {
        struct service *service;
        enum door_kind kind;
        struct evhttp *http;
    } doors[DOORS];
    struct checker *checker; /* NULL without the TCP door */
    bool has_munge_failed;   /* since the last sweep */
    double *request_starts;  /* for each file descriptor; 0 between requests */
    size_t most_descriptors;
    struct lease_table lease_table;
    struct store *store;
    int audit; /* a file descriptor */
    bool is_audit_failing;
    double started, swept;
    scast_error reload_error; /* its text is "" unless the last reload failed */
    struct counters counters;
};

/* main.c: a line on standard error. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* doors.c */
scast_status doors_open(struct service *service, scast_error *err);
void doors_close(struct service *service);

/* routes.c */
struct visit {
    const char *method, *route, *body;
    size_t size;
    uint32_t user;
    bool has_left; /* the client gave up waiting, so nobody would use a lease */
};

/* NULL if memory ran out. */
json_t *answer_visit(enum reply_code *code, struct service *service, const struct visit *visit);
void expire_leases(struct service *service);

/* checker.c. The handler gets each request that was submitted, later, on the event loop. */
struct identity {
    scast_status status;
    scast_error error;
    uint32_t user;
};

typedef void identity_handler(struct evhttp_request *request, const struct identity *who,
                              void *context);

scast_status checker_open(struct checker **out, struct event_base *events,
                          identity_handler *handler, void *context, scast_error *err);
scast_status checker_submit(struct checker *checker, struct evhttp_request *request,
                            const struct visit *visit, const char *munge_socket, scast_error *err);
void checker_close(struct checker *checker);

/* status.c */
json_t *status_json(const struct service *service, uint32_t user);
void write_metrics(struct buffer *buffer, const struct service *service);
void count_decision(struct counters *counters, double seconds);

/* audit.c. A record that cannot be written is counted, and holds no job up. The second takes over
 * `details`. */
scast_status audit_open(struct service *service, scast_error *err);
void audit_record(struct service *service, const char *event, json_t *details);

/* store.c: the leases in SQLite. Opening reads them into the book, and keeps other services out. */
scast_status store_open(struct store **out, const char *folder, struct lease_table *lease_table,
                        scast_error *err);
scast_status store_add(struct store *store, const struct lease *lease, scast_error *err);
scast_status store_remove(struct store *store, uint64_t id, scast_error *err);
void store_close(struct store *store);

#endif

#include "daemon/routes.h"

#include <string.h>
#include <unistd.h>

#include <stripecast/stripecast.h>

#include "base/clock.h"
#include "base/units.h"
#include "daemon/service_metrics.h"
#include "daemon/tie.h"
#include "lease/lease_decision.h"
#include "lease/load_answers.h"
#include "lease/measured_load.h"
#include "lease/top.h"
#include "monitor/history.h"
#include "report/fields.h"

/* The leases in a status. A longer list would keep the jobs waiting. */
enum { MAX_STATUS_LEASES = 500 };

static json_t *refusal(enum reply_code *code, enum reply_code kind, const char *cause)
{
    *code = kind;
    return json_pack("{s:o}", "error", json_text(cause));
}

/* Only root and the service's own user see other people's jobs. */
static bool sees_all(uint32_t user)
{
    return user == 0 || user == geteuid();
}

/* Says what the decisions go by, and why if monitoring is set up and fails. */
static json_t *with_load_basis(json_t *answer, const struct service *s)
{
    answer = json_with(answer, "decides_on",
                       json_string(s->lease_table.is_load_fresh ? "measured load" : "leases"));
    return json_with(answer, "monitor_error", json_text(s->watch.problem.text));
}

static scast_status store_lease(struct service *s, const struct lease *lease, scast_error *err)
{
    TRY(lease_table_add(&s->lease_table, lease, err));
    scast_status status = lease_store_put(&s->store, lease, err);
    if (status != SCAST_OK) {
        lease_table_remove(&s->lease_table, lease_table_find(&s->lease_table, lease->id));
        error_prefix(err, "the lease cannot be stored: ");
        s->counters.failed_writes++;
    }
    return status;
}

/* A lease that cannot be removed from the database comes back after a restart, and expires then. */
static void record_end(struct service *s, const struct lease *lease, const char *event)
{
    tie_free(lease->tie);
    s->counters.failed_writes += lease_store_remove(&s->store, lease->id, NULL) != SCAST_OK;
    audit_log_write(
        s, event,
        json_pack("{s:I, s:I}", "lease", (json_int_t)lease->id, "user", (json_int_t)lease->user));
}

static void release_lease(struct service *s, struct lease *lease)
{
    s->counters.released++;
    record_end(s, lease, "release");
    lease_table_remove(&s->lease_table, lease);
}

static void tie_if_asked(struct service *s, struct lease *lease, struct http_request *http,
                         const json_t *body)
{
    http->is_tied = json_is_true(json_object_get(body, "tied")) && !http->has_left;
    if (http->is_tied)
        tie_lease(s, lease, http->fd, release_lease);
}

static json_t *refuse_lease(enum reply_code *code, struct service *s,
                            const struct lease_request *request, uint32_t user, const char *cause)
{
    /* A job that runs without a lease tries again and again, which would flood the log. */
    if (!request->booking.count)
        audit_log_refusal(s, user, request->job, request->directory, cause);
    const struct lease *sibling =
        *code == REPLY_OVER_QUOTA ? lease_table_sibling(&s->lease_table, request->directory, user)
                                  : NULL;
    json_t *answer = refusal(code, *code, cause);
    return sibling ? refusal_with_striping(answer, sibling->booking.asked) : answer;
}

static json_t *grant_lease(enum reply_code *code, struct arena *arena, struct service *s,
                           struct http_request *http, json_t *json)
{
    struct lease_request request;
    struct lease lease;
    struct grant grant;
    scast_error why;
    if (request_read(&request, arena, json, s->lease_table.config->model, &why) != SCAST_OK)
        return refusal(code, REPLY_MALFORMED, why.text);
    if (lease_decide(&lease, &grant, code, arena, &s->lease_table, &request, http->user, &why) !=
            SCAST_OK ||
        store_lease(s, &lease, &why) != SCAST_OK)
        return refuse_lease(code, s, &request, http->user, why.text);
    json_t *details = json_with(lease_json(&lease), "alone_count", json_integer(grant.alone_count));
    details = json_with(details, "pattern",
                        json_pattern(request.question.schema, &request.question.pattern));
    audit_log_write(
        s,
        grant.is_shadow         ? "shadow"
        : request.booking.count ? "book"
                                : "grant",
        json_with(details, "on_measured_load", json_boolean(s->lease_table.is_load_fresh)));
    s->counters.granted++;
    tie_if_asked(s, lease_table_find(&s->lease_table, lease.id), http, json);
    *code = REPLY_GRANTED;
    return with_load_basis(grant_json(&grant), s);
}

static json_t *post_lease(enum reply_code *code, struct service *s, struct http_request *http)
{
    if (http->has_left)
        return refusal(code, REPLY_UNAVAILABLE, "the connection was closed before the answer");
    double start = clock_steady();
    json_error_t why;
    json_t *json = json_loadb(http->body, http->size, 0, &why);
    if (!json)
        return refusal(code, REPLY_MALFORMED, phrase_of("it is no JSON: %s", why.text).text);
    struct arena arena = {0};
    json_t *answer = grant_lease(code, &arena, s, http, json);
    if (*code != REPLY_GRANTED)
        answer = json_with(answer, "shadow",
                           json_boolean(s->lease_table.config->policy.site.mode == MODE_SHADOW));
    arena_free(&arena);
    json_decref(json);
    count_decision(&s->counters, clock_steady() - start);
    return answer;
}

static void record_expiry(void *service, const struct lease *lease)
{
    struct service *s = service;
    s->counters.expired++;
    record_end(s, lease, "expire");
}

void expire_leases(struct service *service)
{
    /* While the service stood still, no job could renew. */
    double now = clock_steady();
    double pause = now - service->swept;
    service->swept = now;
    for (size_t i = 0; i < service->lease_table.count && pause > 2e-6 * SWEEP_MICROSECONDS; i++)
        service->lease_table.leases[i].expires += pause;
    /* While munged failed, no job on another node could renew either. */
    for (size_t i = 0; i < service->lease_table.count && service->has_munge_failed; i++)
        lease_table_renew(&service->lease_table, &service->lease_table.leases[i]);
    service->has_munge_failed = false;
    lease_table_sweep(&service->lease_table, record_expiry, service);
}

static bool is_same_booking(const struct booking *a, const struct booking *b)
{
    if (a->count != b->count || striping_compare(&a->asked, &b->asked) != 0)
        return false;
    return a->targets && b->targets
               ? memcmp(a->targets, b->targets, a->count * sizeof *a->targets) == 0
               : a->targets == b->targets;
}

static scast_status correct_lease(struct service *s, struct lease *lease, struct arena *arena,
                                  json_t *json, scast_error *err)
{
    const struct service_config *config = s->lease_table.config;
    struct lease_request request;
    struct lease corrected;
    TRY(request_read(&request, arena, json, config->model, err));
    if (!request.booking.count || is_same_booking(&request.booking, &lease->booking))
        return SCAST_OK;
    TRY(lease_book(&corrected, &(struct grant){0}, arena, config, &request, err));
    TRY(lease_table_correct(&s->lease_table, lease, &corrected, err));
    s->counters.failed_writes += lease_store_put(&s->store, lease, NULL) != SCAST_OK;
    audit_log_write(s, "correct", lease_json(lease));
    return SCAST_OK;
}

/* The lease is renewed whatever its body holds. */
static json_t *renew_lease(enum reply_code *code, struct service *s, struct http_request *http,
                           struct lease *lease)
{
    json_t *json = json_loadb(http->body, http->size, 0, NULL);
    struct arena arena = {0};
    scast_error why;
    lease_table_renew(&s->lease_table, lease);
    tie_if_asked(s, lease, http, json);
    scast_status status =
        json_object_get(json, "has") ? correct_lease(s, lease, &arena, json, &why) : SCAST_OK;
    arena_free(&arena);
    json_decref(json);
    if (status != SCAST_OK)
        return refusal(code, status == SCAST_ENOMEM ? REPLY_UNAVAILABLE : REPLY_MALFORMED,
                       why.text);
    return json_pack("{s:f}", "lease_s", s->lease_table.config->policy.lease_seconds);
}

static json_t *change_lease(enum reply_code *code, struct service *s, struct http_request *http,
                            const char *number)
{
    double id;
    bool is_number = !number[strspn(number, "0123456789")] && whole_parse(&id, number, 1, 9e15);
    struct lease *lease = is_number ? lease_table_find(&s->lease_table, (uint64_t)id) : NULL;
    if (!word_in(http->method, "PUT DELETE"))
        return refusal(code, REPLY_WRONG_METHOD, "PUT renews a lease, and DELETE releases it");
    if (!lease)
        return refusal(code, REPLY_NOT_FOUND, "there is no such lease; it may have expired");
    if (lease->user != http->user)
        return refusal(code, REPLY_FORBIDDEN, "that lease is another user's");
    if (*http->method == 'P')
        return renew_lease(code, s, http, lease);
    release_lease(s, lease);
    return json_object();
}

static json_t *status_json(const struct service *s, uint32_t user)
{
    const struct service_config *config = s->lease_table.config;
    const struct policy *policy = &config->policy;
    json_t *leases = json_array();
    for (size_t i = s->lease_table.count; i-- > 0 && json_array_size(leases) < MAX_STATUS_LEASES;)
        if (sees_all(user) || user == s->lease_table.leases[i].user)
            leases = json_then(leases, lease_json(&s->lease_table.leases[i]));
    json_t *targets = json_array();
    for (size_t t = 0; t < policy->target_count; t++)
        targets = json_then(
            targets, json_pack("{s:I, s:s, s:f, s:o}", "target", (json_int_t)policy->targets[t].id,
                               "state", state_of_target(config, t), "load", leased_load(config, t),
                               "measured_mib_s", json_figure(config->measured[t].mib_s)));
    json_t *status = json_pack(
        "{s:s, s:o, s:s, s:s, s:o, s:I, s:I, s:I, s:I, s:s, s:o, s:o}", "release", scast_version(),
        "filesystem", json_text(policy->site.name), "mode", mode_name(policy->site.mode), "since",
        time_shown(s->started).text, "reload_error", json_text(s->reload_error.text), "lease_count",
        (json_int_t)s->lease_table.count, "granted", (json_int_t)s->counters.granted, "expired",
        (json_int_t)s->counters.expired, "failed_writes", (json_int_t)s->counters.failed_writes,
        "basis", "predicted", "leases", leases, "targets", targets);
    double target_mib_s = larger(config->model_target_mib_s, load_peak_mib_s(s->lease_table.load));
    return with_load_basis(json_with(status, "target_mib_s", json_figure(target_mib_s)), s);
}

static json_t *top_answer(enum reply_code *code, const struct service *s,
                          const struct http_request *http)
{
    const struct lease_table *table = &s->lease_table;
    if (!table->load)
        return refusal(code, REPLY_UNAVAILABLE,
                       *s->watch.problem.text ? s->watch.problem.text
                                              : "its section of stripecast.conf has no monitoring");
    json_t *body = json_loadb(http->body, http->size, 0, NULL);
    struct top_question question = {.load = table->load,
                                    .now = clock_wall(),
                                    .leases = table->leases,
                                    .lease_count = table->count,
                                    .knows_leases = true,
                                    .user = http->user,
                                    .sees_all = sees_all(http->user),
                                    .job = json_string_value(json_object_get(body, "job"))};
    json_t *answer = NULL;
    scast_error why;
    scast_status status = top_json(&answer, &question, &why);
    json_decref(body);
    return status == SCAST_OK
               ? answer
               : refusal(code, status == SCAST_ENOMEM ? REPLY_UNAVAILABLE : REPLY_NOT_FOUND,
                         why.text);
}

static json_t *post_outlook(enum reply_code *code, const struct service *s,
                            const struct http_request *http)
{
    if (s->watch.outlook.time == 0)
        return refusal(code, REPLY_UNAVAILABLE,
                       *s->watch.problem.text ? s->watch.problem.text
                                              : "no monitor has published an outlook");
    json_t *body = json_loadb(http->body, http->size, 0, NULL);
    json_t *answer = NULL;
    scast_error why;
    scast_status status =
        outlook_answer(&answer, &s->watch.outlook, body,
                       sees_all(http->user) ? NO_USER : (int64_t)http->user, &why);
    json_decref(body);
    return status == SCAST_OK
               ? answer
               : refusal(code, status == SCAST_ENOMEM ? REPLY_UNAVAILABLE : REPLY_MALFORMED,
                         why.text);
}

static json_t *running_answer(const struct lease_table *table, uint32_t user)
{
    return running_jobs_json(
        &(struct top_question){.load = table->is_load_fresh ? table->load : NULL,
                               .leases = table->leases,
                               .lease_count = table->count,
                               .user = user,
                               .sees_all = sees_all(user)});
}

static json_t *history_answer(enum reply_code *code, struct service *s, uint32_t user,
                              const char *name)
{
    json_t *history;
    scast_error why;
    if (watch_read_history(&history, &s->watch, &s->lease_table, user, name, &why) != SCAST_OK)
        return refusal(code, REPLY_UNAVAILABLE, why.text);
    return history ? history : refusal(code, REPLY_NOT_FOUND, "you have no such history");
}

static json_t *reload_answer(enum reply_code *code, struct service *s, uint32_t user)
{
    if (!sees_all(user))
        return refusal(code, REPLY_FORBIDDEN, "only root and the service's user may reload it");
    service_reload(s);
    return *s->reload_error.text ? refusal(code, REPLY_UNAVAILABLE, s->reload_error.text)
                                 : json_object();
}

json_t *routes_answer(enum reply_code *code, struct service *s, struct http_request *http)
{
    *code = REPLY_OK;
    if (strcmp(http->route, LEASES_ROUTE) == 0)
        return strcmp(http->method, "POST") == 0
                   ? post_lease(code, s, http)
                   : refusal(code, REPLY_WRONG_METHOD, "POST asks for a lease");
    if (strncmp(http->route, LEASES_ROUTE "/", sizeof LEASES_ROUTE) == 0)
        return change_lease(code, s, http, http->route + sizeof LEASES_ROUTE);
    if (strcmp(http->route, STATUS_ROUTE) == 0)
        return strcmp(http->method, "GET") == 0 ? status_json(s, http->user)
                                                : refusal(code, REPLY_WRONG_METHOD, "use GET");
    if (strcmp(http->route, TOP_ROUTE) == 0)
        return word_in(http->method, "GET POST")
                   ? top_answer(code, s, http)
                   : refusal(code, REPLY_WRONG_METHOD, "use GET, or POST to name a job");
    if (strcmp(http->route, OUTLOOK_ROUTE) == 0)
        return strcmp(http->method, "POST") == 0 ? post_outlook(code, s, http)
                                                 : refusal(code, REPLY_WRONG_METHOD, "use POST");
    if (strcmp(http->route, RUNNING_ROUTE) == 0)
        return strcmp(http->method, "GET") == 0 ? running_answer(&s->lease_table, http->user)
                                                : refusal(code, REPLY_WRONG_METHOD, "use GET");
    if (strcmp(http->route, RELOAD_ROUTE) == 0)
        return strcmp(http->method, "POST") == 0 ? reload_answer(code, s, http->user)
                                                 : refusal(code, REPLY_WRONG_METHOD, "use POST");
    if (strncmp(http->route, HISTORY_ROUTE, strlen(HISTORY_ROUTE)) == 0)
        return strcmp(http->method, "GET") == 0
                   ? history_answer(code, s, http->user, http->route + strlen(HISTORY_ROUTE))
                   : refusal(code, REPLY_WRONG_METHOD, "use GET");
    return refusal(code, REPLY_NOT_FOUND,
                   "the routes are " LEASES_ROUTE ", " STATUS_ROUTE ", " TOP_ROUTE
                   ", " OUTLOOK_ROUTE ", " RUNNING_ROUTE ", " RELOAD_ROUTE ", " HISTORY_ROUTE
                   "NAME and /metrics");
}

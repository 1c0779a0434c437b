#include "daemon/routes.h"

#include <string.h>

#include "base/clock.h"
#include "base/units.h"

#include "daemon/service.h"
#include "lease/decision.h"
#include "report/fields.h"

static json_t *refusal(enum reply_code *code, enum reply_code kind, const char *cause)
{
    *code = kind;
    return json_pack("{s:o}", "error", json_text(cause));
}

static scast_status keep(struct service *s, const struct lease *lease, scast_error *err)
{
    TRY(lease_table_add(&s->lease_table, lease, err));
    scast_status status = lease_store_add(s->store, lease, err);
    if (status != SCAST_OK) {
        lease_table_remove(&s->lease_table, lease_table_find(&s->lease_table, lease->id));
        error_prefix(err, "the lease cannot be stored: ");
        s->counters.failed_writes++;
    }
    return status;
}

static scast_status grant_lease(json_t **out, enum reply_code *code, struct arena *arena,
                                struct service *s, json_t *json, uint32_t user, scast_error *err)
{
    struct lease_request request;
    struct lease lease;
    struct grant grant;
    *code = REPLY_MALFORMED;
    TRY(request_read(&request, arena, json, s->lease_table.config->model, err));
    scast_status status =
        lease_decide(&lease, &grant, code, arena, &s->lease_table, &request, user, err);
    status = status == SCAST_OK ? keep(s, &lease, err) : status;
    if (status != SCAST_OK) {
        decision_log_write(s, "refuse",
                           json_pack("{s:I, s:o, s:o, s:o}", "user", (json_int_t)user, "job",
                                     json_text(request.job), "directory",
                                     json_text(request.directory), "cause", json_text(err->text)));
        return status;
    }
    json_t *details = json_with(lease_json(&lease), "alone_count", json_integer(grant.alone_count));
    details = json_with(details, "pattern",
                        json_pattern(request.question.schema, &request.question.pattern));
    decision_log_write(s, grant.is_shadow ? "shadow" : "grant", details);
    s->counters.granted++;
    *code = REPLY_GRANTED;
    *out = grant_json(&grant);
    return SCAST_OK;
}

static json_t *post_lease(enum reply_code *code, struct service *s, const struct http_request *http)
{
    if (http->has_left)
        return refusal(code, REPLY_UNAVAILABLE, "the connection was closed before the answer");
    double start = clock_steady();
    json_error_t why;
    json_t *json = json_loadb(http->body, http->size, 0, &why);
    if (!json)
        return refusal(code, REPLY_MALFORMED, phrase_of("it is no JSON: %s", why.text).text);
    struct arena arena = {0};
    scast_error error;
    json_t *answer = NULL;
    if (grant_lease(&answer, code, &arena, s, json, http->user, &error) != SCAST_OK)
        answer = json_with(refusal(code, *code, error.text), "shadow",
                           json_boolean(s->lease_table.config->policy.site.mode == MODE_SHADOW));
    arena_free(&arena);
    json_decref(json);
    metrics_count_decision(&s->counters, clock_steady() - start);
    return answer;
}

/* A lease that cannot be removed from the database comes back after a restart, and expires then. */
static void record_end(struct service *s, const struct lease *lease, const char *event)
{
    s->counters.failed_writes += lease_store_remove(s->store, lease->id, NULL) != SCAST_OK;
    decision_log_write(
        s, event,
        json_pack("{s:I, s:I}", "lease", (json_int_t)lease->id, "user", (json_int_t)lease->user));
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

static json_t *change_lease(enum reply_code *code, struct service *s,
                            const struct http_request *http, const char *number)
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
    if (*http->method == 'P') {
        lease_table_renew(&s->lease_table, lease);
        return json_pack("{s:f}", "lease_s", s->lease_table.config->policy.lease_seconds);
    }
    s->counters.released++;
    record_end(s, lease, "release");
    lease_table_remove(&s->lease_table, lease);
    return json_object();
}

json_t *routes_answer(enum reply_code *code, struct service *s, const struct http_request *http)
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
    return refusal(code, REPLY_NOT_FOUND,
                   "the routes are " LEASES_ROUTE ", " STATUS_ROUTE " and /metrics");
}

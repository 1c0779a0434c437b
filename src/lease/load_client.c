#include "lease/load_client.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/errand.h"
#include "lease/job_lease.h"
#include "lease/load_answers.h"
#include "output/json.h"

/* A slow target takes three times as long, as if two more jobs filled it. */
static const double SLOW_LOAD = 2;

scast_status load_source_of(struct load_source *out, const struct site *site, double seconds,
                            scast_error *err)
{
    *out = (struct load_source){.service = service_of_site(site), .seconds = seconds};
    text_append(out->state, sizeof out->state, "%s", site_monitor_state(site));
    return *site->section.service.text || *site->section.monitor_state
               ? site_check_owner(site, "says where the load is", err)
               : SCAST_OK;
}

/* The folder gives the same JSON as the service's route would. */
struct folder_question {
    char state[PATH_MAX];
    const char *route;
    json_t *request, *answer;
    scast_status status;
    scast_error error;
};

static scast_status answer_from_folder(struct folder_question *q, struct arena *arena)
{
    struct stat folder;
    bool sees_all = geteuid() == 0 || (stat(q->state, &folder) == 0 && folder.st_uid == geteuid());
    if (strcmp(q->route, OUTLOOK_ROUTE) == 0) {
        struct outlook outlook;
        TRY(outlook_read(&outlook, arena, q->state, &q->error));
        return outlook_answer(&q->answer, &outlook, q->request,
                              sees_all ? NO_USER : (int64_t)geteuid(), &q->error);
    }
    struct load load;
    TRY(load_read(&load, arena, q->state, &q->error));
    if (load_is_stale(&load, clock_wall()))
        return FAIL(&q->error, SCAST_EIO, "the load is stale: it was measured at %s",
                    time_shown(load.time).text);
    q->answer = strcmp(q->route, STATUS_ROUTE) == 0
                    ? measured_targets_json(&load)
                    : running_jobs_json(&(struct top_question){
                          .load = &load, .user = geteuid(), .sees_all = sees_all});
    return q->answer ? SCAST_OK : FAIL_MEMORY(&q->error);
}

static void read_folder(void *task)
{
    struct folder_question *q = task;
    struct arena arena = {0};
    q->status = answer_from_folder(q, &arena);
    arena_free(&arena);
}

static void release_question(void *task)
{
    struct folder_question *q = task;
    json_decref(q->request);
    json_decref(q->answer);
}

static scast_status ask_folder(json_t **out, const char *state, const char *route,
                               const json_t *request, double seconds, scast_error *err)
{
    struct folder_question question = {.route = route, .request = json_deep_copy(request)};
    text_append(question.state, sizeof question.state, "%s", state);
    struct errand *errand = errand_start(read_folder, release_question, &question, sizeof question);
    if (!errand) {
        json_decref(question.request);
        return FAIL(err, SCAST_ENOMEM, "cannot start the thread that reads the load");
    }
    struct folder_question *done = errand_await(errand, seconds) ? errand_task(errand) : NULL;
    scast_status status =
        !done ? FAIL(err, SCAST_EIO, "%s could not be read in time", shown(state).text)
        : done->status != SCAST_OK ? FAIL(err, done->status, "%s", done->error.text)
                                   : SCAST_OK;
    if (status == SCAST_OK) {
        *out = done->answer;
        done->answer = NULL;
    }
    errand_leave(errand);
    return status;
}

/* With a request it is a POST. The caller frees `*out`, which is NULL after a failure. */
static scast_status ask(json_t **out, const struct load_source *source, const char *route,
                        const json_t *request, scast_error *err)
{
    *out = NULL;
    if (!load_source_exists(source))
        return FAIL(err, SCAST_EINPUT,
                    "no load is known here: stripecast.conf names no monitor_state and no service");
    double end = clock_steady() + source->seconds;
    bool has_service = *source->service.where.text;
    /* Only the service knows the leases, and so the jobs where the monitor knows none. */
    bool prefers_service = has_service && strcmp(route, RUNNING_ROUTE) == 0;
    if (*source->state && !prefers_service) {
        scast_status status = ask_folder(out, source->state, route, request,
                                         source->seconds / (has_service ? 2 : 1), err);
        if (status == SCAST_OK || !has_service)
            return status;
    }
    char *body = request ? json_dumps(request, JSON_COMPACT) : NULL;
    TRY_MEMORY(body || !request, err);
    struct reply reply;
    scast_status status = service_call(&reply, &source->service, body ? "POST" : "GET", route, body,
                                       end - clock_steady(), NULL, err);
    free(body);
    if (status == SCAST_OK) {
        *out = reply.body;
        return SCAST_OK;
    }
    json_decref(reply.body);
    return prefers_service && *source->state &&
                   ask_folder(out, source->state, route, request, end - clock_steady(), NULL) ==
                       SCAST_OK
               ? SCAST_OK
               : status;
}

static scast_status read_present_load(struct present_load *out, struct arena *arena,
                                      const json_t *status, scast_error *err)
{
    const json_t *targets = json_object_get(status, "targets");
    *out = (struct present_load){
        .is_measured = strcmp(json_text_at(status, "decides_on"), "measured load") == 0,
        .target_mib_s = fmax(json_number_at(status, "target_mib_s"), 0),
        .loads = ARENA_NEW(arena, double, json_array_size(targets))};
    TRY_MEMORY(out->loads, err);
    for (size_t t = 0; t < json_array_size(targets); t++) {
        const json_t *target = json_array_get(targets, t);
        const char *state = json_text_at(target, "state");
        double load = json_number_at(target, out->is_measured ? "measured_mib_s" : "load");
        if (load >= 0 && word_in(state, "up slow"))
            out->loads[out->count++] =
                load + (strcmp(state, "slow") == 0 ? SLOW_LOAD * out->target_mib_s : 0);
    }
    sort_doubles(out->loads, out->count);
    return out->count > 0 ? SCAST_OK : FAIL(err, SCAST_EINPUT, "no open target has a known load");
}

scast_status ask_present_load(struct present_load *out, struct arena *arena,
                              const struct load_source *source, scast_error *err)
{
    json_t *answer;
    TRY(ask(&answer, source, STATUS_ROUTE, NULL, err));
    scast_status status = read_present_load(out, arena, answer, err);
    json_decref(answer);
    return status;
}

scast_status ask_load_ahead(struct load_ahead *out, const struct load_source *source,
                            const struct write_place *place, scast_error *err)
{
    json_t *answer;
    json_t *request =
        json_pack("{s:I, s:o, s:o}", "count", (json_int_t)place->count, "targets",
                  targets_json(place->targets, place->count), "job", json_text(place->job));
    TRY_MEMORY(request, err);
    scast_status status = ask(&answer, source, OUTLOOK_ROUTE, request, err);
    json_decref(request);
    TRY(status);
    status = load_ahead_read(out, answer, err);
    json_decref(answer);
    return status;
}

static scast_status add_running_job(struct trace *trace, const json_t *json, scast_error *err)
{
    uint32_t room[MAX_JOB_TARGETS];
    const char *id = json_text_at(json, "job");
    const json_t *targets = json_object_get(json, "targets");
    /* Several leases may name one job, and others' jobs have no names. */
    struct phrase name = phrase_of("%.40s#%zu", shown(id).text, trace->job_count + 1);
    text_make_printable(name.text);
    struct traced_job job = {
        .experiment = "", .name = name.text, .end = INFINITY, .io = io_job_blank()};
    job.io.setting[JOB_OPERATION] =
        standard_level(FEATURE_OPERATION, json_text_at(json, "operation"));
    TRY(io_job_set_number(&job.io, JOB_STRIPE_COUNT, fmax(json_number_at(json, "count"), 0), err));
    TRY(io_job_set_number(&job.io, JOB_STRIPE_SIZE, fmax(json_number_at(json, "stripe_size"), 0),
                          err));
    for (size_t t = 0; t < json_array_size(targets); t++)
        TRY(io_job_add_target(&job.io, room, json_number_value(json_array_get(targets, t)), err));
    TRY(io_job_finish(&job.io, 0, err));
    return trace_add_job(trace, job, err);
}

scast_status ask_running_jobs(struct trace *out, const struct load_source *source, scast_error *err)
{
    json_t *answer;
    TRY(ask(&answer, source, RUNNING_ROUTE, NULL, err));
    const json_t *jobs = json_object_get(answer, "jobs");
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < json_array_size(jobs) && status == SCAST_OK; i++)
        status = add_running_job(out, json_array_get(jobs, i), err);
    json_decref(answer);
    return status == SCAST_OK && out->job_count > 0 ? trace_order_jobs(out, err) : status;
}

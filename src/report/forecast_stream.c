/* Events in and forecasts out, as lines of JSON. docs/forecast.md has them. */
#include <string.h>

#include "report/forecast_report.h"

static scast_status number_at(double *out, const json_t *event, const char *key, scast_error *err)
{
    const json_t *value = json_object_get(event, key);
    *out = json_number_value(value);
    return json_is_number(value) ? SCAST_OK
                                 : FAIL(err, SCAST_EINPUT, "it needs a number \"%s\"", key);
}

static scast_status take_targets(struct io_job *job, uint32_t *room, const json_t *value,
                                 scast_error *err)
{
    if (json_is_string(value))
        return io_job_set_targets(job, room, json_string_value(value), err);
    if (!json_is_array(value))
        return FAIL(err, SCAST_EINPUT, "they are a list such as [2, 0, 3]");
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *target = json_array_get(value, i);
        TRY(io_job_add_target(job, room, json_is_number(target) ? json_number_value(target) : NAN,
                              err));
    }
    return SCAST_OK;
}

static scast_status take_setting(struct io_job *job, uint32_t *room, const char *key,
                                 const json_t *value, scast_error *err)
{
    enum job_setting s = job_setting_named(key);
    if (json_is_null(value) || word_in(key, "event job start_s end_s experiment"))
        return SCAST_OK;
    if (strcmp(key, "targets") == 0)
        return take_targets(job, room, value, err);
    if (s == JOB_SETTINGS)
        return FAIL(err, SCAST_EINPUT, "it is no column of jobs.csv");
    if (json_is_string(value))
        return io_job_set(job, s, json_string_value(value), err);
    return json_is_number(value) && s != JOB_OPERATION && s != JOB_API
               ? io_job_set_number(job, s, json_number_value(value), err)
               : FAIL(err, SCAST_EINPUT, "its value is of the wrong type");
}

static scast_status take_start(const struct stepper *stepper, struct job_set *job_set,
                               const char *name, json_t *event, scast_error *err)
{
    uint32_t room[MAX_JOB_TARGETS];
    struct io_job job = io_job_blank();
    double start;
    TRY(number_at(&start, event, "start_s", err));
    for (void *at = json_object_iter(event); at; at = json_object_iter_next(event, at)) {
        const char *key = json_object_iter_key(at);
        scast_status status = take_setting(&job, room, key, json_object_iter_value(at), err);
        if (status != SCAST_OK) {
            error_prefix(err, "\"%s\": ", shown(key).text);
            return status;
        }
    }
    const json_t *end = json_object_get(event, "end_s");
    if (json_is_number(end))
        TRY(check_times(start, json_number_value(end), err));
    TRY(stepper_join(stepper, job_set, name, start, job, err));
    return json_is_number(end) ? job_set_end(job_set, name, json_number_value(end), err) : SCAST_OK;
}

static void write_answer(struct buffer *buffer, const struct forecaster *model,
                         const struct job_set *job_set)
{
    json_t *jobs = json_array();
    for (size_t i = 0; i < job_set->present; i++) {
        const struct running_job *m = job_set_at(job_set, i);
        if (is_under_way(m))
            jobs = json_then(
                jobs,
                json_pack("{s:s, s:o, s:o, s:o, s:b}", "job", job_set_name(job_set, i), "mib_s",
                          json_figure(m->forecast.mean), "low", json_figure(m->forecast.low),
                          "high", json_figure(m->forecast.high), "in_range",
                          !m->is_drifting &&
                              job_domain_covers(&model->domain, &m->io, job_set->present)));
    }
    buffer_add_json(buffer, json_pack("{s:s, s:o, s:o, s:o}", "basis", "predicted", "time_s",
                                      json_exact(time_of_step(job_set->step, job_set->scale.step)),
                                      "step_s", json_exact(job_set->scale.step), "jobs", jobs));
    buffer_add(buffer, "\n");
}

static scast_status take_event(struct buffer *buffer, struct stepper *stepper,
                               struct job_set *job_set, json_t *event, scast_error *err)
{
    const char *kind = json_string_value(json_object_get(event, "event"));
    if (!kind || strchr(kind, ' ') || !word_in(kind, "start transfer end forecast"))
        return FAIL(err, SCAST_EINPUT, "it needs an \"event\" of start, transfer, end or forecast");
    double n[3];
    if (strcmp(kind, "forecast") == 0) {
        TRY(number_at(n, event, "time_s", err));
        TRY(stepper_go_to(stepper, job_set, *n, err));
        write_answer(buffer, stepper->model, job_set);
        return SCAST_OK;
    }
    const json_t *job = json_object_get(event, "job");
    struct phrase number = phrase_of("%lld", (long long)json_integer_value(job));
    const char *name = json_is_integer(job) ? number.text : json_string_value(job);
    if (!name)
        return FAIL(err, SCAST_EINPUT, "it needs a \"job\", by name or by number");
    if (strcmp(kind, "start") == 0)
        return take_start(stepper, job_set, name, event, err);
    TRY(number_at(&n[2], event, "end_s", err));
    if (strcmp(kind, "end") == 0)
        return job_set_end(job_set, name, n[2], err);
    TRY(number_at(&n[0], event, "bytes", err));
    TRY(number_at(&n[1], event, "start_s", err));
    return job_set_request(job_set, name, n[0], n[1], n[2], err);
}

scast_status stream_take_line(struct buffer *buffer, struct stepper *stepper,
                              struct job_set *job_set, const char *line, scast_error *err)
{
    line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (!line[strspn(line, " \t\r\n")])
        return SCAST_OK;
    json_error_t why;
    json_t *event = json_loads(line, 0, &why);
    scast_status status = event
                              ? take_event(buffer, stepper, job_set, event, err)
                              : FAIL(err, SCAST_EINPUT, "it is no JSON: %s", shown(why.text).text);
    json_decref(event);
    return status;
}

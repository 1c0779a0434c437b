#include "forecast/stream.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

enum { MAX_LINE_BYTES = 1 << 20 };
enum stream_event { EVENT_START, EVENT_TRANSFER, EVENT_END, EVENT_FORECAST, EVENT_NONE };

static scast_status number_at(double *out, const json_t *event, const char *key, scast_error *err)
{
    const json_t *value = json_object_get(event, key);
    *out = json_number_value(value);
    return json_is_number(value) ? SCAST_OK
                                 : FAIL(err, SCAST_EINPUT, "it needs a number \"%s\"", key);
}

static scast_status take_targets(struct io_job *job, uint32_t *targets, const json_t *value,
                                 scast_error *err)
{
    if (json_is_string(value))
        return io_job_set_targets(job, targets, json_string_value(value), err);
    if (!json_is_array(value))
        return FAIL(err, SCAST_EINPUT, "they are a list such as [2, 0, 3]");
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *target = json_array_get(value, i);
        TRY(io_job_add_target(job, targets,
                              json_is_number(target) ? json_number_value(target) : NAN, err));
    }
    return SCAST_OK;
}

static scast_status take_setting(struct io_job *job, uint32_t *targets, const char *key,
                                 const json_t *value, scast_error *err)
{
    enum job_setting s = job_setting_named(key);
    if (json_is_null(value) || word_in(key, "event job start_s end_s experiment resolution_s"))
        return SCAST_OK;
    if (strcmp(key, "targets") == 0)
        return take_targets(job, targets, value, err);
    if (strcmp(key, "application") == 0 && json_is_string(value)) {
        io_job_set_application(job, json_string_value(value));
        return SCAST_OK;
    }
    if (s == JOB_SETTINGS)
        return FAIL(err, SCAST_EINPUT, "it is no column of jobs.csv");
    if (json_is_string(value))
        return io_job_set(job, s, json_string_value(value), err);
    return json_is_number(value) && s != JOB_OPERATION && s != JOB_API
               ? io_job_set_number(job, s, json_number_value(value), err)
               : FAIL(err, SCAST_EINPUT, "its value is of the wrong type");
}

static scast_status take_start(struct predictor *predictor, const char *name, json_t *event,
                               scast_error *err)
{
    uint32_t targets[MAX_JOB_TARGETS];
    struct io_job job = io_job_blank();
    double start;
    TRY(number_at(&start, event, "start_s", err));
    for (void *at = json_object_iter(event); at; at = json_object_iter_next(event, at)) {
        const char *key = json_object_iter_key(at);
        scast_status status = take_setting(&job, targets, key, json_object_iter_value(at), err);
        if (status != SCAST_OK) {
            error_prefix(err, "\"%s\": ", shown(key).text);
            return status;
        }
    }
    const json_t *end = json_object_get(event, "end_s");
    if (json_is_number(end))
        TRY(trace_check_times(start, json_number_value(end), err));
    TRY(predictor_add_job(predictor, name, start, job, err));
    return json_is_number(end) ? job_set_end(&predictor->job_set, name, json_number_value(end), err)
                               : SCAST_OK;
}

static enum stream_event kind_of(const json_t *event)
{
    static const char *const names[EVENT_NONE] = {"start", "transfer", "end", "forecast"};
    const char *name = json_string_value(json_object_get(event, "event"));
    enum stream_event kind = 0;
    while (kind < EVENT_NONE && (!name || strcmp(name, names[kind]) != 0))
        kind++;
    return kind;
}

static scast_status take_event(struct predictor *predictor, enum stream_event kind, json_t *event,
                               scast_error *err)
{
    if (kind == EVENT_NONE)
        return FAIL(err, SCAST_EINPUT, "it needs an \"event\" of start, transfer, end or forecast");
    double start, end, bytes;
    if (kind == EVENT_FORECAST) {
        TRY(number_at(&start, event, "time_s", err));
        return predictor_advance_to(predictor, start, err);
    }
    const json_t *job = json_object_get(event, "job");
    struct phrase number = phrase_of("%lld", (long long)json_integer_value(job));
    const char *name = json_is_integer(job) ? number.text : json_string_value(job);
    if (!name)
        return FAIL(err, SCAST_EINPUT, "it needs a \"job\", by name or by number");
    if (kind == EVENT_START)
        return take_start(predictor, name, event, err);
    TRY(number_at(&end, event, "end_s", err));
    if (kind == EVENT_END)
        return job_set_end(&predictor->job_set, name, end, err);
    TRY(number_at(&bytes, event, "bytes", err));
    TRY(number_at(&start, event, "start_s", err));
    return job_set_request(&predictor->job_set, name, bytes, start, end, err);
}

/* A blank line is no event. A line past the limit is read to its end, so that the next is whole. */
static scast_status read_event(json_t **out, char *line, FILE *input, scast_error *err)
{
    size_t length = 0;
    for (int c; (c = getc_unlocked(input)) != EOF && c != '\n'; length++)
        line[size_min(length, MAX_LINE_BYTES)] = (char)c;
    if (length > MAX_LINE_BYTES)
        return FAIL(err, SCAST_EINPUT, "it is past the limit of 1 MiB");
    line[length] = '\0';
    if (strlen(line) < length)
        return FAIL(err, SCAST_EINPUT, "it has a NUL byte");
    line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; /* a byte order mark */
    json_error_t why;
    if (line[strspn(line, " \t\r")] && !(*out = json_loads(line, 0, &why)))
        return FAIL(err, SCAST_EINPUT, "it is no JSON: %s", shown(why.text).text);
    return SCAST_OK;
}

static scast_status serve_lines(struct predictor *predictor, char *line, FILE *input,
                                stream_send *send, void *context, scast_error *err)
{
    size_t refused = 0;
    for (size_t number = 1; !feof(input); number++) {
        json_t *event = NULL;
        scast_error why;
        scast_status status = read_event(&event, line, input, &why);
        enum stream_event kind = kind_of(event);
        if (event)
            status = take_event(predictor, kind, event, &why);
        json_decref(event);
        if (ferror(input))
            return FAIL_ERRNO(err, errno, "cannot read standard input");
        if (status == SCAST_ENOMEM)
            return FAIL_MEMORY(err);
        struct stream_reply reply = {.line = number, .predictor = predictor};
        if (status != SCAST_OK) {
            refused++;
            text_make_printable(why.text);
            reply.error = why.text;
        }
        if (reply.error || kind == EVENT_FORECAST)
            TRY(send(context, &reply, err));
    }
    return refused ? FAIL(err, SCAST_EINPUT, "%zu line%s refused; the output has the causes",
                          refused, refused == 1 ? " was" : "s were")
                   : SCAST_OK;
}

scast_status stream_serve(const struct forecaster *model, FILE *input, stream_send *send,
                          void *context, scast_error *err)
{
    struct arena arena = {0};
    struct predictor *predictor = predictor_new(&arena, model);
    char *line = ARENA_NEW(&arena, char, MAX_LINE_BYTES + 1);
    scast_status status = predictor && line
                              ? serve_lines(predictor, line, input, send, context, err)
                              : FAIL_MEMORY(err);
    if (predictor)
        job_set_free(&predictor->job_set);
    arena_free(&arena);
    return status;
}

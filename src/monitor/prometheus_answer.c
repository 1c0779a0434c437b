/* An answer of Prometheus's query API. It is parsed series by series, as the tree of a large answer
 * would take ten times its size. */
#include "base/units.h"
#include "monitor/exporter_points.h"
#include "output/json.h"

bool shows_prometheus_answer(const char *line)
{
    const char *text = skip_blanks(line);
    text = skip_blanks(text + (*text == '{'));
    return after_prefix(text, "\"status\"") || after_prefix(text, "\"data\"") ||
           after_prefix(text, "\"resultType\"");
}

enum { REMEMBERED_TEXTS = 64, MAX_REMEMBERED_BYTES = 128 };

/* A series repeats most texts of the one before, at the same places. Decoding them again would take
 * most of the time. */
struct remembered_text {
    json_t *value;
    size_t size;
    char encoded[MAX_REMEMBERED_BYTES]; /* with its quotes */
};

struct answer {
    struct dump_reader *reader;
    struct exporter_points points;
    json_t *others; /* the members but for the result */
    bool has_result, has_other_series;
    struct remembered_text texts[REMEMBERED_TEXTS];
    size_t place; /* the texts that the present series had so far */
};

static scast_status fail_garbled(const struct answer *answer, scast_error *err)
{
    return FAIL(err, SCAST_EINPUT, "Prometheus's answer is cut off or garbled near byte %llu",
                (unsigned long long)dump_position(answer->reader));
}

/* Passes blanks, and then `mark` if it is next. */
static scast_status pass_mark(bool *is_found, struct answer *answer, char mark, scast_error *err)
{
    struct dump_reader *reader = answer->reader;
    while ((unsigned char)*reader->at <= ' ') {
        TRY(dump_fill(reader, 1, err));
        reader->at += strspn(reader->at, " \t\r\n");
        if (reader->at < reader->end || reader->file.has_ended)
            break;
    }
    *is_found = *reader->at == mark;
    reader->at += *is_found;
    return SCAST_OK;
}

static scast_status need_mark(struct answer *answer, char mark, scast_error *err)
{
    bool is_found;
    TRY(pass_mark(&is_found, answer, mark, err));
    return is_found ? SCAST_OK : fail_garbled(answer, err);
}

static scast_status next_value(json_t **out, struct answer *answer, scast_error *err)
{
    struct dump_reader *reader = answer->reader;
    for (size_t size = DUMP_CHUNK / 16;; size = MAX_DUMP_LINE) {
        TRY(dump_fill(reader, size, err));
        json_error_t error;
        *out = json_loadb(reader->at, (size_t)(reader->end - reader->at),
                          JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY, &error);
        if (*out) {
            reader->at += error.position;
            return SCAST_OK;
        }
        if (size == MAX_DUMP_LINE && error.position >= MAX_DUMP_LINE)
            return FAIL(err, SCAST_ELIMIT,
                        "a series is larger than the limit of %s; ask for less time",
                        size_shown(MAX_DUMP_LINE).text);
        if (size == MAX_DUMP_LINE)
            return fail_garbled(answer, err);
    }
}

/* The same as next_value, for what is likely the text that the last series had at this place. */
static scast_status next_text(json_t **out, struct answer *answer, scast_error *err)
{
    struct dump_reader *reader = answer->reader;
    struct remembered_text *last = &answer->texts[answer->place++ % REMEMBERED_TEXTS];
    if (last->value && last->size <= (size_t)(reader->end - reader->at) &&
        memcmp(reader->at, last->encoded, last->size) == 0) {
        reader->at += last->size;
        *out = json_incref(last->value);
        return SCAST_OK;
    }
    uint64_t start = dump_position(reader);
    TRY(next_value(out, answer, err));
    uint64_t size = dump_position(reader) - start;
    if (json_is_string(*out) && size <= sizeof last->encoded) {
        json_decref(last->value);
        last->value = json_incref(*out);
        last->size = (size_t)size;
        memcpy(last->encoded, reader->at - size, last->size);
    }
    return SCAST_OK;
}

/* The members of a series that matter. Any may be NULL. */
struct series {
    json_t *name, *labels[LABELS], *values, *value;
};

typedef scast_status member_reader(struct series *series, const char *key, struct answer *answer,
                                   scast_error *err);

/* Any other value than an object counts as an empty one. */
static scast_status read_object(struct series *series, member_reader *read_one,
                                struct answer *answer, scast_error *err)
{
    bool is_found;
    json_t *json;
    TRY(pass_mark(&is_found, answer, '{', err));
    if (!is_found) {
        TRY(next_value(&json, answer, err));
        json_decref(json);
        return SCAST_OK;
    }
    TRY(pass_mark(&is_found, answer, '}', err));
    for (bool has_more = !is_found; has_more;) {
        TRY(next_text(&json, answer, err));
        const char *key = json_string_value(json);
        scast_status status = key ? need_mark(answer, ':', err) : fail_garbled(answer, err);
        if (key && status == SCAST_OK)
            status = read_one(series, key, answer, err);
        json_decref(json);
        TRY(status);
        TRY(pass_mark(&has_more, answer, ',', err));
    }
    return is_found ? SCAST_OK : need_mark(answer, '}', err);
}

/* Takes over the value, and drops it if `member` is NULL. */
static void keep(json_t **member, json_t *value)
{
    json_decref(member ? *member : value);
    if (member)
        *member = value;
}

static scast_status read_label(struct series *series, const char *key, struct answer *answer,
                               scast_error *err)
{
    json_t *value;
    TRY(next_text(&value, answer, err));
    json_t **member = strcmp(key, "__name__") == 0 ? &series->name : NULL;
    for (size_t i = 0; i < LABELS && !member; i++)
        member = strcmp(key, LABEL_NAMES[i]) == 0 ? &series->labels[i] : NULL;
    keep(member, value);
    return SCAST_OK;
}

static scast_status read_series_member(struct series *series, const char *key,
                                       struct answer *answer, scast_error *err)
{
    if (strcmp(key, "metric") == 0)
        return read_object(series, read_label, answer, err);
    json_t *value;
    TRY(next_value(&value, answer, err));
    keep(strcmp(key, "values") == 0  ? &series->values
         : strcmp(key, "value") == 0 ? &series->value
                                     : NULL,
         value);
    return SCAST_OK;
}

static scast_status take_series(struct answer *answer, const struct series *given, scast_error *err)
{
    const char *name = json_is_string(given->name) ? json_string_value(given->name) : "";
    if (!*name)
        return FAIL(err, SCAST_EINPUT,
                    "a series has no metric's name; ask for the counters themselves, without rate, "
                    "increase or sum");
    const struct exporter_metric *metric = exporter_metric_named(name, strlen(name));
    answer->has_other_series |= !metric;
    if (!metric)
        return SCAST_OK;
    const char *labels[LABELS];
    for (size_t i = 0; i < LABELS; i++)
        labels[i] = json_string_value(given->labels[i]);
    struct exporter_point series;
    TRY(exporter_series(&series, &answer->points, answer->reader, metric, labels, err));
    const json_t *pairs = given->values;
    for (size_t i = 0; series.metric && i < (pairs ? json_array_size(pairs) : 1); i++) {
        const json_t *pair = pairs ? json_array_get(pairs, i) : given->value;
        const char *value = json_string_value(json_array_get(pair, 1));
        double time = json_number_value(json_array_get(pair, 0));
        if (!value || time > 1e11)
            return fail_garbled(answer, err);
        TRY(exporter_add(&answer->points, answer->reader, series, time, value, err));
    }
    return SCAST_OK;
}

static scast_status read_series(struct answer *answer, scast_error *err)
{
    struct series series = {0};
    answer->place = 0;
    scast_status status = read_object(&series, read_series_member, answer, err);
    if (status == SCAST_OK)
        status = take_series(answer, &series, err);
    for (size_t i = 0; i < LABELS; i++)
        json_decref(series.labels[i]);
    json_decref(series.name);
    json_decref(series.values);
    json_decref(series.value);
    return status;
}

static scast_status read_result(struct answer *answer, scast_error *err)
{
    bool is_empty;
    answer->has_result = true;
    TRY(need_mark(answer, '[', err));
    TRY(pass_mark(&is_empty, answer, ']', err));
    for (bool has_more = !is_empty; has_more;) {
        TRY(read_series(answer, err));
        TRY(pass_mark(&has_more, answer, ',', err));
    }
    return is_empty ? SCAST_OK : need_mark(answer, ']', err);
}

/* Reads a member. For "data" it only opens the object, whose members then follow like the others.
 */
static scast_status read_member(struct answer *answer, size_t *depth, scast_error *err)
{
    json_t *value;
    TRY(next_value(&value, answer, err));
    struct phrase key = phrase_of("%s", json_is_string(value) ? json_string_value(value) : "");
    json_decref(value);
    TRY(need_mark(answer, ':', err));
    bool opens = false;
    if (strcmp(key.text, "data") == 0)
        TRY(pass_mark(&opens, answer, '{', err));
    *depth += opens;
    if (opens)
        return SCAST_OK;
    if (strcmp(key.text, "result") == 0)
        return read_result(answer, err);
    TRY(next_value(&value, answer, err));
    if (word_in(key.text, "error warnings isPartial"))
        TRY_MEMORY(json_object_set_new(answer->others, key.text, value) == 0, err);
    else
        json_decref(value);
    return SCAST_OK;
}

static scast_status read_members(struct answer *answer, scast_error *err)
{
    TRY_MEMORY(answer->others, err);
    TRY(need_mark(answer, '{', err));
    for (size_t depth = 1; depth > 0;) {
        bool is_found;
        TRY(pass_mark(&is_found, answer, ',', err));
        TRY(pass_mark(&is_found, answer, '}', err));
        depth -= is_found;
        if (!is_found)
            TRY(read_member(answer, &depth, err));
    }
    if (json_object_get(answer->others, "error"))
        return FAIL(err, SCAST_EINPUT, "Prometheus answered: %s",
                    shown(json_text_at(answer->others, "error")).text);
    if (!answer->has_result)
        return FAIL(err, SCAST_EINPUT, "this JSON is no result of a query to Prometheus");
    if (answer->has_other_series && answer->points.count == 0)
        return FAIL(err, SCAST_EINPUT, "the answer has no byte counter of Lustre or Ceph");
    return SCAST_OK;
}

scast_status read_prometheus_answer(struct dump_reader *reader, scast_error *err)
{
    struct answer answer = {.reader = reader, .others = json_object()};
    scast_status status = read_members(&answer, err);
    /* These are how servers that gather from several stores say that one did not answer. */
    bool is_whole = json_array_size(json_object_get(answer.others, "warnings")) == 0 &&
                    !json_is_true(json_object_get(answer.others, "isPartial"));
    json_decref(answer.others);
    for (size_t i = 0; i < REMEMBERED_TEXTS; i++)
        json_decref(answer.texts[i].value);
    return exporter_finish(&answer.points, reader, is_whole, status, err);
}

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

struct answer {
    struct dump_reader *reader;
    struct exporter_points points;
    json_t *others; /* the members but for the result */
    bool has_result, has_other_series;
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
    do {
        TRY(dump_fill(reader, 1, err));
        reader->at += strspn(reader->at, " \t\r\n");
    } while (reader->at == reader->end && !reader->file.has_ended);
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

static scast_status take_series(struct answer *answer, const json_t *object, scast_error *err)
{
    const json_t *given = json_object_get(object, "metric");
    const char *name = json_text_at(given, "__name__");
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
        labels[i] = json_string_value(json_object_get(given, LABEL_NAMES[i]));
    struct exporter_point series;
    TRY(exporter_series(&series, &answer->points, answer->reader, metric, labels, err));
    const json_t *pairs = json_object_get(object, "values");
    for (size_t i = 0; series.metric && i < (pairs ? json_array_size(pairs) : 1); i++) {
        const json_t *pair = pairs ? json_array_get(pairs, i) : json_object_get(object, "value");
        const char *value = json_string_value(json_array_get(pair, 1));
        double time = json_number_value(json_array_get(pair, 0));
        if (!value || time > 1e11)
            return fail_garbled(answer, err);
        TRY(exporter_add(&answer->points, answer->reader, series, time, value, err));
    }
    return SCAST_OK;
}

static scast_status read_result(struct answer *answer, scast_error *err)
{
    bool is_empty;
    answer->has_result = true;
    TRY(need_mark(answer, '[', err));
    TRY(pass_mark(&is_empty, answer, ']', err));
    for (bool has_more = !is_empty; has_more;) {
        json_t *series;
        TRY(next_value(&series, answer, err));
        scast_status status = take_series(answer, series, err);
        json_decref(series);
        TRY(status);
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
    return exporter_finish(&answer.points, reader, is_whole, status, err);
}

#include "audit/example.h"

#include <stdlib.h>
#include <string.h>

static const char NAMELESS_KEYS[] =
    "verdict advice io_seconds run_seconds partial log_count causes code title seconds_low "
    "seconds_high basis evidence file_count targets remedy_steps text changes_code conclusion "
    "layout_steps";

/* A step of a remedy of a job's cause lies this deep. */
enum { MAX_DEPTH = 6 };

void example_free(struct example *example)
{
    free(example->log);
    json_decref(example->details);
    *example = (struct example){0};
}

static bool is_better(const struct example *a, const struct example *b)
{
    if (!a->log || !b->log)
        return a->log != NULL;
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->weight != b->weight ? a->weight > b->weight : strcmp(a->log, b->log) < 0;
}

void example_offer(struct example *kept, struct example *offer)
{
    if (!is_better(offer, kept))
        return;
    struct example old = *kept;
    *kept = *offer;
    *offer = old;
}

static struct phrase next_key(const char **keys)
{
    size_t length = strcspn(*keys, " ");
    struct phrase key = phrase_of("%.*s", (int)length, *keys);
    *keys += length + ((*keys)[length] == ' ');
    return key;
}

json_t *json_with_example(json_t *object, const struct example *example, const char *keys)
{
    object = json_with(object, "priority", json_exact(example->priority));
    object = json_with(object, "weight", json_exact(example->weight));
    while (*keys) {
        struct phrase key = next_key(&keys);
        json_t *value = json_object_get(example->details, key.text);
        object = json_with(object, key.text, value ? json_incref(value) : json_null());
    }
    return json_with(object, "log", json_text(example->log));
}

static json_t *json_printable_lines(const char *text)
{
    char *copy = strdup(text);
    for (char *line = copy; line && *line;) {
        char *end = line + strcspn(line, "\n\t");
        char mark = *end;
        *end = '\0';
        text_make_printable(line);
        *end = mark;
        line = end + (mark != '\0');
    }
    json_t *value = copy ? json_string(copy) : NULL;
    free(copy);
    return value;
}

/* A copy that is safe to print, with only the `keys` at any depth; or with all, for NULL. */
/* NOLINTNEXTLINE(misc-no-recursion): it ends at MAX_DEPTH. */
static json_t *json_screened(json_t *value, const char *keys, size_t depth)
{
    if (!value || depth > MAX_DEPTH)
        return json_null();
    if (json_is_string(value))
        return json_printable_lines(json_string_value(value));
    if (json_is_array(value)) {
        json_t *list = json_array();
        for (size_t i = 0; i < json_array_size(value); i++)
            list = json_then(list, json_screened(json_array_get(value, i), keys, depth + 1));
        return list;
    }
    if (!json_is_object(value))
        return json_incref(value);
    json_t *object = json_object();
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *key = json_object_iter_key(at);
        if (!keys || word_in(key, keys))
            object =
                json_with(object, key, json_screened(json_object_iter_value(at), keys, depth + 1));
    }
    return object;
}

scast_status example_read(struct example *out, const json_t *object, const char *keys,
                          scast_error *err)
{
    if (json_is_null(object))
        return SCAST_OK;
    out->priority = json_number_at(object, "priority");
    out->weight = json_number_at(object, "weight");
    if (!(out->priority >= 0 && out->weight >= 0))
        return SCAST_EINPUT;
    out->log = text_printable_copy(json_text_at(object, "log"));
    out->details = json_object();
    while (*keys) {
        struct phrase key = next_key(&keys);
        out->details = json_with(out->details, key.text,
                                 json_screened(json_object_get(object, key.text), NULL, 0));
    }
    TRY_MEMORY(out->log && out->details, err);
    return SCAST_OK;
}

/* A remedy as one text has the snippets in it, so it is made again from the steps that are left. */
static json_t *json_with_remedy(json_t *details)
{
    const json_t *steps = json_object_get(details, "remedy_steps");
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(steps); i++)
        buffer_add(&text, "%s%s", i > 0 ? "\n" : "",
                   json_text_at(json_array_get(steps, i), "text"));
    details = json_with(details, "remedy", text.failed ? NULL : json_text(text.text));
    buffer_free(&text);
    return details;
}

bool example_anonymize(struct example *example)
{
    if (example->log)
        *example->log = '\0';
    if (!example->details)
        return true;
    json_t *nameless = json_screened(example->details, NAMELESS_KEYS, 0);
    json_decref(example->details);
    example->details = json_with_remedy(nameless);
    return example->details != NULL;
}

#include "output/json.h"

#include <math.h>

json_t *json_with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *json_then(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static int add_to_buffer(const char *bytes, size_t size, void *buffer)
{
    buffer_add_bytes(buffer, bytes, size);
    return 0;
}

void buffer_add_json(struct buffer *buffer, json_t *value)
{
    size_t flags = JSON_ENCODE_ANY | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(15);
    if (!value || json_dump_callback(value, add_to_buffer, buffer, flags) != 0)
        buffer->failed = true;
    json_decref(value);
}

json_t *json_exact(double value)
{
    if (!isfinite(value))
        return json_null();
    bool whole = value == floor(value) && fabs(value) < 9e18;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *json_unless_zero(uint64_t count)
{
    return json_exact(count ? (double)count : NAN);
}

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(rounded(value)) : json_null();
}

json_t *json_text(const char *text)
{
    return text && *text ? json_string(text) : json_null();
}

json_t *json_unless_failed(json_t *value, struct arena *arena)
{
    bool has_failed = arena->failed;
    arena_free(arena);
    if (!has_failed)
        return value;
    json_decref(value);
    return NULL;
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double json_number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Builds JSON values without a check after every call. */
#pragma once

#include <jansson.h>

#include "output/buffer.h"

/* Running out of memory makes a value NULL, and these pass a NULL on, so only the buffer is
 * checked. They take over the references that they are given. */
json_t *json_with(json_t *object, const char *key, json_t *value);
json_t *json_then(json_t *array, json_t *value);
void buffer_add_json(struct buffer *buffer, json_t *value);

/* Frees an arena in which parts of `value` were made. Returns the value, or NULL if the arena
 * failed. */
json_t *json_unless_failed(json_t *value, struct arena *arena);

/* Null for NaN, and an integer for a whole number. */
json_t *json_exact(double value);
json_t *json_figure(double value);
json_t *json_unless_zero(uint64_t count); /* null for 0 */

/* Null for NULL and "". The text is printable. */
json_t *json_text(const char *text);

/* The value under a key: "" if it is no string, and NAN if it is no number. */
const char *json_text_at(const json_t *object, const char *key);
double json_number_at(const json_t *object, const char *key);

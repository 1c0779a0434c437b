/* A layout in the records of apply and run. */
#pragma once

#include <jansson.h>

#include "data/layout.h"

/* The last component's count, size and pool; the text form of a progressive layout; and every
 * component in full where that is not all. NULL if memory ran out. */
json_t *saved_layout_json(const struct layout *layout);

/* False if it is missing or damaged. */
bool saved_layout_read(struct layout *out, json_t *json);

/* Files of [section] and key = value, in UTF-8. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* The key is in lower case. The value has no quotes or comment. The section may be "". */
typedef scast_status ini_visit(void *context, const char *section, const char *key,
                               const char *value, scast_error *err);

/* Whether the key's lines add up. Any other key may have one value in a section. */
typedef bool ini_repeats(const char *key);

/* `repeats` is NULL if every key does. A section that is given twice is refused. An error names the
 * line and the key, but not the file. */
scast_status ini_read_text(const char *text, ini_visit *visit, ini_repeats *repeats, void *context,
                           scast_error *err);
scast_status ini_read_file(const char *path, ini_visit *visit, ini_repeats *repeats, void *context,
                           scast_error *err);

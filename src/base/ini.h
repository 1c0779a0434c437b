/* Files of [section] and key = value, in UTF-8. */
#pragma once

#include "base/error.h"

/* The key is in lower case. The value has no quotes or comment. The section may be "". */
typedef scast_status ini_visit(void *context, const char *section, const char *key,
                               const char *value, scast_error *err);

/* An error names the line and the key, but not the file. */
scast_status ini_read_text(const char *text, ini_visit *visit, void *context, scast_error *err);
scast_status ini_read_file(const char *path, ini_visit *visit, void *context, scast_error *err);

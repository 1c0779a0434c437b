/* From a file's bytes to UTF-8 text. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include "base/file.h"

/* Refuses what is plainly not text, and says what it is. A file_screen. */
scast_status screen_for_text(const char *start, size_t size, scast_error *err);

/* Converts UTF-16 and UTF-32, with or without a byte order mark, and Latin-1. Afterwards every line
 * ends in "\n" alone, and there is no NUL before the end. */
scast_status decode_text(struct content *content, scast_error *err);

#endif

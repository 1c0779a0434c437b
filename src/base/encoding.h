/* From a file's bytes to UTF-8 text. */
#pragma once

#include "base/file.h"

/* Reads a file of at most `limit` bytes, like file_read, and converts it from `encoding`, which is
 * a name that iconv knows, or NULL for UTF-8. In the text every line ends in "\n" alone, and there
 * is no byte order mark and no NUL. An unknown name gives SCAST_EINVAL. Bytes that are not text in
 * that encoding give SCAST_EINPUT with their line, to which the caller adds the remedy. */
scast_status text_file_read(struct content *out, const char *path, size_t limit,
                            const char *encoding, scast_error *err);

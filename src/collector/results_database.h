/* Another tool's database of benchmark results, as CSV for the reader of tables. */
#pragma once

#include "output/buffer.h"

/* Each table that has rows, with an empty line between two. The file is only read. */
scast_status results_database_write(struct buffer *out, const char *path, scast_error *err);

/* SQLite databases as text. stripecast-monitor reads them, so that the program that starts in every
 * job need not load SQLite. */
#pragma once

#include "base/file.h"

bool is_database(const char *path);

/* The tables of a database of results, as IOPS and JUBE keep them. */
scast_status database_text_read(struct content *out, const char *path, scast_error *err);

/* Has "monitor export `flags` `path`" write to the open file `output`. */
scast_status monitor_export(int output, const char *flags, const char *path, scast_error *err);

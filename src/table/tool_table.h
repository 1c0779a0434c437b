/* Makes a table of what fio, elbencho or h5bench wrote, so that it is read as any other is. */
#pragma once

#include "base/keyset.h"
#include "table/sources.h"
#include "table/table_rows.h"

/* The tool that wrote the text, or NULL. */
const struct tool *tool_recognize(const char *text);

/* Whether the file holds the results that IOPS or JUBE gathered of a sweep over stripe counts. */
bool is_table_of_sweep(const char *path);

/* Which form of output each run was first seen in. Starts as {0}. */
struct seen_runs {
    struct keyset runs;
};

/* Reads the runs of a source that is a table or a tool's output, as table_read_rows does. A run
 * that an earlier file of the same folder gave in another form is passed over. */
scast_status tool_read_rows(struct table_reader *r, const struct source *source,
                            struct seen_runs *seen, row_taker *take, void *context,
                            scast_error *err);

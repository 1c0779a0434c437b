/* The passes over one table that every kind of table takes, and what the user is told of them. */
#pragma once

#include "data/measurement.h"
#include "table/table_reader.h"

typedef scast_status row_taker(void *context, struct table_reader *r, scast_error *err);

/* Gives each row to `take`, and frees the reader. A table with a result column for each operation
 * is gone through twice. */
scast_status table_read_rows(struct table_reader *r, const char *text, row_taker *take,
                             void *context, scast_error *err);

/* The same for the file at the reader's `path`. This sets its name and its rules. */
scast_status table_read_file(struct table_reader *r, row_taker *take, void *context,
                             scast_error *err);

/* Of the current row. NULL if neither the table nor a flag gives it. */
const char *table_origin_text(const struct table_reader *r, enum origin_part part);

/* Rows with the same `pattern`, which is any number, and striping are taken for repeats. An unused
 * column that differs among them gets a warning. */
scast_status table_watch_run(struct table_reader *r, uint64_t pattern, struct striping striping,
                             scast_error *err);

/* From the text of a cell to its value. An empty cell gives NAN. */
#pragma once

#include "table/table_reader.h"

/* `column` is NULL for a text that comes from a flag or a path. */
scast_status cell_convert(double *out, struct table_reader *r, size_t role,
                          const struct column *column, const char *text, scast_error *err);

/* The value of a role in the current row, or its preset where the row has none. */
scast_status table_read_value(double *out, struct table_reader *r, size_t role, scast_error *err);
scast_status table_read_pattern(struct pattern *out, struct table_reader *r, scast_error *err);

/* Suggests --value for a cell that makes no sense. Returns the argument, ready to paste. */
struct phrase cell_suggest_meaning(const struct table_reader *r, const struct column *column,
                                   const char *text);

/* For a table that will be refused: adds a problem for each column that has wrong cells. */
void table_check_cells(struct table_reader *r);

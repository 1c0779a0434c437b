/* Finds a table's separator and its header, below any title. */
#pragma once

#include "base/csv.h"
#include "table/table_options.h"

enum { MAX_LINES_ABOVE_HEADER = 200 };

/* `row` is scratch space. */
scast_status header_find(struct csv_place *out, const char *text, const struct schema *schema,
                         const struct rules *rules, struct csv_row *row, scast_error *err);

/* For a file without a header: finds the first row that has a number and `width` cells, and
 * leaves it in `row`. */
scast_status header_find_body(struct csv_place *out, const char *text, size_t width,
                              struct csv_row *row, scast_error *err);

/* Whether a heading is what a user means by `name`. */
bool heading_matches(const char *heading, const char *name);

size_t row_count_numbers(const struct csv_row *row);

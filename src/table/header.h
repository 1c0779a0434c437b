/* Where a table begins in a text, and which separator it has. `row` is scratch space. */
#pragma once

#include "table/sheet.h"

enum { MAX_LINES_ABOVE_HEADER = 200 };

size_t row_count_numbers(const struct csv_row *row);

/* Whether a row below the header has units, or only dashes, and so no data. */
bool row_has_units(const struct csv_row *row);

/* Finds the separator and the header, below any title. */
scast_status header_find(struct csv_place *out, struct csv_cursor text, struct known_names names,
                         struct csv_row *row, scast_error *err);

/* For a file without a header: finds the first row that has a number and `width` cells, and
 * leaves it in `row`. */
scast_status header_find_body(struct csv_place *out, struct csv_cursor cursor, size_t width,
                              struct csv_row *row, scast_error *err);

/* The name that JUBE prints above a header, as in "read_results:"; or "". */
struct phrase header_table_name(struct csv_cursor c, size_t header_line);

/* As much as fits of the text above a header. */
struct phrase header_title(struct csv_cursor c, size_t header_line);

/* Whether another table begins on the line at `start`, below the sheet's own header, with its name
 * or a header of its own. It overwrites the sheet's row. */
bool header_begins_table(const struct sheet *sheet, struct csv_cursor start);

/* If the table at `*text` has its headings down the first column, returns it with rows and columns
 * swapped, and moves past it. Else NULL. */
const char *header_transpose(struct csv_cursor *text, struct known_names names, struct csv_row *row,
                             struct arena *arena);

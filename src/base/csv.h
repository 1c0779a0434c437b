/* Splits text into rows of cells, with quotes as in RFC 4180. */
#ifndef BASE_CSV_H
#define BASE_CSV_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum { MAX_CELLS = 1024, MAX_ROW_BYTES = 256 * 1024 };

/* A place in text that decode_text has tidied. */
struct cursor {
    const char *at;
    size_t line;
};

/* Cells are trimmed, and look-alikes of ASCII (no-break spaces, full-width digits) made plain. */
struct row {
    size_t line;
    size_t count;
    size_t used;        /* up to the last cell with text */
    size_t rows_passed; /* just before it: rows of empty cells, or made a comment */
    const char *cells[MAX_CELLS + 1];
    char text[MAX_ROW_BYTES + 1];
};

/* Reads the row at the cursor and moves past it. A separator of ' ' means any run of blanks. */
scast_status row_read(struct row *row, struct cursor *cursor, char separator, scast_error *err);

/* Reads the next row that is not empty, a comment, a rule or a code fence. `row->used` is 0 at the
 * end of the text. */
scast_status row_read_content(struct row *row, struct cursor *cursor, char separator,
                              scast_error *err);

void cursor_skip_line(struct cursor *cursor);

/* Whether a cell says that it has no value: empty, NA, a spreadsheet's error, "failed". */
bool cell_is_missing(const char *cell);

/* Whether a cell begins with a number. */
bool cell_is_number(const char *cell);

#endif

/* Splits text into rows of cells, with quotes as in RFC 4180. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum { MAX_CELLS = 1024, MAX_ROW_BYTES = 256 * 1024 };

/* A place in text whose lines end in "\n", as text_file_read gives it. */
struct csv_cursor {
    const char *at;
    size_t line;
};

/* Cells are trimmed, and look-alikes of ASCII (no-break spaces, full-width digits) made plain. */
struct csv_row {
    size_t line;
    size_t count;
    size_t used;        /* up to the last cell with text */
    size_t rows_passed; /* empty or commented-out rows just before it */
    const char *cells[MAX_CELLS + 1];
    char text[MAX_ROW_BYTES + 1];
};

/* Reads the row at the cursor and moves past it. A separator of ' ' means any run of blanks. */
scast_status csv_read_row(struct csv_row *row, struct csv_cursor *cursor, char separator,
                          scast_error *err);

/* Whether the line is empty, a comment, a rule or a code fence. */
bool csv_is_decoration(const char *line);

/* Reads the next row that is no decoration. `row->used` is 0 at the end of the text. */
scast_status csv_read_data_row(struct csv_row *row, struct csv_cursor *cursor, char separator,
                               scast_error *err);

void csv_skip_line(struct csv_cursor *cursor);

/* In a tie the earlier wins: a comma may be a decimal mark, and a blank part of a name. */
#define CSV_SEPARATORS "\t;|, "

struct csv_place {
    struct csv_cursor cursor;
    char separator;
};

/* Scores how well the text at `place` reads with its separator; 0 for not at all. It may use `row`
 * as scratch space. */
typedef size_t csv_judge(struct csv_place place, struct csv_row *row, void *context);

/* Gives `place` the first of `separators` with the best score, and returns that score. */
size_t csv_choose_separator(struct csv_place *place, const char *separators, csv_judge *judge,
                            struct csv_row *row, void *context);

/* Whether a cell says that it has no value: empty, NA, a spreadsheet's error, "failed". */
bool cell_is_missing(const char *cell);

/* Whether a cell begins with a number. */
bool cell_is_number(const char *cell);

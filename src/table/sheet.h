/* A table in a file, as headings and rows of text, with what people put around it taken away. */
#pragma once

#include "base/csv.h"
#include "table/table_options.h"

#define MAX_TABLE_BYTES ((size_t)2 << 30)

enum { MAX_TABLE_ROWS = 10000000 };

/* What tells a heading from other words. */
struct known_names {
    const struct schema *schema;
    const struct rules *rules;
};

struct sheet {
    char separator;
    size_t header_line; /* 0 if the headings came from an option */
    size_t width;
    const char **headings;
    const char **units;  /* from a row of units below the header; "" without one */
    struct csv_row *row; /* the current one; it has `width` cells at least */

    struct csv_cursor body, cursor;
    size_t body_width;  /* the cells in the first row, where the headings came from an option */
    bool has_row_names; /* R writes a first column with no place in the header */
    size_t rows_read;
    size_t headers_passed; /* below the first, where tables were joined */
    const char *header;    /* its line in the text, for the places of padded columns; or NULL */
    struct phrase name;    /* of the table in JUBE's output; or "" */
    struct known_names names;
    const size_t *lines; /* to name for each row, instead of its own; set by the caller, or NULL */
    bool is_transposed;  /* so that its "lines" are the columns of the file */
    bool may_end;        /* at the header of another table; set by the caller, after opening */
    struct csv_cursor next; /* where that table begins, once a pass has come to it; else NULL */
};

/* `text` is decoded, and must outlive the sheet. */
scast_status sheet_open(struct sheet *out, struct arena *arena, struct csv_cursor text,
                        const struct table_options *options, const struct rules *rules,
                        const struct schema *schema, scast_error *err);

void sheet_rewind(struct sheet *sheet);

/* Moves to the next row of data. `sheet->row->used` is 0 after the last. A short row is padded
 * with empty cells and keeps its `count`. */
scast_status sheet_next(struct sheet *sheet, scast_error *err);

/* The column with that heading, or with that number counted from 1; else -1. */
int sheet_find(const struct sheet *sheet, const char *name);

/* Whether a heading is what a user means by `name`. */
bool heading_matches(const char *heading, const char *name);

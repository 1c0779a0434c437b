/* The header of a wide table, which may take several lines. `row` is scratch space. */
#pragma once

#include "table/sheet.h"
#include "table/wide_heading.h"

enum { MAX_WIDE_COLUMNS = 256 };

struct wide_header {
    char separator;
    size_t line, width;
    struct csv_cursor body;
    size_t first;           /* of the columns of results */
    struct heading setting; /* whose values their headings give */
    bool spans_operations;  /* a line above it gives each column its operation */
    bool has_row_names;     /* R and pandas number the rows, with no place in the header */
    struct wide_column {
        enum { HOLDS_SETTING, HOLDS_RESULTS, HOLDS_SUMMARY } kind;
        struct phrase title;
        struct wide_heading heading; /* of results */
    } columns[MAX_WIDE_COLUMNS];
};

/* Whether the first table in `text` is wide. */
bool wide_header_find(struct wide_header *out, struct csv_cursor text, struct known_names names,
                      struct csv_row *row);

/* Whether `line` begins a further wide table below `top`. `above` is the line before, or {0}. */
bool wide_header_at(struct wide_header *out, const struct wide_header *top, struct csv_cursor line,
                    struct csv_cursor above, struct known_names names, struct csv_row *row);

/* Whether `row` is the header of a long table. */
bool row_has_roles(const struct csv_row *row, struct known_names names);

/* Whether `row`, below that header, is only text. */
bool row_is_remark(const struct csv_row *row, const struct wide_header *header);

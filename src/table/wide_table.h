/* A wide table has its results side by side, under the values of one setting or under the numbers
 * of repeats. It is read as a long one, with a row for each result. */
#pragma once

#include "table/sheet.h"

/* The long table's column for the wide one's headings, if those do not name their setting. */
#define WIDE_HEADINGS "headings"

struct long_table {
    const char *text;       /* NULL if the table is not wide */
    const size_t *lines;    /* in the wide table, for each row */
    size_t header_line;     /* likewise */
    struct phrase title;    /* what stands above that line */
    struct csv_cursor next; /* where another table begins; else NULL */
};

scast_status wide_table_read(struct long_table *out, struct arena *arena, struct csv_cursor text,
                             struct known_names names, scast_error *err);

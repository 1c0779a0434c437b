/* The runs of many IOR files as one measurement table. */
#pragma once

#include "ior/ior.h"
#include "table/sources.h"
#include "table/table_options.h"

enum { MAX_IMPORTED_RUNS = 2000000, MAX_IOR_COLUMNS = 64 };

struct ior_table {
    /* Set by the caller. The rest starts as 0. */
    const struct rules *rules;
    struct schema *schema;
    const struct notes *notes;

    struct arena arena;
    struct ior_entry {
        struct ior_run run;
        const char *file;
        const char *time;          /* when its test began, by the clock of its site; or "" */
        const char *const *preset; /* by role, from the path and --set */
        const char *options;       /* those of the run, and the name of its file */
        size_t tests_in_file;
        const struct ior_entry *original;   /* if it is a copy; else NULL */
        bool is_of_table, is_marked_cached; /* import took it from a table, or from another tool */
    } * entries;
    size_t count, capacity;
    bool is_preset[ROLE_COUNT]; /* for any file */
    size_t file_count;
};

/* A word if `text` is not NULL; else a number, or NAN for nothing. */
struct ior_cell {
    const char *text;
    double number;
};

/* A source_taker, whose context is the table. The source is IOR output. */
scast_status ior_table_add(void *context, struct source *source, scast_error *err);

/* Follows the last source. It fails if there are no runs, finds the copies, and warns of runs that
 * have no count. A copy then has the cells of its original. */
scast_status ior_table_finish(struct ior_table *table, scast_error *err);

/* Writes the columns, as numbers for the two functions below. Returns how many. */
size_t ior_table_columns(size_t out[MAX_IOR_COLUMNS], const struct ior_table *table);
const char *ior_table_heading(const struct ior_table *table, size_t column);
struct ior_cell ior_table_cell(const struct ior_table *table, size_t row, size_t column);

/* Whether the text below has a row for it. */
bool ior_table_has_count(const struct ior_table *table, size_t row);

/* The runs that have a count, with tabs between cells, for the table reader. The table owns it.
 * This finishes the table first. */
scast_status ior_table_text(char **out, struct ior_table *table, scast_error *err);

void ior_table_free(struct ior_table *table);

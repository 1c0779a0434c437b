/* Reads tables of runs or patterns as people save them; docs/tables.md says what is accepted.
 *
 *   sources         finds the files and decodes them; ior_table makes a table of IOR's output
 *   tool_table      makes one of what fio, elbencho or h5bench wrote, each read by its tool_*
 *   sheet           gives rows of cells, from the separator and the place that header finds
 *   table_rows      makes the passes, for runs, patterns (pattern_table) and finished_table
 *   column_roles    gives each role its column, by the flags (table_options) and headings (role)
 *   column_records  finds those that tell of a run, such as its status, time and options
 *   column_types    makes a first pass, and decides each column's kind, unit and decimal mark
 *   cell_values     turns cells into numbers, in a second pass
 *   remedy          collects the flags that a refusal suggests, and tries them
 *   totals          tells rows that sum up others; run_record and dates read what screening needs
 *
 * These share a table_reader, which also picks the runs from among the other rows. Tables with
 * fixed column names, such as traces, go from sheet to records instead. */
#pragma once

#include "base/notes.h"
#include "data/measurement.h"
#include "table/table_options.h"

/* Reads runs from tables, IOR output and folders into one set, and screens them. The caller frees
 * the set even on failure. */
scast_status table_load_runs(struct measurements *out, const char *const *paths, size_t path_count,
                             const struct table_options *options, const struct notes *notes,
                             scast_error *err);

/* `rows` is malloc'ed, and the caller frees it even on failure. */
struct pattern_list {
    struct pattern_row {
        struct pattern pattern;
        size_t line;          /* 0 if it is from no file */
        char name[NAME_SIZE]; /* from a column 'application'; else "" */
        bool is_total;        /* it sums up other rows, and is there only to keep their places */
    } * rows;
    size_t count, capacity;
    bool has_results; /* the file has a column of them, which was passed over */
};

/* Reads one pattern a row, in order, and marks the rows of totals. `platform` is a copy of
 * a model's: its schema gains any levels that it lacks, and a row that names another file system or
 * pool is refused. */
scast_status table_load_patterns(struct pattern_list *out, const char *path,
                                 struct platform *platform, const struct table_options *options,
                                 const struct notes *notes, scast_error *err);

/* Reads tables as people save them. docs/tables.md says what is accepted. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "base/notes.h"
#include "data/measurement.h"
#include "table/table_options.h"

/* Reads runs from tables, IOR output and folders into one set, which the caller frees even on
 * failure. */
scast_status table_load_runs(struct measurements *out, const char *const *paths, size_t path_count,
                             const struct table_options *options, const struct notes *notes,
                             scast_error *err);

/* `rows` is malloc'ed, and the caller frees it even on failure. */
struct pattern_list {
    struct pattern_row {
        struct pattern pattern;
        size_t line;          /* 0 if it is from no file */
        char name[NAME_SIZE]; /* from a column 'application'; else "" */
    } * rows;
    size_t count, capacity;
    bool has_results; /* the file has a column of them, which was passed over */
};

/* Reads one pattern a row, in order. `setting` is a copy of a model's: its schema gains any levels
 * that it lacks, and a row that names another file system or pool is refused. */
scast_status table_load_patterns(struct pattern_list *out, const char *path,
                                 struct platform *platform, const struct table_options *options,
                                 const struct notes *notes, scast_error *err);

#endif

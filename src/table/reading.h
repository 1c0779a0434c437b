/* One table being read. Private to the table reader, whose steps are:
 *
 *   sheet_open       finds the header and the rows
 *   bind_columns     gives each role its column
 *   reading_next     in each pass, sifts the runs from the other rows
 *   profile_columns  a first pass, to learn how each column writes its values
 *   settle_columns   decides what they mean, or lists the doubts that the user must settle
 *   read_value       in a second pass, from a cell to a number
 */
#ifndef TABLE_READING_H
#define TABLE_READING_H

#include "base/keyset.h"
#include "base/notes.h"
#include "table/sheet.h"

enum { FEW_VALUES = 64, ALL_TARGETS = -1 };

/* What the first pass saw in a column. */
struct column_stats {
    struct keyset texts; /* of NAME_SIZE bytes; complete unless `many` */
    bool many;
    bool has_text, has_unit, has_fraction, has_plain_whole;
    bool proves_point, proves_comma;
    char doubtful_mark; /* or 0 */
    bool doubtful_fraction;
    char doubtful_cell[NAME_SIZE];
    /* The range of the numbers that have no unit, read with a decimal point and with a comma. */
    double least[2], most[2];
};

struct column {
    struct heading heading;
    size_t role;    /* NO_ROLE if it is not used */
    bool dismissed; /* by the user or by the kind of table, so that it needs no notice */
    bool has_value_rules;
    double worth; /* of its unit; 0 if it states none */
    enum decimal_mark mark;
    struct column_stats profile;
    bool is_converted[FEW_VALUES + 1]; /* by the number of a text in the profile */
    double converted[FEW_VALUES + 1];
};

struct reading {
    /* Set by the caller. */
    struct phrase name;
    const struct table_options *options;
    const struct rules *rules;
    const struct notes *notes;
    struct schema *schema;
    bool has_results;    /* false for a list of patterns */
    bool wants_reads;    /* from a table that has a result column for each operation */
    bool *kind_is_known; /* for each feature; NULL if all are */
    const char *path;    /* NULL for the table that is made of IOR output, which has its presets */

    struct arena arena;
    struct sheet sheet;
    struct column *columns;
    struct column *of_role[ROLE_COUNT];
    const char *preset[ROLE_COUNT];  /* for where there is no cell */
    double preset_value[ROLE_COUNT]; /* NAN without one */
    int filter_column[MAX_TABLE_RULES];
    size_t count_role, result_role;
    const struct column *status; /* says whether a run worked; or NULL */
    const struct column *cached; /* marks results that a cache served; or NULL */
    const struct column *units;  /* has the unit of each result; or NULL */
    bool status_is_exit_code, has_both_operations, operation_is_assumed, has_summary_labels;
    bool row_has_failed;
    size_t rows, failed_rows, filtered_rows, remark_rows; /* as of the last pass */
    size_t cached_runs, first_failed_line, first_remark_line;
    char doubts[1800];
    size_t doubt_count;
};

/* Does all up to the second pass. `text` is decoded. */
scast_status reading_start(struct reading *r, const char *text, scast_error *err);
void reading_free(struct reading *r);

/* Notes something that the user must settle. All of a file's doubts make one message. */
void doubt(struct reading *r, const char *format, ...) PRINTF_LIKE(2, 3);

struct phrase column_name(const struct reading *r, const struct column *column);

/* The cell of a column in the current row, after any --value. */
const char *cell_text(const struct reading *r, const struct column *column);

/* Whether a cell is what a flag means: "1.0" is 1, and "Shared" is "shared". */
bool cell_means(const char *cell, const char *wanted);

/* sift.c: moves to the next run, failed or not. `r->sheet.row->used` is 0 after the last. */
scast_status reading_next(struct reading *r, scast_error *err);

/* binding.c */
void bind_columns(struct reading *r, const char *const from_path[ROLE_COUNT]);

/* profile.c */
scast_status profile_columns(struct reading *r, scast_error *err);

/* The number of a text in a column that has few, or FEW_VALUES if there is none. */
uint32_t profile_number(struct column_stats *profile, const char *text);

/* settle.c */
void settle_columns(struct reading *r);

/* cell.c: an empty cell gives NAN. */
scast_status convert_text(double *out, struct reading *r, size_t role, const struct column *column,
                          const char *text, scast_error *err);
scast_status read_value(double *out, struct reading *r, size_t role, scast_error *err);
scast_status read_pattern(struct pattern *out, struct reading *r, scast_error *err);

#endif

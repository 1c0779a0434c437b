/* One table of runs or patterns being read: its columns, and the way through its rows. */
#pragma once

#include "base/keyset.h"
#include "base/notes.h"
#include "table/dates.h"
#include "table/remedy.h"
#include "table/sheet.h"

enum { FEW_VALUES = 64, MAX_WATCHED = 32, MAX_STAMP_COLUMNS = 4, ALL_TARGETS = -1 };

/* Between the indices of a run's targets. */
#define TARGET_LIST_MARKS "+,;| "

/* What the first pass saw in a column. */
struct column_stats {
    struct keyset texts; /* of NAME_SIZE bytes; complete unless `many` */
    bool many;
    bool has_text, has_unit, has_plain_whole;
    bool proves_point, proves_comma;
    char doubtful_mark; /* or 0 */
    bool doubtful_fraction;
    char doubtful_cell[NAME_SIZE];
    /* The range of the numbers that have no unit, read with a decimal point and with a comma. */
    double least[2], most[2];
};

struct column {
    const char *title;  /* its heading as written */
    struct phrase name; /* for messages: its title, or its number if that names no one column */
    struct phrase word; /* its folded title, without the groups before it */
    struct heading heading;
    size_t role;     /* NO_ROLE if it is not used */
    bool dismissed;  /* left out on purpose, so that it needs no notice */
    bool is_ignored; /* by --ignore */
    bool has_value_rules;
    bool begins_with_word; /* in the first row */
    bool is_unsettled;     /* a problem names it, so its cells need not be named one by one */
    bool is_exact; /* it has bytes that a benchmark printed, and no spreadsheet has rounded */
    double factor; /* from its unit to the program's; 0 if it states none */
    enum decimal_mark mark;
    struct column_stats stats;
    bool is_converted[FEW_VALUES + 1]; /* a cache, by the index of a text in `stats` */
    double converted[FEW_VALUES + 1];
    struct keyset pairs; /* while it is watched: of a group of repeats and its value there */
};

struct table_reader {
    /* Set by the caller. */
    struct phrase name;
    const struct table_options *options;
    const struct rules *rules;
    const struct notes *notes;
    struct schema *schema;
    bool has_results;      /* false for a list of patterns */
    bool is_of_production; /* finished runs, which have names, and may have no count */
    bool wants_reads;      /* from a table that has a result column for each operation */
    bool *kind_is_known;   /* for each feature; NULL if all are */
    const char *path;      /* NULL for the table that is made of IOR output */
    bool *met_rules; /* with several files: for each rule, whether any has its column; else NULL */
    bool *
        names_variant; /* for each rule, set if it is --only of a variant; NULL if there are none */
    bool may_lack_count; /* if it is a tool's output, which import passes on without one */

    /* Set for the table that is made of another tool's output. */
    const char *tool;
    const char *used_headings; /* as in `struct tool_runs` */
    const char *tested;        /* the path that its first run wrote or read */
    const size_t *lines;       /* in that output, for each row */
    bool is_path_matched;      /* --path-pattern matches a path that it tested */
    bool is_repeated;          /* runs were passed over, as another file has them */

    struct arena arena;
    struct sheet sheet;
    struct column *columns;
    struct column *of_role[ROLE_COUNT];
    const char *preset[ROLE_COUNT];  /* from --set or the path, for where there is no cell */
    double preset_value[ROLE_COUNT]; /* NAN without one */
    int filter_column[MAX_TABLE_RULES];
    size_t count_role, result_role;
    const struct column *status;      /* says whether a run worked; or NULL */
    const struct column *cached;      /* marks results that a cache served; or NULL */
    const struct column *units;       /* has the unit of each result; or NULL */
    const struct column *planned;     /* has the totaldata that was asked for; or NULL */
    const struct column *run_options; /* as screen/variants.h describes them; or NULL */
    struct phrase unlisted_options;   /* for runs without that column */
    const struct column *application, *user, *target_list; /* of finished runs; or NULL */
    const struct column *held_back, *rounds;        /* as `monitor export` writes them; or NULL */
    const struct column *times[MAX_STAMP_COLUMNS];  /* may say when a run was made */
    const struct column *labels[MAX_STAMP_COLUMNS]; /* number the repetitions or jobs */
    size_t time_count, label_count;
    struct date_order date_order;
    bool was_wide, is_titled_reads;
    bool status_is_exit_code, has_both_operations, operation_is_assumed, has_summary_labels;
    struct column *watched[MAX_WATCHED]; /* not used, though they look like settings */
    size_t watched_count;
    struct keyset groups;  /* of runs that are taken for repeats */
    const char *part_file; /* the table that the last run was of; NULL before the first */
    size_t part_header;
    bool row_has_failed;
    size_t rows, failed_rows, filtered_rows, remark_rows; /* as of the last pass */
    size_t first_failed_line, first_remark_line;
    size_t leading_total_line; /* of a total that stands above its runs; else 0 */
    size_t negative_line;      /* of a negative result that is no code for a failure; else 0 */
    bool lacks_count, lacks_result, has_listed_columns;
    char problems[1700];
    size_t problem_count, problems_left_out;
};

void table_reader_free(struct table_reader *r);

/* Notes something that the user must settle. All of a file's problems make one message. */
void table_problem(struct table_reader *r, const char *format, ...) PRINTF_LIKE(2, 3);

/* "; the columns are: ..." for the first problem that asks, and "" for the others. */
const char *table_columns_shown(struct table_reader *r);

/* The failure that names all the problems. */
scast_status table_refuse(const struct table_reader *r, scast_error *err);

/* Suggests --column for a role. `unit` may be "". Returns the argument, ready to paste. */
struct phrase table_suggest_column(const struct table_reader *r, size_t role,
                                   const struct column *column, const char *unit);

/* The cell of a column in the current row, after any --value. */
const char *cell_text(const struct table_reader *r, const struct column *column);

/* Those of the current row, as screen/variants.h describes them. */
const char *table_run_options(const struct table_reader *r);

/* The index of a text among a column's different ones, or FEW_VALUES if it has too many. */
uint32_t column_text_index(struct column_stats *stats, const char *text);

/* Moves to the next run, failed or not, past remarks, totals and rows that --only leaves out.
 * `r->sheet.row->used` is 0 after the last. */
scast_status table_reader_next(struct table_reader *r, scast_error *err);

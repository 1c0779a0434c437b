/* The runs in one file of a benchmark other than IOR, as its reader finds them. See docs/tools.md.
 */
#pragma once

#include <jansson.h>

#include "base/csv.h"
#include "base/notes.h"
#include "table/table_options.h"

enum { MAX_TOOL_RUNS = 1000000, MAX_TOOL_OPTION_BYTES = 1024 };

/* What the output does not tell is NAN, or "". */
struct tool_run {
    size_t line;
    struct pattern pattern; /* without the API */
    double planned;         /* bytes, if a deadline may have stopped it short of them */
    double count, stripe_size;
    double mib_s; /* NAN if it failed */
    const char *api, *time;
    const char *tested;    /* the path that it wrote or read */
    const char *options;   /* as screen/variants.h describes them */
    const char *own_cells; /* under `own_headings` */
};

struct tool_runs {
    const char *path;
    const struct rules *rules;
    struct arena *arena;
    struct tool_run *list; /* malloc'ed */
    size_t count, capacity;
    char form;                 /* a letter for the form of output, such as 'j' for JSON */
    const char *own_headings;  /* of the user's own columns, each after a tab */
    const char *used_headings; /* the tool's own that the runs were made of, folded; or NULL */
    const char *remark;        /* about something that was assumed; or NULL */
    size_t broken, mixed;      /* results that could not be read; runs that both read and wrote */
};

struct tool {
    const char *name;
    bool (*recognizes)(const char *text);
    scast_status (*read)(struct tool_runs *out, const char *text, scast_error *err);
};

extern const struct tool ELBENCHO_TOOL, FIO_TOOL, H5BENCH_TOOL;

struct tool_run tool_run_unknown(size_t line);

/* Copies the run and its strings. */
scast_status tool_runs_add(struct tool_runs *runs, struct tool_run run, scast_error *err);

/* Adds the word "`key``value`", made fit for a list of options. */
void tool_option_add(char options[MAX_TOOL_OPTION_BYTES], const char *key, const char *value);

/* A run for a set time moves another amount each time, which is no setting of its pattern. Where
 * the output does not show the settings, only a round amount is taken for one; else this is NAN. */
double bytes_if_round(double bytes);

/* The line at the cursor, which then moves on; as much of it as fits. */
struct text_line {
    char text[4096];
};
struct text_line line_take(struct csv_cursor *cursor);

/* Past the indentation and the marks of quoting that mail and tickets add. */
const char *unquoted(const char *line);

/* The number that follows `label` in `text`, with its unit as a size; or NAN. */
double number_after(const char *text, const char *label);

/* Calls `take` for each JSON object that begins a line, or is in a list that does, among any other
 * text. One that is cut short or garbled is NULL. */
typedef scast_status json_taker(void *context, const json_t *object, size_t line, scast_error *err);
scast_status each_json_object(const char *text, json_taker *take, void *context, scast_error *err);

/* A command's result is one tree of JSON values. --format json prints the tree, and --format csv
 * prints a table whose cells are looked up in it, so that the two cannot disagree. */
#pragma once

#include "output/json.h"

enum { MAX_PATH_KEYS = 4 };

/* The keys that lead from an object to a value below it. */
struct key_path {
    size_t depth;
    const char *keys[MAX_PATH_KEYS];
};

/* The caller sets `buffer`, `format` and `rows`, and names the columns. Running out of memory
 * fails the buffer. */
struct result_writer {
    struct buffer *buffer;
    enum format format; /* JSON or CSV */
    /* The array that has an item for each CSV row, such as "curves". "curves.points" makes a row of
     * each point of each curve. With NULL the tree itself is the one row. */
    const char *rows;
    bool rounds_cells; /* to six digits, for a tree that must keep its numbers exact */

    struct arena arena;
    struct result_column *first_column, *last_column;
    struct key_path row_path;
    json_t *head;
    size_t items;
};

/* Adds CSV columns from a list such as "count former_count=before.count". A heading is the path of
 * its value too, unless another follows "=". A path starts at the row, or else at the nearest
 * object around the row that has its first key. Null gives an empty cell, a Boolean 0 or 1, and a
 * path through an array a list with commas, unless an index follows as in "ends.0". */
void result_columns(struct result_writer *writer, const char *list);

/* Adds one column whose heading or keys are a user's text. The strings are copied. */
void result_column(struct result_writer *writer, const char *heading, struct key_path path);

/* Writes the whole tree, takes over its reference, and frees the writer. */
void result_write(struct result_writer *writer, json_t *tree);

/* Writes a tree whose first array in `rows` is too long to hold in memory: `head` has the other
 * keys, and the items follow one by one. These take over references too, and result_end frees the
 * writer. The buffer may be printed and emptied between the calls. */
void result_begin(struct result_writer *writer, json_t *head);
void result_add(struct result_writer *writer, json_t *item);
void result_end(struct result_writer *writer);

/* Frees a writer whose result is given up half way. It does nothing to one that is already free. */
void result_free(struct result_writer *writer);

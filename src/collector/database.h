/* SQLite with statements that are prepared once, and a failure that sticks until it is checked. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/codec.h"
#include "base/text.h"

enum { MAX_STATEMENTS = 64 };

/* Starts as {0}. */
struct database {
    sqlite3 *handle;
    scast_status status;
    struct phrase name, failure;
    size_t statement_count;
    struct prepared {
        const char *text;
        sqlite3_stmt *statement;
    } statements[MAX_STATEMENTS];
};

/* A parameter. Texts and bytes are borrowed until the statement ends. NAN and NULL become NULL. */
struct sql_value {
    int type;
    int64_t whole;
    double real;
    const void *bytes;
    size_t size;
};

#define SQL_WHOLE(value) ((struct sql_value){.type = SQLITE_INTEGER, .whole = (int64_t)(value)})
#define SQL_REAL(value) ((struct sql_value){.type = SQLITE_FLOAT, .real = (value)})
#define SQL_TEXT(value) ((struct sql_value){.type = SQLITE_TEXT, .bytes = (value)})
#define SQL_BYTES(value, count)                                                                    \
    ((struct sql_value){.type = SQLITE_BLOB, .bytes = (value), .size = (count)})
#define SQL_VALUES(...) ((const struct sql_value[]){__VA_ARGS__})

void database_open(struct database *db, const char *path, int flags);
void database_close(struct database *db);

/* Any number of statements without parameters. */
void database_script(struct database *db, const char *text);

/* `text` is a constant, and `values` has one for each of its parameters. NULL after a failure. */
sqlite3_stmt *database_query(struct database *db, const char *text, const struct sql_value *values);

/* Moves to the next row. False at the end, and after a failure. */
bool database_next(struct database *db, sqlite3_stmt *rows);

/* A statement without a result. */
void database_do(struct database *db, const char *text, const struct sql_value *values);

/* The first column of the first row; NAN if there is none. */
double database_number(struct database *db, const char *text, const struct sql_value *values);

/* Makes the work fail, as a row is not what this program writes. */
void database_require(struct database *db, bool is_sound);

/* The same if a codec could not write, or read. */
void database_encoded(struct database *db, const struct codec *codec);

/* Writes take effect together, at database_end. */
void database_begin(struct database *db);

/* Ends the queries, and commits unless `status` or a statement has failed. Returns that failure,
 * after which the database can be used again. */
scast_status database_end(struct database *db, scast_status status, scast_error *err);

double column_real(sqlite3_stmt *row, int column);      /* NAN for NULL */
const char *column_text(sqlite3_stmt *row, int column); /* "" for NULL */

/* Reads a copy of the column's bytes, which lives in `arena`. */
struct codec column_codec(struct database *db, struct arena *arena, sqlite3_stmt *row, int column);

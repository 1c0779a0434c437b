#include "collector/database.h"

#include <math.h>

enum { BUSY_MILLISECONDS = 10000 };

static void fail(struct database *db, scast_status status, const char *cause)
{
    if (db->status != SCAST_OK)
        return;
    db->status = status;
    db->failure = shown(cause);
}

static bool check(struct database *db, int result)
{
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE)
        fail(db, result == SQLITE_NOMEM ? SCAST_ENOMEM : SCAST_EIO, sqlite3_errmsg(db->handle));
    return db->status == SCAST_OK;
}

void database_open(struct database *db, const char *path, int flags)
{
    db->name = shown(path);
    if (check(db, sqlite3_open_v2(path, &db->handle, flags, NULL)))
        check(db, sqlite3_busy_timeout(db->handle, BUSY_MILLISECONDS));
}

void database_close(struct database *db)
{
    for (size_t i = 0; i < db->statement_count; i++)
        (void)sqlite3_finalize(db->statements[i].statement); /* it repeats its last error */
    (void)sqlite3_close(db->handle); /* what it could not merge stays in the write-ahead log */
    *db = (struct database){0};
}

void database_script(struct database *db, const char *text)
{
    if (db->status == SCAST_OK)
        check(db, sqlite3_exec(db->handle, text, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(struct database *db, const char *text)
{
    struct prepared *found = db->statements;
    for (; found < db->statements + db->statement_count; found++)
        if (found->text == text)
            return found->statement;
    if (db->statement_count == MAX_STATEMENTS)
        fail(db, SCAST_ELIMIT, "too many statements");
    else if (check(db, sqlite3_prepare_v2(db->handle, text, -1, &found->statement, NULL)))
        db->statements[db->statement_count++].text = text;
    return db->status == SCAST_OK ? found->statement : NULL;
}

static int bind_value(sqlite3_stmt *statement, int place, const struct sql_value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->whole);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, place, value->bytes, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, place, value->bytes, value->size, SQLITE_STATIC);
    }
}

sqlite3_stmt *database_query(struct database *db, const char *text, const struct sql_value *values)
{
    sqlite3_stmt *statement = db->status == SCAST_OK ? prepare(db, text) : NULL;
    (void)sqlite3_reset(statement); /* it repeats its last error */
    for (int i = 0; values && i < sqlite3_bind_parameter_count(statement); i++)
        check(db, bind_value(statement, i + 1, &values[i]));
    return db->status == SCAST_OK ? statement : NULL;
}

bool database_next(struct database *db, sqlite3_stmt *rows)
{
    int result = db->status == SCAST_OK ? sqlite3_step(rows) : SQLITE_DONE;
    return check(db, result) && result == SQLITE_ROW;
}

void database_do(struct database *db, const char *text, const struct sql_value *values)
{
    database_next(db, database_query(db, text, values));
}

double database_number(struct database *db, const char *text, const struct sql_value *values)
{
    sqlite3_stmt *rows = database_query(db, text, values);
    double number = database_next(db, rows) ? column_real(rows, 0) : NAN;
    (void)sqlite3_reset(rows);
    return number;
}

void database_require(struct database *db, bool is_sound)
{
    if (!is_sound)
        fail(db, SCAST_EINPUT, "it is damaged; restore it from a backup, or move it away");
}

void database_encoded(struct database *db, const struct codec *codec)
{
    if (codec->status == SCAST_ENOMEM || (codec->arena && codec->arena->failed))
        fail(db, SCAST_ENOMEM, "out of memory");
    if (!codec_reading(codec) && !codec_ok(codec))
        fail(db, SCAST_EINPUT, "a value is out of range, and cannot be stored");
    database_require(db, codec_ok(codec));
}

void database_begin(struct database *db)
{
    database_do(db, "BEGIN IMMEDIATE", NULL);
}

scast_status database_end(struct database *db, scast_status status, scast_error *err)
{
    for (size_t i = 0; i < db->statement_count; i++)
        (void)sqlite3_reset(db->statements[i].statement);
    if (status == SCAST_OK && db->handle && !sqlite3_get_autocommit(db->handle))
        database_do(db, "COMMIT", NULL);
    if (db->handle && !sqlite3_get_autocommit(db->handle))
        (void)sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL); /* the cause is known */
    if (db->status != SCAST_OK)
        status = FAIL(err, db->status, "%s: %s", db->name.text, db->failure.text);
    db->status = SCAST_OK;
    return status;
}

double column_real(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

const char *column_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

struct codec column_codec(struct database *db, struct arena *arena, sqlite3_stmt *row, int column)
{
    const void *bytes = sqlite3_column_blob(row, column);
    size_t size = (size_t)sqlite3_column_bytes(row, column);
    struct codec codec = {.arena = arena,
                          .input = bytes ? arena_copy(arena, bytes, size, 1) : NULL};
    codec.input_left = codec.input ? size : 0;
    if (codec.input_left < size)
        fail(db, SCAST_ENOMEM, "out of memory");
    return codec;
}

#include "collector/results_database.h"

#include <string.h>

#include "base/csv.h"
#include "base/units.h"
#include "collector/database.h"
#include "output/json.h"
#include "table/sheet.h"

/* IOPS's cache, and the one table of IOPS 2, keep JSON. Its keys get the groups that they have in
 * IOPS's table of results. */
static const char *group_of(const char *column)
{
    return word_in(column, "params_json param_json")     ? "vars"
           : word_in(column, "metrics_json result_json") ? "metrics"
           : strcmp(column, "metadata_json") == 0        ? "metadata"
                                                         : NULL;
}

static json_t *with_members(json_t *row, const char *column, const char *text)
{
    json_t *members = json_loads(text, 0, NULL);
    bool is_of_iops_2 = strcmp(column, "param_json") == 0;
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        const char *colon = strchr(json_text_at(members, key), ':');
        if (is_of_iops_2 && colon && strcmp(key, "io_pattern") == 0) {
            /* As in "random:single", where each process has a single file of its own. */
            bool is_random = *json_string_value(value) == 'r';
            row =
                json_with(row, "vars.spatiality", json_string(is_random ? "random" : "contiguous"));
            row = json_with(row, "vars.fpp", json_integer(strcmp(colon, ":single") == 0));
        } else if (!json_is_object(value) && !json_is_array(value)) {
            key =
                is_of_iops_2 && strcmp(key, "volume") == 0 ? "volume_mib" : key + strspn(key, "_");
            row = json_with(row, shown(phrase_of("%s.%s", group_of(column), key).text).text,
                            json_incref(value));
        }
    }
    json_decref(members);
    return row;
}

/* The cells by their headings, or NULL if memory ran out. */
static json_t *read_row(sqlite3_stmt *rows)
{
    json_t *row = json_object();
    int width = sqlite3_column_count(rows);
    bool has_groups = false;
    for (int i = 0; i < width; i++) {
        if (!sqlite3_column_name(rows, i)) {
            json_decref(row);
            return NULL;
        }
        has_groups |= group_of(sqlite3_column_name(rows, i)) != NULL;
    }
    for (int i = 0; i < width; i++) {
        const char *name = sqlite3_column_name(rows, i);
        int type = sqlite3_column_type(rows, i);
        if (group_of(name))
            row = with_members(row, name, column_text(rows, i));
        else if (type != SQLITE_BLOB)
            row = json_with(
                row, shown(phrase_of("%s%s", has_groups ? "execution." : "", name).text).text,
                type == SQLITE_TEXT ? json_text(shown(column_text(rows, i)).text)
                                    : json_exact(column_real(rows, i)));
    }
    return row;
}

static void write_cell(struct buffer *out, const json_t *value)
{
    double number = json_is_number(value)    ? json_number_value(value)
                    : json_is_boolean(value) ? (double)json_is_true(value)
                                             : NAN;
    const char *text = json_string_value(value);
    if (text && (*text != '-' || !quantity_parse(&number, QUANTITY_NONE, text)))
        csv_text(out, shown(text).text);
    else
        csv_number(out, number);
}

/* The first pass finds the headings, since the keys of JSON may differ from row to row. */
static scast_status write_rows(struct buffer *out, struct database *db, sqlite3_stmt *rows,
                               json_t *headings, scast_error *err)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t count = 1; database_next(db, rows); count++) {
            if (count > MAX_TABLE_ROWS || json_object_size(headings) > MAX_CELLS ||
                out->size > MAX_TABLE_BYTES)
                return FAIL(err, SCAST_ELIMIT,
                            "a table is past the limit of %d rows, %d columns or 2 GiB",
                            MAX_TABLE_ROWS, MAX_CELLS);
            json_t *row = read_row(rows);
            bool has_memory = row && (pass > 0 || json_object_update_missing(headings, row) == 0);
            for (void *at = json_object_iter(headings); at && pass > 0;
                 at = json_object_iter_next(headings, at))
                write_cell(out, json_object_get(row, json_object_iter_key(at)));
            json_decref(row);
            TRY_MEMORY(has_memory, err);
            if (pass > 0)
                csv_end_row(out);
        }
        if (pass > 0 || json_object_size(headings) == 0)
            break;
        buffer_repeat(out, "\n", out->size > 0);
        for (void *at = json_object_iter(headings); at; at = json_object_iter_next(headings, at))
            csv_text(out, json_object_iter_key(at));
        csv_end_row(out);
        (void)sqlite3_reset(rows); /* it repeats an error that is already kept */
    }
    return SCAST_OK;
}

static scast_status write_table(struct buffer *out, struct database *db, const char *name,
                                scast_error *err)
{
    char *query = sqlite3_mprintf("SELECT * FROM \"%w\"", name);
    json_t *headings = json_object();
    sqlite3_stmt *rows = NULL;
    scast_status status =
        !query || !headings ? FAIL_MEMORY(err)
        : sqlite3_prepare_v2(db->handle, query, -1, &rows, NULL) != SQLITE_OK
            ? FAIL(err, SCAST_EINPUT, "table %s: %s", shown(name).text, sqlite3_errmsg(db->handle))
            : write_rows(out, db, rows, headings, err);
    (void)sqlite3_finalize(rows); /* it repeats an error that is already kept */
    json_decref(headings);
    sqlite3_free(query);
    return status;
}

scast_status results_database_write(struct buffer *out, const char *path, scast_error *err)
{
    struct database db = {0};
    database_open(&db, path, SQLITE_OPEN_READONLY);
    /* Views and virtual tables are left out, since they would run the file's own queries. */
    sqlite3_stmt *tables = database_query(
        &db,
        "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE "
        "'sqlite!_%' ESCAPE '!'",
        NULL);
    scast_status status = SCAST_OK;
    while (status == SCAST_OK && database_next(&db, tables))
        status = write_table(out, &db, column_text(tables, 0), err);
    status = database_end(&db, status, err);
    database_close(&db);
    if (status == SCAST_OK && out->size == 0 && !out->failed)
        return FAIL(err, SCAST_EINPUT, "%s has no table with rows", shown(path).text);
    return status;
}

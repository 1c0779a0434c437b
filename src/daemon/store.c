#include "daemon/store.h"

#include <limits.h>
#include <sqlite3.h>
#include <stdlib.h>

enum { STORE_VERSION = 3 };

/* A commit reaches the kernel, and so survives a crash of the process. It is not synced, which
 * would delay every job, so a loss of power may cost the last few. */
static const char SETTINGS[] = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
                               "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT";

/* Each leads from the version of its index to the next. */
static const char *const MIGRATIONS[STORE_VERSION] = {
    "BEGIN; CREATE TABLE leases (id INTEGER PRIMARY KEY, user INTEGER NOT NULL,"
    " granted REAL NOT NULL, count INTEGER NOT NULL, stripe_size INTEGER NOT NULL,"
    " load REAL NOT NULL, stake REAL NOT NULL, targets TEXT NOT NULL, directory TEXT NOT NULL,"
    " job TEXT NOT NULL); PRAGMA user_version = 1; COMMIT",
    "BEGIN; ALTER TABLE leases ADD COLUMN asked_count INTEGER NOT NULL DEFAULT 0;"
    " UPDATE leases SET asked_count = count; PRAGMA user_version = 2; COMMIT",
    "BEGIN; ALTER TABLE leases ADD COLUMN burst_sensitivity REAL NOT NULL DEFAULT 0;"
    " PRAGMA user_version = 3; COMMIT"};

static scast_status check(const struct lease_store *store, int result, scast_error *err)
{
    if (result == SQLITE_OK || result == SQLITE_DONE || result == SQLITE_ROW)
        return SCAST_OK;
    return FAIL(err, SCAST_EIO, "%s",
                result == SQLITE_BUSY ? "another stripecastd is using it"
                                      : sqlite3_errmsg(store->database));
}

static scast_status prepare(struct lease_store *store, sqlite3_stmt **statement, const char *text,
                            scast_error *err)
{
    (void)sqlite3_finalize(*statement); /* its last error has been reported */
    return check(store, sqlite3_prepare_v2(store->database, text, -1, statement, NULL), err);
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text && text_is_printable(text) ? text : "";
}

static scast_status take_row(struct lease_table *lease_table, sqlite3_stmt *row, scast_error *err)
{
    struct lease lease = {.id = (uint64_t)sqlite3_column_int64(row, 0),
                          .user = (uint32_t)sqlite3_column_int64(row, 1),
                          .granted = sqlite3_column_double(row, 2),
                          .booking = {.asked = {(uint32_t)sqlite3_column_int64(row, 10),
                                                (uint64_t)sqlite3_column_int64(row, 4)},
                                      .count = (uint32_t)sqlite3_column_int64(row, 3)},
                          .load = sqlite3_column_double(row, 5),
                          .sensitivity = sqlite3_column_double(row, 6),
                          .burst_sensitivity = sqlite3_column_double(row, 11),
                          .directory = text_at(row, 8),
                          .job = text_at(row, 9)};
    if (lease.id <= lease_table->last_id || lease.id >= 1ULL << 53 ||
        lease.booking.count > MAX_COUNT || lease.booking.asked.count > MAX_COUNT ||
        !(lease.load >= 0 && lease.load <= 1) ||
        !(lease.sensitivity >= 0 && lease.sensitivity < 1e18) ||
        !(lease.burst_sensitivity >= 0 && lease.burst_sensitivity < 1e20))
        return FAIL(err, SCAST_EINPUT, "lease %llu is damaged", (unsigned long long)lease.id);
    struct arena arena = {0};
    json_t *targets = json_loads(text_at(row, 7), JSON_DECODE_ANY, NULL);
    scast_status status =
        targets_read(&lease.booking.targets, &arena, targets, lease.booking.count, err);
    if (status == SCAST_OK)
        status = lease_table_add(lease_table, &lease, err);
    json_decref(targets);
    arena_free(&arena);
    return status;
}

static scast_status start(struct lease_store *s, const char *path, struct lease_table *lease_table,
                          scast_error *err)
{
    TRY(check(s, sqlite3_open(path, &s->database), err));
    TRY(check(s, sqlite3_exec(s->database, SETTINGS, NULL, NULL, NULL), err));
    TRY(prepare(s, &s->query, "PRAGMA user_version", err));
    TRY(check(s, sqlite3_step(s->query), err));
    int version = sqlite3_column_int(s->query, 0);
    TRY(check(s, sqlite3_reset(s->query), err));
    if (version > STORE_VERSION)
        return FAIL(err, SCAST_EVERSION, "it is from a newer release");
    if (version < 0)
        return FAIL(err, SCAST_EINPUT, "its version is damaged");
    for (; version < STORE_VERSION; version++)
        TRY(check(s, sqlite3_exec(s->database, MIGRATIONS[version], NULL, NULL, NULL), err));
    TRY(prepare(s, &s->add, "REPLACE INTO leases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                err));
    TRY(prepare(s, &s->remove, "DELETE FROM leases WHERE id = ?", err));
    TRY(prepare(s, &s->query, "SELECT * FROM leases ORDER BY id", err));
    int result;
    while ((result = sqlite3_step(s->query)) == SQLITE_ROW)
        TRY(take_row(lease_table, s->query, err));
    return check(s, result, err);
}

scast_status lease_store_open(struct lease_store *store, const char *folder,
                              struct lease_table *lease_table, scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/leases.sqlite", folder);
    scast_status status = start(store, path, lease_table, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    return status;
}

static scast_status execute(struct lease_store *store, sqlite3_stmt *statement,
                            bool has_bind_failed, scast_error *err)
{
    scast_status status =
        has_bind_failed ? FAIL_MEMORY(err) : check(store, sqlite3_step(statement), err);
    (void)sqlite3_reset(statement); /* it repeats the step's result */
    return status;
}

scast_status lease_store_put(struct lease_store *store, const struct lease *l, scast_error *err)
{
    json_t *list = targets_json(l->booking.targets, l->booking.count);
    char *targets = list ? json_dumps(list, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    sqlite3_stmt *s = store->add;
    bool has_bind_failed =
        !targets || sqlite3_bind_int64(s, 1, (sqlite3_int64)l->id) ||
        sqlite3_bind_int64(s, 2, l->user) || sqlite3_bind_double(s, 3, l->granted) ||
        sqlite3_bind_int64(s, 4, l->booking.count) ||
        sqlite3_bind_int64(s, 5, (sqlite3_int64)l->booking.asked.stripe_size) ||
        sqlite3_bind_double(s, 6, l->load) || sqlite3_bind_double(s, 7, l->sensitivity) ||
        sqlite3_bind_text(s, 8, targets, -1, SQLITE_STATIC) ||
        sqlite3_bind_text(s, 9, l->directory, -1, SQLITE_STATIC) ||
        sqlite3_bind_text(s, 10, l->job, -1, SQLITE_STATIC) ||
        sqlite3_bind_int64(s, 11, l->booking.asked.count) ||
        sqlite3_bind_double(s, 12, l->burst_sensitivity);
    scast_status status = execute(store, s, has_bind_failed, err);
    free(targets);
    json_decref(list);
    return status;
}

scast_status lease_store_remove(struct lease_store *store, uint64_t id, scast_error *err)
{
    return execute(store, store->remove, sqlite3_bind_int64(store->remove, 1, (sqlite3_int64)id),
                   err);
}

void lease_store_close(struct lease_store *store)
{
    (void)sqlite3_finalize(store->add);
    (void)sqlite3_finalize(store->remove);
    (void)sqlite3_finalize(store->query);
    (void)sqlite3_close(store->database); /* what it could not merge stays in the log */
}

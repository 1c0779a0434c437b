/* The store's folder, format and checkpoints. */
#include "collector/store_writing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum { STORE_VERSION = 1, STORE_MARK = 0x53434d4e };

/* A commit reaches the kernel, and so survives a kill. A loss of power may undo the last ones, but
 * with them the note that their logs were read. */
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                               "PRAGMA journal_size_limit = 67108864";

/* Each leads from the version of its index to the next. */
static const char *const MIGRATIONS[STORE_VERSION] = {
    "CREATE TABLE jobs (number INTEGER PRIMARY KEY AUTOINCREMENT, ended REAL NOT NULL,"
    " identity INTEGER NOT NULL, job INTEGER, user INTEGER, started REAL, io_seconds REAL,"
    " directory TEXT, activity BLOB, UNIQUE (ended, identity));"
    "CREATE TABLE runs (number INTEGER, place INTEGER, application TEXT, count INTEGER,"
    " stripe_size INTEGER, mib_s REAL, seconds REAL, rounds REAL, held_back INTEGER, targets BLOB,"
    " predicted REAL, low REAL, high REAL, model REAL, model_low REAL, model_high REAL,"
    " advised_count INTEGER, nodes REAL, procs REAL, filestrategy REAL, spatiality REAL,"
    " reqsize REAL, totaldata REAL, operation REAL, api REAL, collective REAL, own1 REAL,"
    " own2 REAL, own3 REAL, own4 REAL, own5 REAL, own6 REAL, own7 REAL, own8 REAL,"
    " PRIMARY KEY (number, place)) WITHOUT ROWID;"
    "CREATE TABLE spans (ended REAL UNIQUE, seconds REAL, entries BLOB);"
    "CREATE TABLE checkpoints (name TEXT PRIMARY KEY, mark REAL, bytes BLOB);"
    "CREATE TABLE folders (id INTEGER PRIMARY KEY AUTOINCREMENT, top TEXT, path TEXT,"
    " changed INTEGER, noticed REAL, settled INTEGER, UNIQUE (top, path));"
    "CREATE TABLE listed (folder INTEGER, stamp INTEGER, PRIMARY KEY (folder, stamp))"
    " WITHOUT ROWID;"
    "CREATE TABLE waiting (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, found REAL,"
    " changed REAL, stage INTEGER, due REAL, user INTEGER, family INTEGER,"
    " batch INTEGER);"
    "CREATE INDEX waiting_by_due ON waiting (stage, due);"
    "CREATE INDEX waiting_by_family ON waiting (user, family) WHERE family IS NOT NULL;"
    "CREATE INDEX waiting_by_batch ON waiting (batch);"
    "CREATE TABLE processes (kind INTEGER, started REAL, ended REAL,"
    " PRIMARY KEY (kind, ended, started)) WITHOUT ROWID;"
    "CREATE INDEX processes_by_end ON processes (ended)"};

static bool folder_is_empty(const char *path)
{
    DIR *entries = opendir(path);
    size_t count = 0;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream */
    while (entries && count <= 2 && readdir(entries))
        count++;
    return entries && closedir(entries) == 0 && count <= 2; /* . and .. */
}

/* It holds every user's programs and directories, and decides what the service believes. */
static scast_status make_private_folder(const char *state, scast_error *err)
{
    struct stat facts;
    if ((mkdir(state, 0700) != 0 && errno != EEXIST) || stat(state, &facts) != 0)
        return FAIL_ERRNO(err, errno, "cannot make the folder %s", shown(state).text);
    if (!S_ISDIR(facts.st_mode))
        return FAIL(err, SCAST_EINPUT, "%s is no folder", shown(state).text);
    if (facts.st_uid != geteuid())
        return FAIL(err, SCAST_EINPUT, "%s belongs to user %u; run the collector as that user",
                    shown(state).text, (unsigned)facts.st_uid);
    if (!(facts.st_mode & 077))
        return SCAST_OK;
    /* To close a folder with other things in it, such as /tmp, would break what uses those. */
    if (!folder_is_empty(state))
        return FAIL(err, SCAST_EINPUT,
                    "others can open %s; name a new folder, or close it with: chmod 700 %s",
                    shown(state).text, shown_as_argument(state).text);
    return chmod(state, 0700) == 0
               ? SCAST_OK
               : FAIL_ERRNO(err, errno, "cannot make %s private", shown(state).text);
}

/* Where no collector has been, files with the names of ours are someone else's. */
static scast_status check_unused(const char *state, scast_error *err)
{
    static const char *const NAMES[] = {"monitor.db", "summary.json", "metrics.prom", "load.json",
                                        "outlook"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        char path[PATH_MAX] = "";
        text_append(path, sizeof path, "%s/%s", state, NAMES[i]);
        if (file_has_content(path)) /* a store, as from a backup, is checked when it is opened */
            return i == 0 ? SCAST_OK
                          : FAIL(err, SCAST_EINPUT,
                                 "the collector would overwrite %s; name a new folder",
                                 shown(path).text);
    }
    return SCAST_OK;
}

static scast_status lock_folder(struct store *store, const char *state, scast_error *err)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/collector.lock", state);
    if (access(path, F_OK) != 0)
        TRY(check_unused(state, err));
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock < 0)
        return FAIL_ERRNO(err, errno, "cannot open %s", shown(path).text);
    return file_lock_byte(store->lock, 0)
               ? SCAST_OK
               : FAIL(err, SCAST_EIO, "another collector is using %s", shown(state).text);
}

static scast_status check_version(struct store *store, enum store_access how, scast_error *err)
{
    struct database *db = &store->db;
    double version = database_number(db, "PRAGMA user_version", NULL);
    bool is_ours = database_number(db, "PRAGMA application_id", NULL) == STORE_MARK;
    bool is_empty = database_number(db, "SELECT count(*) FROM sqlite_master", NULL) == 0;
    TRY(database_end(db, SCAST_OK, err));
    if (!(is_ours ? version > 0 : is_empty && version == 0))
        return FAIL(err, SCAST_EINPUT, "%s is not the store of a monitor", db->name.text);
    if (version > STORE_VERSION)
        return FAIL(err, SCAST_EVERSION, "%s is from a newer release", db->name.text);
    if (how == STORE_READ)
        return version == STORE_VERSION
                   ? SCAST_OK
                   : FAIL(err, SCAST_EINPUT, "%s is not ready; run stripecast monitor collect",
                          db->name.text);
    database_script(db, SETTINGS);
    for (int from = (int)version; from < STORE_VERSION; from++) {
        database_begin(db);
        database_script(db, MIGRATIONS[from]);
        database_script(db, phrase_of("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                      STORE_MARK, from + 1)
                                .text);
        TRY(database_end(db, SCAST_OK, err));
    }
    return database_end(db, SCAST_OK, err);
}

static scast_status read_schema(struct store *store, scast_error *err)
{
    schema_init(&store->schema);
    TRY(schema_add_log_apis(&store->schema, err));
    struct arena arena = {0};
    struct codec codec = {.arena = &arena};
    store_recall(&codec, store, "schema");
    if (codec.input_left > 0)
        schema_codec(&codec, &store->schema);
    database_encoded(&store->db, &codec);
    arena_free(&arena);
    return database_end(&store->db, SCAST_OK, err);
}

void store_save_schema(struct store *store)
{
    struct codec codec = {0};
    schema_codec(&codec, &store->schema);
    database_encoded(&store->db, &codec);
    store_save(store, "schema", 0, codec.output, codec.output_size);
    free(codec.output);
}

scast_status store_open(struct store **out, const char *state, enum store_access how,
                        scast_error *err)
{
    struct store *store = *out = calloc(1, sizeof *store);
    TRY_MEMORY(store, err);
    store->lock = -1;
    char path[PATH_MAX] = "";
    /* SQLite may take a name that begins with "file:" for a URI. */
    text_append(path, sizeof path, "%s%s/monitor.db", *state == '/' ? "" : "./", state);
    if (how == STORE_WRITE) {
        TRY(make_private_folder(state, err));
        TRY(lock_folder(store, state, err));
    } else if (access(path, R_OK) != 0) {
        return errno == ENOENT
                   ? FAIL(err, SCAST_EINPUT, "%s has no store; run stripecast monitor collect",
                          shown(state).text)
                   : FAIL_ERRNO(err, errno, "cannot read %s", shown(path).text);
    }
    database_open(&store->db, path,
                  SQLITE_OPEN_READWRITE | (how == STORE_WRITE ? SQLITE_OPEN_CREATE : 0));
    TRY(check_version(store, how, err));
    return read_schema(store, err);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    database_close(&store->db);
    if (store->lock >= 0)
        close(store->lock);
    free(store);
}

const struct schema *store_schema(const struct store *store)
{
    return &store->schema;
}

void store_save(struct store *store, const char *name, double mark, const void *bytes, size_t size)
{
    database_do(&store->db, "REPLACE INTO checkpoints VALUES (?, ?, ?)",
                SQL_VALUES(SQL_TEXT(name), SQL_REAL(mark), SQL_BYTES(bytes, size)));
}

double store_recall(struct codec *codec, struct store *store, const char *name)
{
    sqlite3_stmt *row =
        database_query(&store->db, "SELECT mark, bytes FROM checkpoints WHERE name = ?",
                       SQL_VALUES(SQL_TEXT(name)));
    if (!database_next(&store->db, row))
        return 0;
    double mark = sqlite3_column_double(row, 0);
    *codec = column_codec(&store->db, codec->arena, row, 1);
    database_next(&store->db, row); /* frees SQLite's copy */
    return mark;
}

double store_mark(struct store *store, const char *name)
{
    return fmax(database_number(&store->db, "SELECT mark FROM checkpoints WHERE name = ?",
                                SQL_VALUES(SQL_TEXT(name))),
                0);
}

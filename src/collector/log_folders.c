/* Finds new files in a tree without reading all of it. A folder's change time moves whenever a name
 * comes or goes, so only such folders are listed, and only names that are new are looked at. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "base/walk.h"
#include "collector/log_queue.h"

enum { QUEUED_AT_ONCE = 1000 };

/* Change times can be as coarse as a second, and come from a server's clock. So a folder is listed
 * again until its time has stood for a while by our clock, or is plainly old. */
static const double SETTLING_SECONDS = 2;
static const double PLAINLY_OLD = 3600;

struct folder {
    int64_t id, changed;
    double noticed;
    bool is_settled;
    char path[PATH_MAX];
};

struct listing {
    struct source *source;
    const char *top;
    struct folder folder;
    struct keyset known;
    bool *is_still_there; /* for each of those */
    struct arena arena;
    size_t count;
    struct entry {
        const char *path;
        uint64_t stamp;
        bool is_folder;
        double modified;
    } entries[QUEUED_AT_ONCE];
};

static scast_status queue_entries(struct listing *l, scast_error *err)
{
    struct database *db = queue_begin(l->source);
    for (const struct entry *e = l->entries; e < l->entries + l->count; e++) {
        if (e->is_folder) {
            database_do(db,
                        "INSERT INTO folders (top, path) SELECT ?1, ?2 WHERE NOT EXISTS"
                        " (SELECT 1 FROM folders WHERE top = ?1 AND path = ?2)",
                        SQL_VALUES(SQL_TEXT(l->top), SQL_TEXT(e->path)));
            continue;
        }
        database_do(db, "INSERT OR IGNORE INTO listed VALUES (?, ?)",
                    SQL_VALUES(SQL_WHOLE(l->folder.id), SQL_WHOLE(e->stamp)));
        database_do(
            db, "REPLACE INTO waiting (path, found, stage, due) VALUES (?, ?, " STAGE_NEW ", ?)",
            SQL_VALUES(SQL_TEXT(e->path), SQL_REAL(clock_wall()), SQL_REAL(e->modified)));
    }
    l->count = 0;
    arena_free(&l->arena);
    return queue_end(l->source, err);
}

/* Darshan writes a log under a name that ends in _partial, and rsync under a hidden one. */
static bool is_unfinished(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return *name == '.' || (suffix && strcmp(suffix, ".darshan_partial") == 0);
}

static scast_status take_entry(struct listing *l, DIR *stream, const struct dirent *entry,
                               scast_error *err)
{
    uint64_t stamp = mix_bits(hash_bytes(entry->d_name, strlen(entry->d_name)) + entry->d_ino);
    uint32_t number;
    if (keyset_find(&l->known, &stamp, &number)) {
        l->is_still_there[number] = true;
        return SCAST_OK;
    }
    if (is_unfinished(entry->d_name))
        return SCAST_OK;
    struct stat facts;
    if (fstatat(dirfd(stream), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT
                   ? SCAST_OK
                   : FAIL_ERRNO(err, errno, "cannot look into %s", shown(l->folder.path).text);
    const char *path = arena_format(&l->arena, "%s/%s", l->folder.path, entry->d_name);
    TRY_MEMORY(path, err);
    if (strlen(path) < PATH_MAX)
        l->entries[l->count++] =
            (struct entry){path, stamp, S_ISDIR(facts.st_mode), timespec_seconds(facts.st_mtim)};
    return l->count == QUEUED_AT_ONCE ? queue_entries(l, err) : SCAST_OK;
}

static scast_status recall_names(struct listing *l, scast_error *err)
{
    struct database *db = queue_begin(l->source);
    sqlite3_stmt *row = database_query(db, "SELECT stamp FROM listed WHERE folder = ?",
                                       SQL_VALUES(SQL_WHOLE(l->folder.id)));
    bool has_room = true;
    while (has_room && database_next(db, row))
        has_room = keyset_add(&l->known, &(int64_t){sqlite3_column_int64(row, 0)}, &(uint32_t){0});
    TRY(queue_end(l->source, err));
    l->is_still_there = calloc(l->known.count + 1, sizeof *l->is_still_there);
    return has_room && l->is_still_there ? SCAST_OK : FAIL_MEMORY(err);
}

static scast_status read_names(struct listing *l, DIR *stream, scast_error *err)
{
    TRY(recall_names(l, err));
    const struct dirent *entry;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream */
    while ((errno = 0, entry = readdir(stream)))
        TRY(take_entry(l, stream, entry, err));
    if (errno)
        return FAIL_ERRNO(err, errno, "cannot list %s", shown(l->folder.path).text);
    TRY(queue_entries(l, err));
    struct database *db = queue_begin(l->source);
    const struct folder *f = &l->folder;
    for (size_t i = 0; i < l->known.count; i++)
        if (!l->is_still_there[i])
            database_do(db, "DELETE FROM listed WHERE folder = ? AND stamp = ?",
                        SQL_VALUES(SQL_WHOLE(f->id), SQL_WHOLE(((int64_t *)l->known.keys)[i])));
    database_do(db, "UPDATE folders SET changed = ?, noticed = ?, settled = ? WHERE id = ?",
                SQL_VALUES(SQL_WHOLE(f->changed), SQL_REAL(f->noticed), SQL_WHOLE(f->is_settled),
                           SQL_WHOLE(f->id)));
    return queue_end(l->source, err);
}

static scast_status list_folder(struct listing *l, scast_error *err)
{
    DIR *stream = opendir(l->folder.path);
    if (!stream)
        return FAIL_ERRNO(err, errno, "cannot list %s", shown(l->folder.path).text);
    l->known = (struct keyset){.key_size = sizeof(uint64_t)};
    l->is_still_there = NULL;
    l->count = 0;
    scast_status status = read_names(l, stream, err);
    closedir(stream);
    keyset_free(&l->known);
    free(l->is_still_there);
    arena_free(&l->arena);
    return status;
}

static scast_status forget_folder(struct listing *l, scast_error *err)
{
    struct database *db = queue_begin(l->source);
    database_do(db, "DELETE FROM listed WHERE folder = ?", SQL_VALUES(SQL_WHOLE(l->folder.id)));
    database_do(db, "DELETE FROM folders WHERE id = ?", SQL_VALUES(SQL_WHOLE(l->folder.id)));
    return queue_end(l->source, err);
}

static scast_status look_at_folder(struct listing *l, scast_error *err)
{
    struct folder *f = &l->folder;
    struct stat facts;
    if ((strcmp(f->path, l->top) == 0 ? stat : lstat)(f->path, &facts) != 0)
        return errno == ENOENT || errno == ENOTDIR
                   ? forget_folder(l, err)
                   : FAIL_ERRNO(err, errno, "cannot look at %s", shown(f->path).text);
    if (!S_ISDIR(facts.st_mode))
        return forget_folder(l, err);
    double now = clock_wall();
    int64_t changed = (int64_t)file_stamp(&facts);
    if (changed == f->changed && f->is_settled)
        return SCAST_OK;
    f->noticed = changed == f->changed ? smaller(f->noticed, now) : now;
    f->changed = changed;
    f->is_settled = now - f->noticed >= SETTLING_SECONDS ||
                    now - timespec_seconds(facts.st_ctim) >= PLAINLY_OLD;
    return list_folder(l, err);
}

/* Folders that are found on the way get higher numbers, and so have their turn. At the end the
 * number is 0. */
static scast_status next_folder(struct listing *l, scast_error *err)
{
    struct database *db = queue_begin(l->source);
    sqlite3_stmt *row = database_query(db,
                                       "SELECT id, changed, noticed, settled, path FROM folders "
                                       "WHERE id > ? AND +top = ? ORDER BY id LIMIT 1",
                                       SQL_VALUES(SQL_WHOLE(l->folder.id), SQL_TEXT(l->top)));
    l->folder.id = 0;
    if (database_next(db, row)) {
        l->folder = (struct folder){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                    sqlite3_column_double(row, 2), sqlite3_column_int(row, 3), ""};
        database_require(db, text_copy(l->folder.path, PATH_MAX, column_text(row, 4)));
    }
    return queue_end(l->source, err);
}

/* A folder that cannot be read does not hide the others. */
static scast_status scan(struct listing *l, scast_error *err)
{
    l->entries[l->count++] = (struct entry){.path = l->top, .is_folder = true};
    TRY(queue_entries(l, err));
    scast_status status = SCAST_OK;
    for (;;) {
        TRY(next_folder(l, err));
        if (l->folder.id == 0)
            return status;
        scast_status looked = look_at_folder(l, err);
        status = looked == SCAST_OK ? status : looked;
    }
}

scast_status log_folders_scan(struct source *source, const char *top, scast_error *err)
{
    char resolved[PATH_MAX];
    if (!realpath(top, resolved))
        return FAIL_ERRNO(err, errno, "cannot open the folder %s", shown(top).text);
    if (!is_folder(resolved))
        return FAIL(err, SCAST_EINPUT, "%s is no folder", shown(top).text);
    struct listing *listing = calloc(1, sizeof *listing);
    TRY_MEMORY(listing, err);
    listing->source = source;
    listing->top = resolved;
    scast_status status = scan(listing, err);
    free(listing);
    return status;
}

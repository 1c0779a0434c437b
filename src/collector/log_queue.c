#include "collector/log_queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "audit/copies.h"
#include "base/clock.h"
#include "base/file.h"

/* A job with a log for each process is taken for finished this long after its last process. One
 * that never pauses holds back its finished steps no longer than the second time. */
static const double JOB_PAUSE = 600;
static const double LONGEST_HOLD = 6 * 3600;

/* A damaged log that has not changed for this long is forgotten. */
static const double DAMAGED_SECONDS = 7 * DAY_SECONDS;

/* Python's workers have ids of their own, and join their parent by time alone. */
enum { PYTHON_FAMILY = -1 };

struct database *queue_begin(struct source *source)
{
    collector_lock(source->collector);
    struct database *db = &source->collector->store->db;
    database_begin(db);
    return db;
}

scast_status queue_end(struct source *source, scast_error *err)
{
    scast_status status = database_end(&source->collector->store->db, SCAST_OK, err);
    collector_unlock(source->collector);
    return status == SCAST_OK ? source_go_on(source, err) : status;
}

void log_rows_free(struct log_rows *rows)
{
    arena_free(&rows->arena);
    free(rows->list);
    *rows = (struct log_rows){0};
}

scast_status log_rows_load(struct log_rows *rows, struct source *source, const char *query,
                           const struct sql_value *values, scast_error *err)
{
    log_rows_free(rows);
    struct database *db = queue_begin(source);
    bool has_room = true;
    for (sqlite3_stmt *row = database_query(db, query, values);
         has_room && database_next(db, row);) {
        const char *path = arena_text(&rows->arena, column_text(row, 1));
        has_room = path &&
                   array_reserve(&rows->list, &rows->capacity, rows->count + 1, sizeof *rows->list);
        if (has_room)
            rows->list[rows->count++] =
                (struct log_row){sqlite3_column_int64(row, 0), path, column_real(row, 2),
                                 column_real(row, 3), column_real(row, 4)};
    }
    TRY(queue_end(source, err));
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}

static scast_status drop_row(struct source *source, const struct log_row *row, scast_error *err)
{
    database_do(queue_begin(source), "DELETE FROM waiting WHERE id = ?",
                SQL_VALUES(SQL_WHOLE(row->id)));
    return queue_end(source, err);
}

/* The tries get rarer as it waits. Without a change time it is tried even if it has not changed. */
static scast_status postpone(struct source *source, const struct log_row *row, double changed,
                             scast_error *err)
{
    double now = clock_wall();
    database_do(
        queue_begin(source),
        "UPDATE waiting SET stage = " STAGE_FAILED
        ", changed = ?, due = ?, family = NULL, batch = NULL WHERE id = ?",
        SQL_VALUES(SQL_REAL(changed), SQL_REAL(now + (now - row->found) / 10), SQL_WHOLE(row->id)));
    return queue_end(source, err);
}

scast_status log_queue_fail(struct source *source, const struct log_row *row,
                            const scast_error *why, scast_error *err)
{
    struct stat facts;
    if (stat(row->path, &facts) != 0 && errno == ENOENT)
        return drop_row(source, row, err); /* if it was renamed, it is found again */
    bool is_damaged = why->code != SCAST_EIO && why->code != SCAST_ENOMEM;
    if (is_damaged)
        note(source->collector->notes, NOTE_WARNING, "%s: skipped until it changes: %s",
             shown(row->path).text, why->text);
    return postpone(source, row, is_damaged ? row->changed : NAN, err);
}

static scast_status mark_log(struct source *source, struct log_row *row, scast_error *err)
{
    struct stat facts;
    scast_error why;
    struct log_mark mark;
    if (stat(row->path, &facts) != 0) {
        error_set_errno(&why, errno, "cannot open it");
        return log_queue_fail(source, row, &why, err);
    }
    double now = clock_wall();
    bool is_unchanged = row->changed == timespec_seconds(facts.st_ctim);
    if (!S_ISREG(facts.st_mode) || !darshan_may_be_at(row->path, &source->keepers) ||
        now - row->found > (is_unchanged ? DAMAGED_SECONDS
                                         : source->collector->settings.keep_jobs + DAMAGED_SECONDS))
        return drop_row(source, row, err);
    if (is_unchanged)
        return postpone(source, row, row->changed, err);
    row->changed = timespec_seconds(facts.st_ctim);
    scast_status status = log_mark_read(&mark, row->path, &source->keepers, &why);
    if (status == SCAST_OK && mark.end > now + DAY_SECONDS)
        status = FAIL(&why, SCAST_EINPUT, "its job ends in the future");
    if (status != SCAST_OK)
        return log_queue_fail(source, row, &why, err);
    struct database *db = queue_begin(source);
    int64_t family =
        mark.has_own_pid && (mark.is_python || mark.is_worker) ? PYTHON_FAMILY : mark.job;
    const struct sql_value *values =
        SQL_VALUES(SQL_WHOLE(row->id), SQL_REAL(row->changed), SQL_REAL(mark.end),
                   SQL_WHOLE(mark.user), SQL_WHOLE(family));
    if (mark.procs == 1 && mark.job > 0)
        database_do(db,
                    "UPDATE waiting SET stage = " STAGE_PROCESS
                    ", changed = ?2, due = ?3, user = ?4, family = ?5 WHERE id = ?1",
                    values);
    else
        database_do(db,
                    "UPDATE waiting SET stage = " STAGE_READY
                    ", changed = ?2, due = ?3, batch = id WHERE id = ?1",
                    values);
    return queue_end(source, err);
}

/* Marking takes each row out of those that the query selects. */
static scast_status mark_all(struct source *source, const char *query, scast_error *err)
{
    struct log_rows rows = {0};
    const struct sql_value start = SQL_REAL(clock_wall());
    scast_status status;
    do {
        status = log_rows_load(&rows, source, query, &start, err);
        for (size_t i = 0; i < rows.count && status == SCAST_OK; i++)
            status = mark_log(source, &rows.list[i], err);
    } while (status == SCAST_OK && rows.count > 0);
    log_rows_free(&rows);
    return status;
}

scast_status log_queue_mark(struct source *source, scast_error *err)
{
    /* A log is written after its job has ended, so these jobs would be pruned at once. */
    database_do(
        queue_begin(source),
        "DELETE FROM waiting WHERE stage = " STAGE_NEW " AND due <"
        " min(?, (SELECT max(due) FROM waiting WHERE stage = " STAGE_NEW ")) - ?",
        SQL_VALUES(SQL_REAL(clock_wall()), SQL_REAL(source->collector->settings.keep_jobs)));
    TRY(queue_end(source, err));
    TRY(mark_all(source, LOG_ROWS "WHERE stage = " STAGE_FAILED " AND due < ? LIMIT 1000", err));
    return mark_all(source, LOG_ROWS "WHERE stage = " STAGE_NEW " LIMIT 1000", err);
}

scast_status log_queue_is_filling(bool *out, struct source *source, double time, scast_error *err)
{
    *out = database_number(queue_begin(source),
                           "SELECT 1 FROM waiting WHERE stage = " STAGE_PROCESS
                           " AND due < ? AND min(changed, found) > ?",
                           SQL_VALUES(SQL_REAL(time - JOB_PAUSE), SQL_REAL(time))) == 1;
    return queue_end(source, err);
}

static uint64_t kind_of(const struct log_mark *mark)
{
    const uint64_t parts[] = {(uint64_t)mark->user, (uint64_t)mark->job, mark->command};
    return hash_bytes(parts, sizeof parts);
}

scast_status log_queue_note_processes(struct database *db, struct job_logs job, scast_error *err)
{
    struct keyset kinds = {.key_size = sizeof(uint64_t)};
    double(*times)[2] = calloc(job.count, sizeof *times);
    bool has_room = times != NULL;
    for (const struct log_mark *m = job.marks; m < job.marks + job.count && has_room; m++) {
        size_t known = kinds.count;
        uint32_t at = 0;
        has_room = keyset_add(&kinds, &(uint64_t){kind_of(m)}, &at);
        times[at][0] = at == known ? m->start : smaller(times[at][0], m->start);
        times[at][1] = larger(times[at][1], m->end);
    }
    for (size_t i = 0; i < kinds.count && has_room && job.marks->procs == 1 && job.marks->job > 0;
         i++)
        database_do(db, "INSERT OR IGNORE INTO processes VALUES (?, ?, ?)",
                    SQL_VALUES(SQL_WHOLE(((uint64_t *)kinds.keys)[i]), SQL_REAL(times[i][0]),
                               SQL_REAL(times[i][1])));
    keyset_free(&kinds);
    free(times);
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}

/* Leaves out the logs that cannot be read, and those of a program that a stored job ran then. */
static scast_status read_marks(struct log_mark *marks, size_t *count, struct source *source,
                               const struct log_rows *rows, scast_error *err)
{
    for (const struct log_row *row = rows->list; row < rows->list + rows->count; row++) {
        struct log_mark *mark = &marks[*count];
        scast_error why;
        if (log_mark_read(mark, row->path, &source->keepers, &why) != SCAST_OK) {
            TRY(log_queue_fail(source, row, &why, err));
            continue;
        }
        *count +=
            database_number(
                queue_begin(source),
                "SELECT 1 FROM processes WHERE kind = ?1 AND ended >= ?2 AND started <= ?2",
                SQL_VALUES(SQL_WHOLE(kind_of(mark)), SQL_REAL((mark->start + mark->end) / 2))) != 1;
        TRY(queue_end(source, err));
    }
    return SCAST_OK;
}

static void queue_job(struct database *db, struct job_logs job, double time)
{
    double end = 0;
    for (size_t i = 0; i < job.count; i++)
        end = larger(end, job.marks[i].end);
    for (size_t i = 0; i < job.count; i++)
        database_do(db,
                    "UPDATE waiting SET stage = CASE WHEN ?1 THEN " STAGE_READY
                    " ELSE " STAGE_PROCESS " END, due = ?2,"
                    " batch = (SELECT id FROM waiting WHERE path = ?3) WHERE path = ?4",
                    SQL_VALUES(SQL_WHOLE(end < time - JOB_PAUSE), SQL_REAL(end),
                               SQL_TEXT(job.marks->path), SQL_TEXT(job.marks[i].path)));
}

static scast_status group_family(struct source *source, struct log_rows *rows,
                                 const struct sql_value family[2], double time, scast_error *err)
{
    TRY(log_rows_load(rows, source, LOG_ROWS "WHERE user = ? AND family = ?", family, err));
    struct log_mark *marks = ARENA_NEW(&rows->arena, struct log_mark, rows->count);
    size_t count = 0;
    TRY_MEMORY(marks, err);
    TRY(read_marks(marks, &count, source, rows, err));
    TRY(drop_copies(marks, &count, 1, err));
    log_marks_sort(marks, count);
    struct database *db = queue_begin(source);
    database_do(db, "UPDATE waiting SET batch = NULL WHERE user = ? AND family = ?", family);
    for (size_t first = 0; first < count;) {
        struct job_logs job = first_job(marks + first, count - first);
        queue_job(db, job, time);
        first += job.count;
    }
    database_do(db, "DELETE FROM waiting WHERE user = ? AND family = ? AND +batch IS NULL", family);
    return queue_end(source, err);
}

scast_status log_queue_group(struct source *source, double time, scast_error *err)
{
    struct keyset families = {.key_size = sizeof(int64_t[2])};
    struct database *db = queue_begin(source);
    sqlite3_stmt *row = database_query(
        db,
        "SELECT user, family FROM waiting WHERE stage = " STAGE_PROCESS " GROUP BY user, family"
        " HAVING max(min(changed, found)) <= ?1 AND max(due) < ?1 - ?2 OR min(found) < ?1 - ?3 AND "
        "min(due) < ?1 - ?2",
        SQL_VALUES(SQL_REAL(time), SQL_REAL(JOB_PAUSE), SQL_REAL(LONGEST_HOLD)));
    bool has_room = true;
    while (has_room && database_next(db, row))
        has_room = keyset_add(
            &families, (int64_t[]){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)},
            &(uint32_t){0});
    scast_status status = queue_end(source, err);
    if (!has_room)
        status = FAIL_MEMORY(err);
    struct log_rows rows = {0};
    const int64_t *keys = families.keys;
    for (size_t i = 0; i < families.count && status == SCAST_OK; i++)
        status =
            group_family(source, &rows,
                         SQL_VALUES(SQL_WHOLE(keys[2 * i]), SQL_WHOLE(keys[2 * i + 1])), time, err);
    log_rows_free(&rows);
    keyset_free(&families);
    return status;
}

/* The store's finished jobs. */
#include <stdlib.h>
#include <string.h>

#include "collector/store_writing.h"

enum { PRUNED_AT_ONCE = 5000 };

/* Marks the time before which jobs were pruned. */
static const char HORIZON[] = "horizon";

/* The columns of a job, and then of one of its runs. */
enum { JOB_COLUMNS = 9, RUN_COLUMNS = 17 };
_Static_assert(MAX_FEATURES == 17, "the table of runs has a column for each feature");

static void activity_codec(struct codec *codec, struct job_activity *activity)
{
    codec_size(codec, &activity->bins, MAX_ACTIVITY_BINS);
    codec_double(codec, &activity->bin_seconds);
    for (size_t operation = 0; operation < 2; operation++)
        codec_floats_in_place(codec, activity->bytes[operation], activity->bins);
}

static void add_run(struct database *db, int64_t number, size_t place, const struct job_run *r)
{
    struct codec targets = {0};
    for (size_t i = 0; i < r->run.target_count; i++)
        codec_u32(&targets, &(uint32_t){r->run.targets[i]});
    database_encoded(db, &targets);
    struct sql_value values[RUN_COLUMNS + MAX_FEATURES] = {
        SQL_WHOLE(number),
        SQL_WHOLE(place),
        SQL_TEXT(r->run.application),
        SQL_WHOLE(r->run.striping.count),
        SQL_WHOLE(r->run.striping.stripe_size),
        SQL_REAL(r->run.mib_s),
        SQL_REAL(r->seconds),
        SQL_REAL(r->rounds),
        SQL_WHOLE(r->is_held_back),
        SQL_BYTES(targets.output, targets.output_size),
        SQL_REAL(r->predicted.mib_s),
        SQL_REAL(r->predicted.low),
        SQL_REAL(r->predicted.high),
        SQL_REAL(r->by_model.mib_s),
        SQL_REAL(r->by_model.low),
        SQL_REAL(r->by_model.high),
        SQL_WHOLE(r->advised_count)};
    for (size_t f = 0; f < MAX_FEATURES; f++)
        values[RUN_COLUMNS + f] = SQL_REAL(r->run.pattern.value[f]);
    database_do(db,
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
                " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                values);
    free(targets.output);
}

int64_t store_add_job(struct store *store, const struct finished_job *job)
{
    struct codec codec = {0};
    struct job_activity activity = job->activity;
    if (activity.bins > 0)
        activity_codec(&codec, &activity);
    database_encoded(&store->db, &codec);
    database_do(&store->db, "INSERT INTO jobs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                SQL_VALUES(SQL_REAL(job->end), SQL_WHOLE(job->identity), SQL_WHOLE(job->job),
                           SQL_WHOLE(job->user), SQL_REAL(job->start), SQL_REAL(job->io_seconds),
                           SQL_TEXT(job->directory), SQL_BYTES(codec.output, codec.output_size)));
    free(codec.output);
    int64_t number = sqlite3_last_insert_rowid(store->db.handle);
    for (size_t i = 0; i < job->run_count; i++)
        add_run(&store->db, number, i, &job->runs[i]);
    return number;
}

bool store_knows_job(struct store *store, const struct finished_job *job)
{
    return job->end < store_mark(store, HORIZON) ||
           database_number(&store->db, "SELECT 1 FROM jobs WHERE ended = ? AND identity = ?",
                           SQL_VALUES(SQL_REAL(job->end), SQL_WHOLE(job->identity))) == 1;
}

#define OLD_JOBS "(SELECT number FROM jobs WHERE ended < ? AND +number <= ? ORDER BY ended LIMIT ?)"

bool store_prune_jobs(struct store *store, double seconds, double now, int64_t last)
{
    struct database *db = &store->db;
    double newest = database_number(db, "SELECT max(ended) FROM jobs", NULL);
    double horizon = smaller(fmax(newest, 0), now) - seconds;
    const struct sql_value *old =
        SQL_VALUES(SQL_REAL(horizon), SQL_WHOLE(last), SQL_WHOLE(PRUNED_AT_ONCE));
    double latest =
        database_number(db, "SELECT max(ended) FROM jobs WHERE number IN " OLD_JOBS, old);
    if (isnan(latest))
        return false;
    store_save(store, HORIZON, larger(nextafter(latest, INFINITY), store_mark(store, HORIZON)),
               NULL, 0);
    database_do(db, "DELETE FROM processes WHERE ended < ?", SQL_VALUES(SQL_REAL(latest - 1)));
    database_do(db, "DELETE FROM runs WHERE number IN " OLD_JOBS, old);
    database_do(db, "DELETE FROM jobs WHERE number IN " OLD_JOBS, old);
    return db->status == SCAST_OK && sqlite3_changes(db->handle) == PRUNED_AT_ONCE;
}

static struct bandwidth_range range_at(sqlite3_stmt *row, int column)
{
    return (struct bandwidth_range){column_real(row, column), column_real(row, column + 1),
                                    column_real(row, column + 2)};
}

static bool fits_schema(const struct pattern *pattern, const struct schema *schema)
{
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        const struct feature_type *type = &schema->features[f];
        double value = pattern->value[f];
        if (is_known(value) &&
            (f >= schema->count || !isfinite(value) ||
             (type->kind == KIND_CATEGORY && !(value >= 0 && value < (double)type->level_count))))
            return false;
    }
    return true;
}

static void read_run(struct finished_job *job, struct store *store, struct arena *arena,
                     sqlite3_stmt *row)
{
    struct job_run *r = &job->runs[job->run_count++];
    const int at = JOB_COLUMNS;
    *r = (struct job_run){.run = {.time = job->end,
                                  .user = job->user,
                                  .striping = {(uint32_t)sqlite3_column_int64(row, at + 3),
                                               (uint64_t)sqlite3_column_int64(row, at + 4)},
                                  .mib_s = column_real(row, at + 5)},
                          .seconds = column_real(row, at + 6),
                          .rounds = column_real(row, at + 7),
                          .is_held_back = sqlite3_column_int(row, at + 8) != 0,
                          .predicted = range_at(row, at + 10),
                          .by_model = range_at(row, at + 13),
                          .advised_count = (uint32_t)sqlite3_column_int64(row, at + 16)};
    text_append(r->run.application, NAME_SIZE, "%s", column_text(row, at + 2));
    for (int f = 0; f < MAX_FEATURES; f++)
        r->run.pattern.value[f] = column_real(row, at + RUN_COLUMNS + f);
    struct codec codec = column_codec(&store->db, arena, row, at + 9);
    uint32_t *targets = NULL;
    r->run.target_count = codec.input_left / sizeof *targets;
    if (r->run.target_count > 0)
        codec_words(&codec, &targets, r->run.target_count);
    r->run.targets = targets;
    database_encoded(&store->db, &codec);
    database_require(&store->db, r->run.mib_s > 0 && isfinite(r->run.mib_s) &&
                                     r->run.striping.count <= MAX_COUNT &&
                                     text_is_printable(r->run.application) &&
                                     fits_schema(&r->run.pattern, &store->schema));
}

static void read_job(struct finished_job *job, struct database *db, struct arena *arena,
                     sqlite3_stmt *row)
{
    *job = (struct finished_job){.end = column_real(row, 1),
                                 .identity = (uint64_t)sqlite3_column_int64(row, 2),
                                 .job = sqlite3_column_int64(row, 3),
                                 .user = sqlite3_column_int64(row, 4),
                                 .start = column_real(row, 5),
                                 .io_seconds = column_real(row, 6),
                                 .directory = arena_text(arena, column_text(row, 7))};
    struct codec codec = column_codec(db, arena, row, 8);
    if (codec.input_left > 0)
        activity_codec(&codec, &job->activity);
    database_encoded(db, &codec);
    database_require(db, job->end >= 0 && job->end < LAST_JOB_TIME);
}

scast_status store_each_job(struct store *store, struct job_filter filter, job_visit *visit,
                            void *context, scast_error *err)
{
    struct database *db = &store->db;
    double after = (double)filter.after;
    if (filter.newest > 0)
        after = fmax(after, database_number(db, "SELECT max(number) FROM jobs", NULL) -
                                (double)filter.newest);
    if (filter.since > 0) /* through the index, so that older rows are not read */
        after =
            fmax(after, database_number(db, "SELECT min(+number) - 1 FROM jobs WHERE ended >= ?",
                                        SQL_VALUES(SQL_REAL(filter.since))));
    sqlite3_stmt *row =
        database_query(db,
                       "SELECT * FROM jobs LEFT JOIN runs ON runs.number = jobs.number"
                       " WHERE jobs.number > ? AND +ended >= ? ORDER BY jobs.number, place",
                       SQL_VALUES(SQL_WHOLE(after), SQL_REAL(filter.since)));
    scast_status status = SCAST_OK;
    for (bool has_row = database_next(db, row); has_row && status == SCAST_OK;) {
        struct arena arena = {0};
        struct finished_job job;
        int64_t number = sqlite3_column_int64(row, 0);
        read_job(&job, db, &arena, row);
        for (; has_row && sqlite3_column_int64(row, 0) == number; has_row = database_next(db, row))
            if (sqlite3_column_type(row, JOB_COLUMNS) != SQLITE_NULL &&
                job.run_count < MAX_JOB_RUNS)
                read_run(&job, store, &arena, row);
        if (db->status == SCAST_OK)
            status = visit(context, number, &job, err);
        arena_free(&arena);
    }
    return database_end(db, status, err);
}

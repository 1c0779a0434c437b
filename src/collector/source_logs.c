/* Folders of Darshan logs as a source: finds the new logs, and takes their jobs as they ended. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "collector/log_queue.h"

/* The logs of a job's processes are not taken while more may be on their way, as in a copy. */
static const double ARRIVAL_SECONDS = 2;

/* How long a job waits for sacct to work again, or for its file to be renewed. */
static const double SACCT_WAIT = 3600;

/* Larger DXT traces are not read: they add little, and could take minutes each. */
static const struct log_options LOG_OPTIONS = {.trace_budget = 256 << 10, .keeps_heat = true};

struct taking {
    struct source *source;
    struct sacct sacct;
    double sacct_time;   /* up to which it knows the jobs; NAN before it is read */
    scast_error trouble; /* that did not end the round */
    struct log_rows rows;
};

static scast_status read_sacct(struct taking *t, scast_error *err)
{
    const struct monitor_settings *settings = &t->source->collector->settings;
    struct stat facts;
    if (*settings->sacct_command) {
        int fd;
        scast_status status = source_run(&fd, t->source, settings->sacct_command, err);
        /* It prints nothing if it is asked for no header, and knows no job. */
        if (status == SCAST_OK && (fstat(fd, &facts) != 0 || facts.st_size > 0))
            status = sacct_load(&t->sacct, phrase_of("/proc/self/fd/%d", fd).text, NULL, NULL, err);
        if (fd >= 0)
            close(fd);
        return status;
    }
    if (!*settings->sacct)
        return SCAST_OK;
    if (stat(settings->sacct, &facts) != 0)
        return FAIL_ERRNO(err, errno, "cannot open %s", shown(settings->sacct).text);
    t->sacct_time = timespec_seconds(facts.st_mtim);
    return sacct_load(&t->sacct, settings->sacct, NULL, NULL, err);
}

/* Without its nodes, a run would count as another pattern than the application's other runs. */
static bool waits_for_sacct(struct taking *t, const struct log_row *row)
{
    if (isnan(t->sacct_time)) {
        t->sacct_time = INFINITY;
        if (read_sacct(t, &t->trouble) != SCAST_OK) {
            error_prefix(&t->trouble, "sacct: ");
            t->sacct.count = 0;
            t->sacct_time = 0;
        }
    }
    return row->due > t->sacct_time && clock_wall() - row->found < SACCT_WAIT;
}

/* Puts aside the logs that cannot be read alone, so that the job is tried without them; or else
 * all. */
static scast_status put_aside(struct taking *t, const scast_error *why, scast_error *err)
{
    const struct log_rows *rows = &t->rows;
    struct log_options options = LOG_OPTIONS;
    options.keepers = &t->source->keepers;
    size_t failed = 0;
    for (size_t i = 0; i < rows->count && rows->count > 1; i++) {
        struct darshan_log *log;
        scast_error own;
        bool has_failed = darshan_load(&log, rows->list[i].path, options, &own) != SCAST_OK;
        darshan_free(log);
        failed += has_failed;
        TRY(has_failed ? log_queue_fail(t->source, &rows->list[i], &own, err)
                       : source_go_on(t->source, err));
    }
    for (size_t i = 0; i < rows->count && failed == 0; i++)
        TRY(log_queue_fail(t->source, &rows->list[i], why, err));
    return SCAST_OK;
}

static scast_status read_job(struct finished_job *job, struct job_profile *profile,
                             struct log_mark *marks, const struct taking *t, scast_error *err)
{
    for (size_t i = 0; i < t->rows.count; i++)
        TRY(log_mark_read(&marks[i], t->rows.list[i].path, &t->source->keepers, err));
    log_marks_sort(marks, t->rows.count);
    struct node_hints hints = {.sacct = t->sacct.count > 0 ? &t->sacct : NULL};
    TRY(profile_load_job(profile, (struct job_logs){marks, t->rows.count}, &hints, LOG_OPTIONS,
                         err));
    return finished_job_of(job, &profile->arena, profile, t->source->collector->site->section.path,
                           err);
}

/* `*is_refused` tells a fault of this job from one of the store, which every job would meet. */
static scast_status store_job(bool *is_refused, struct taking *t, struct finished_job *job,
                              const struct job_profile *profile, struct job_logs logs,
                              scast_error *err)
{
    struct collector *c = t->source->collector;
    TRY(intake_begin(&c->intake, err));
    for (size_t i = 0; i < t->rows.count; i++)
        database_do(&c->store->db, "DELETE FROM waiting WHERE id = ?",
                    SQL_VALUES(SQL_WHOLE(t->rows.list[i].id)));
    scast_status status = log_queue_note_processes(&c->store->db, logs, err);
    if (status == SCAST_OK)
        status = intake_add(&c->intake, job, profile, err);
    status = intake_end(&c->intake, status, err);
    *is_refused = status != SCAST_OK && status != SCAST_EIO && status != SCAST_ENOMEM;
    return status;
}

static scast_status take_job(struct taking *t, scast_error *err)
{
    struct log_mark *marks = ARENA_NEW(&t->rows.arena, struct log_mark, t->rows.count);
    TRY_MEMORY(marks, err);
    struct job_profile profile = {0};
    struct finished_job job;
    scast_status status = read_job(&job, &profile, marks, t, err);
    bool is_refused = status != SCAST_OK;
    if (!is_refused) {
        collector_lock(t->source->collector);
        status =
            store_job(&is_refused, t, &job, &profile, (struct job_logs){marks, t->rows.count}, err);
        collector_unlock(t->source->collector);
    }
    profile_free(&profile);
    if (!is_refused)
        return status;
    scast_error why = *err;
    return put_aside(t, &why, err);
}

/* Root, the collector's user and the owners of the named folders may have copied logs there. */
static struct log_keepers keepers_of(const struct monitor_settings *settings)
{
    _Static_assert(MAX_SOURCES + 2 <= MAX_LOG_KEEPERS, "each folder may have another owner");
    struct log_keepers keepers = {2, {0, geteuid()}};
    struct stat facts;
    for (size_t i = 0; i < settings->source_count; i++)
        if (settings->sources[i].kind == SOURCE_LOGS &&
            stat(settings->sources[i].text, &facts) == 0)
            keepers.users[keepers.count++] = facts.st_uid;
    return keepers;
}

static scast_status find_logs(struct taking *t, scast_error *err)
{
    const struct monitor_settings *settings = &t->source->collector->settings;
    for (size_t i = 0; i < settings->source_count; i++)
        if (settings->sources[i].kind == SOURCE_LOGS) /* a failure stays in the trouble */
            (void)log_folders_scan(t->source, settings->sources[i].text, &t->trouble);
    return log_queue_mark(t->source, err);
}

static scast_status check_access(struct taking *t, scast_error *err)
{
    TRY(log_rows_load(&t->rows, t->source,
                      LOG_ROWS "WHERE stage = " STAGE_FAILED
                               " AND changed IS NULL ORDER BY id LIMIT 1",
                      NULL, err));
    if (t->rows.count == 0)
        return SCAST_OK;
    const char *path = t->rows.list->path;
    return access(path, R_OK) != 0
               ? FAIL_ERRNO(err, errno, "logs wait that cannot be opened, such as %s",
                            shown(path).text)
               : FAIL(err, SCAST_EIO, "logs wait that could not be read, such as %s",
                      shown(path).text);
}

static scast_status take_all(struct taking *t, scast_error *err)
{
    double settled = clock_wall() - ARRIVAL_SECONDS;
    bool is_filling;
    TRY(find_logs(t, err));
    TRY(log_queue_is_filling(&is_filling, t->source, settled, err));
    if (is_filling) {
        clock_sleep(ARRIVAL_SECONDS);
        settled = clock_wall() - ARRIVAL_SECONDS;
        TRY(find_logs(t, err));
    }
    TRY(log_queue_group(t->source, settled, err));
    for (;;) {
        TRY(log_rows_load(&t->rows, t->source,
                          LOG_ROWS "WHERE +stage = " STAGE_READY
                                   " AND batch = (SELECT batch FROM waiting"
                                   " WHERE stage = " STAGE_READY " ORDER BY due LIMIT 1)",
                          NULL, err));
        if (t->rows.count == 0 || waits_for_sacct(t, t->rows.list))
            break;
        TRY(take_job(t, err));
    }
    return *t->trouble.text ? FAIL(err, SCAST_EIO, "%s", t->trouble.text) : check_access(t, err);
}

scast_status read_logs(struct source *source, scast_error *err)
{
    struct taking taking = {.source = source, .sacct_time = NAN};
    scast_error why;
    /* No other thread uses the model. */
    if (intake_refresh_model(&source->collector->intake, &why) != SCAST_OK)
        note(source->collector->notes, NOTE_WARNING, "the former model stays in use: %s", why.text);
    source->keepers = keepers_of(&source->collector->settings);
    scast_status status = take_all(&taking, err);
    log_rows_free(&taking.rows);
    free(taking.sacct.rows);
    return status;
}

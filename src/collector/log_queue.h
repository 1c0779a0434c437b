/* The Darshan logs that were found and not yet taken, in the store's table `waiting`. A log leaves
 * it in the commit that stores its job, so a kill loses none. docs/monitor.md states the rules. */
#pragma once

#include "collector/source.h"

/* These numbers are stored. The column `due` has, in turn: the file's time, the log's end, its
 * job's end, and the time of the next try. */
#define STAGE_NEW "0"
#define STAGE_PROCESS "1" /* of one process, whose job may have more */
#define STAGE_READY "2"
#define STAGE_FAILED "3"

/* Rows, copied so that their files can be read without the lock. Starts as {0}. */
struct log_rows {
    struct arena arena;
    size_t count, capacity;
    struct log_row {
        int64_t id;
        const char *path;
        double found, changed, due;
    } * list;
};

#define LOG_ROWS "SELECT id, path, found, changed, due FROM waiting "

/* `query` begins with LOG_ROWS. It replaces the former rows. */
scast_status log_rows_load(struct log_rows *rows, struct source *source, const char *query,
                           const struct sql_value *values, scast_error *err);
void log_rows_free(struct log_rows *rows);

/* The lock and a transaction, together. */
struct database *queue_begin(struct source *source);
scast_status queue_end(struct source *source, scast_error *err);

/* Queues the new files below `top`. It lists only the folders that have changed. */
scast_status log_folders_scan(struct source *source, const char *top, scast_error *err);

/* Reads the headers of the new logs, and of those that failed and may now work. */
scast_status log_queue_mark(struct source *source, scast_error *err);

/* Whether logs of processes that ended long ago came after `time`, so that more may be coming. */
scast_status log_queue_is_filling(bool *out, struct source *source, double time, scast_error *err);

/* Makes jobs of the processes' logs, where none of the job has come after `time`. */
scast_status log_queue_group(struct source *source, double time, scast_error *err);

/* Puts aside a log that cannot be read, for the cause in `why`. */
scast_status log_queue_fail(struct source *source, const struct log_row *row,
                            const scast_error *why, scast_error *err);

/* Records which processes a job has, so that their copies and latecomers make no second job. */
scast_status log_queue_note_processes(struct database *db, struct job_logs job, scast_error *err);

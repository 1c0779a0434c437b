/* Which logs belong together. Without MPI, Darshan writes a log for each process of a job. */
#pragma once

#include "base/memory.h"
#include "darshan/darshan.h"

/* What the header and the job record say, which are quick to read. */
struct log_mark {
    const char *path;                  /* the caller's */
    const struct log_keepers *keepers; /* with which it was read, and is to be read again */
    int64_t user, job;
    double start, end;      /* since 1970; equal if the process died */
    uint64_t command, name; /* hashes of the command line and of the file's base name */
    uint32_t procs;
    uint32_t job_number; /* set by log_marks_sort */
    bool is_python;
    bool is_worker;   /* started by Python's multiprocessing, so its command names no program */
    bool has_own_pid; /* as its job id, which Darshan takes where no scheduler gives one */
};

/* The logs of one job. */
struct job_logs {
    const struct log_mark *marks;
    size_t count;
};

/* `keepers` is as in struct log_options. The error does not name the file. */
scast_status log_mark_read(struct log_mark *out, const char *path,
                           const struct log_keepers *keepers, scast_error *err);

/* Puts the logs of each job side by side, by their start. A log of several processes, or with the
 * job id 0, is always a job of its own. docs/darshan.md gives the rules. */
void log_marks_sort(struct log_mark *marks, size_t count);

/* The first job of sorted marks, of which there is at least one. */
struct job_logs first_job(const struct log_mark *marks, size_t count);

/* The sorted marks of all logs in a folder, in `arena`. A folder without logs is a failure. The
 * error does not name the folder. */
scast_status folder_marks(struct job_logs *out, struct arena *arena, const char *folder,
                          scast_error *err);

/* Whether sorted marks are of one job, beside steps of under a second with the same id. */
bool is_one_job_with_brief_steps(struct job_logs all);

/* As folder_marks, for a folder that has to hold one job. */
scast_status folder_job(struct job_logs *out, struct arena *arena, const char *folder,
                        scast_error *err);

/* Whether a log is of one process that another started, as a fork or a worker of Python's. */
bool log_is_of_lone_worker(const struct darshan_log *log);

/* Whether a log that was read from `path` is of one process, in a job that had more. */
bool log_is_one_of_several(const struct darshan_log *log, const char *path);

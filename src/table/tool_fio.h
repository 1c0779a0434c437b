/* fio's results. A run is a reporting group: the jobs, of all clients, that ran side by side. Its
 * bandwidth is their bytes over the longest of their times, as in fio's own "Run status". */
#pragma once

#include "table/tool_runs.h"

enum { MAX_FIO_GROUPS = 1024 };

/* Arrays are by operation. */
struct fio_group {
    size_t line; /* 0 until a job is added */
    double bytes[2], milliseconds[2];
    double procs, nodes, filestrategy;
    double request[2];
    double size;   /* that all of its jobs were to move; or NAN */
    bool is_timed; /* a limit on time may have ended it; also if that is not known */
    bool repeats;  /* it went over its files until that limit */
    bool has_failed;
    bool jobs_differ; /* in their `rw` */
    struct phrase rw, engine, time, tested;
    char options[MAX_TOOL_OPTION_BYTES];
};

/* The groups of one start of fio. */
struct fio_start {
    struct tool_runs *runs;
    struct fio_group *groups;
    size_t count;
};

/* The group of that number, or NULL if the number is none. A new one knows nothing. */
struct fio_group *fio_group(struct fio_start *start, double number);

void fio_add_job(struct fio_group *group, size_t line, const double bytes[2],
                 const double milliseconds[2]);

/* A group has the settings of its first job, as far as the others share them. */
void fio_add_other_job(struct fio_group *group, const char *rw, const double request[2]);

/* Keeps an option if it changes the speed, and is not at its default. */
void fio_add_option(struct fio_group *group, const char *name, const char *value);

/* Makes runs of the groups, and empties `start` for the next. */
scast_status fio_finish(struct fio_start *start, scast_error *err);

scast_status fio_read_json(struct fio_start *start, const char *text, scast_error *err);
scast_status fio_read_normal(struct fio_start *start, const char *text, scast_error *err);
scast_status fio_read_terse(struct fio_start *start, const char *text, scast_error *err);

bool fio_is_terse_line(const char *line);

/* From a job's command to its application, and from that one's history to the run to go by. */
#pragma once

#include "advise/past_job.h"

enum { MAX_HISTORY_DAYS = 180, MAX_SCALING = 4 };

/* A job that is about to run. */
struct coming_job {
    struct phrase application;
    double nodes, procs;   /* NAN if not known */
    const char *directory; /* absolute; or NULL */
    double time;           /* since 1970 */
};

/* Finds the application behind launchers and interpreters, as a profile would name it, and takes
 * the sizes that a launcher is given. It refuses a command that may run several programs. */
scast_status coming_job_of_command(struct coming_job *job, char *const *command, scast_error *err);

/* Takes the recent run that is most like the job, and brings it to the job's size. It refuses if
 * none is near enough. */
scast_status history_match(struct past_job **out, struct past_job *jobs, size_t count,
                           const struct coming_job *job, scast_error *err);

/* The directory that the matched run wrote to, if a job that starts in `start` is likely to write
 * there too; else NULL. */
const char *history_directory(const struct past_job *match, const struct past_job *jobs,
                              size_t count, const char *start);

/* "app's run of 2026-03-01 with 64 processes on 4 nodes". */
struct phrase past_job_shown(const struct past_job *job);

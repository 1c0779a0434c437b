/* `stripecast run` is several processes, so that nothing of ours can hold the job up. One prepares
 * the directory and takes the layout back, one counts the run, one keeps the lease, and the first
 * starts the job and passes on its signals and its end. */
#pragma once

#include <signal.h>
#include <stdatomic.h>

#include "lease/renewal.h"
#include "output/buffer.h"

enum { LINE_SIZE = 2048, VARIABLES_SIZE = 1 << 16 };

#define NOTHING_SET "no layout or hints were set"
#define LAYOUT_IN_DOUBT "no hints were set, and the layout may be the old or the new one"

/* How far the preparation has come, should the job have to start now. */
enum preparation_stage {
    STAGE_STARTING, /* nothing is in the directory yet, so the process may be killed */
    STAGE_DECIDING,
    STAGE_SETTING,  /* the layout may be the old or the new one */
    STAGE_PLACING,  /* from here on there is an outcome */
    STAGE_CHECKING, /* which the job need not wait for */
    STAGE_DONE,
    STAGES
};

struct outcome {
    bool keeps_lease, is_warning;
    char line[LINE_SIZE];           /* says what was set */
    char variables[VARIABLES_SIZE]; /* NAME=VALUE, each with a NUL, and then another NUL */
};

/* Shared memory. The job may start at any time, so a field counts only once `stage` has
 * been written after it. */
struct preparation {
    double deadline;               /* by clock_steady() */
    pid_t job;                     /* a process that lives as long as the job; or 0 */
    volatile sig_atomic_t is_late; /* nobody waits any more, so no change may begin */

    _Atomic enum preparation_stage stage;
    struct held_lease lease;
    struct outcome outcomes[STAGES];
    char last_warning[LINE_SIZE]; /* told after the job */
};

/* Returns false if the job has started without it. `outcome` may be NULL before STAGE_PLACING. */
bool preparation_reach(struct preparation *preparation, enum preparation_stage stage,
                       const struct outcome *outcome);

/* Work before and after the job, in one process of its own. */
struct task {
    void (*before)(struct preparation *preparation);
    void (*after)(struct preparation *preparation);
};

struct supervisor_options {
    struct task prepare;
    struct task count;     /* also after a mistake. Its functions may be NULL */
    const char *mistake;   /* in the options, so that nothing is prepared; or NULL */
    const char *directory; /* for the line; may be NULL */
    double timeout;        /* by which the job starts */
    bool quiet;
};

/* Prepares, and runs the job whatever happens. With no `command` it only prepares, and gives the
 * lease back. Returns the exit status, or ends by the job's signal. */
int supervise_job(const struct supervisor_options *options, char **command);

/* Prepares, adds the variables to `output`, and leaves processes that hold the directory and the
 * lease until standard input ends. */
void supervise_for_plugin(const struct supervisor_options *options, struct buffer *output);

/* `stripecast run` is three processes, so that nothing of ours can hold the job up. One prepares
 * the directory, one keeps the lease, and the first starts the job and passes on its signals and
 * its end. */
#pragma once

#include <stdatomic.h>

#include "lease/client.h"
#include "output/buffer.h"

enum { LINE_SIZE = 2048, VARIABLES_SIZE = 1 << 16 };

#define NOTHING_SET "no layout or hints were set"
#define LAYOUT_IN_DOUBT                                                                            \
    "no hints were set, and the layout may be the old or the new one ('stripecast undo' brings "   \
    "the old back)"

enum preparation_stage {
    STAGE_DECIDING,
    STAGE_SETTING, /* the layout may be the old or the new one */
    STAGE_SET,     /* but not yet the hints or the placed file */
    STAGE_DONE,
};

/* What the preparing process leaves in shared memory. It may be killed at any time, so a field
 * counts only once `stage` or `lease` has been written after it. */
struct preparation {
    _Atomic enum preparation_stage stage;
    struct service_address service;
    double lease_seconds;
    _Atomic uint64_t lease; /* 0 for none */
    bool keeps_lease, is_warning;
    char line[LINE_SIZE];           /* says what was set */
    char variables[VARIABLES_SIZE]; /* NAME=VALUE, each with a NUL, and then another NUL */
};

struct supervisor_options {
    void (*prepare)(struct preparation *out); /* runs in a process of its own */
    const char *mistake;   /* in the options, so that nothing is prepared; or NULL */
    const char *directory; /* for the line; may be NULL */
    double timeout;        /* by which the job starts */
    bool quiet;
};

/* Prepares, and runs the job whatever happens. With no `command` it only prepares, and gives the
 * lease back. Returns the exit status, or ends by the job's signal. */
int supervise_job(const struct supervisor_options *options, char **command);

/* Prepares, adds the variables to `output`, and leaves a process that holds the lease until
 * standard input ends. */
void supervise_for_plugin(const struct supervisor_options *options, struct buffer *output);

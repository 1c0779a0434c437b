/* `stripecast run` is three processes, so that nothing of ours can hold the job up: one prepares
 * the directory, one keeps the lease, and the first starts the job and stands in for it. */
#ifndef CLI_HANDOVER_H
#define CLI_HANDOVER_H

#include <stdatomic.h>

#include "cli/commands.h"
#include "lease/client.h"

enum { LINE_SIZE = 2048, VARIABLES_SIZE = 1 << 16 };

#define NOTHING_SET "no layout or hints were set"
#define LAYOUT_IN_DOUBT                                                                            \
    "no hints were set, and the layout may be the old or the new one ('stripecast undo' brings "   \
    "the old back)"

enum stage {
    STAGE_DECIDING,
    STAGE_SETTING, /* the layout may be either */
    STAGE_SET,     /* but not yet the hints or the file */
    STAGE_DONE,
};

/* What the preparation leaves in shared memory. Each stage vouches for what it has written. */
struct handover {
    _Atomic enum stage stage;
    struct service_address service;
    double lease_seconds;
    _Atomic uint64_t lease; /* 0 for none */
    bool keeps_lease, is_warning;
    char line[LINE_SIZE];
    char variables[VARIABLES_SIZE]; /* NAME=VALUE, each with a NUL, and then another */
};

/* preparation.c */
void prepare_job(struct handover *out, struct job *job);

#endif

/* A process that holds a directory or a lock, and whether it still lives. It may be on another
 * node, and it may be suspended for days, so its silence proves nothing. */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/child.h"

/* Texts are kept as hashes, and 0 means none or not known. The order is that of the name. */
enum holder_field {
    HOLDER_STATE_FOLDER,
    HOLDER_USER,
    HOLDER_HOST,
    HOLDER_BOOT,
    HOLDER_PID_SPACE,
    HOLDER_PID,
    HOLDER_PID_START,
    HOLDER_JOB_PID, /* a second process that keeps the hold alive */
    HOLDER_JOB_PID_START,
    HOLDER_LOCK_SCOPE, /* those with the same scope see its lock on the file of its name */
    HOLDER_CLUSTER,
    HOLDER_SLURM_JOB,
    HOLDER_SLURM_RESTARTS,
    HOLDER_FIELDS
};

struct holder {
    uint64_t field[HOLDER_FIELDS];
};

/* This process, with no lock scope. `job` may be 0. */
struct holder holder_self(const char *state_folder, pid_t job);

/* For a holder whose file is on the same mount as `fd`. */
uint64_t holder_lock_scope(const struct holder *self, int fd);

/* A file name that says all of it. */
struct phrase holder_name(const struct holder *holder);

/* Returns what follows the name in `text`, or NULL if it begins with none. */
const char *holder_parse(struct holder *out, const char *text);

/* "Slurm job 81", "process 4312". */
struct phrase holder_shown(const struct holder *holder, const struct holder *self);

/* What Slurm said of one user's jobs. It serves only for holders that were seen before it was
 * asked. Starts as {0}, and the caller frees the arena. */
struct slurm_answer {
    struct arena memory;
    bool is_asked;
    uint64_t user, cluster;
    const char *jobs; /* NULL if it did not tell */
};

enum liveness { HOLDER_LIVES, HOLDER_HAS_ENDED, HOLDER_UNKNOWN };

/* `folder` may have the holder's file. Slurm is not asked if `slurm` is NULL. */
enum liveness holder_liveness(const struct holder *holder, const struct holder *self, int folder,
                              struct slurm_answer *slurm);

/* FNV-1a. Names of files are made from it, so unlike our other hashes it must never change. */
uint64_t name_hash(const char *text);

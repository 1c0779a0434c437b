/* A directory whose layout is to be changed, with all that is saved about it. */
#pragma once

#include "fs/job_change.h"
#include "fs/request.h"

enum directory_access {
    ACCESS_DRY,    /* nothing is changed or written */
    ACCESS_LOCKED, /* for apply and undo */
    ACCESS_JOB,    /* it joins the folder of holds, and takes a lock only when it must */
};

/* Starts as {0}, and directory_close frees it. A job sets `job` and `stop` before it opens it. */
struct directory {
    pid_t job;                         /* whose life also keeps the hold */
    const volatile sig_atomic_t *stop; /* ends a tool, or the wait for a lock */

    enum directory_access access;
    struct filesystem fs;
    char path[PATH_MAX];
    char state_folder[PATH_MAX];
    struct found_layout now;
    struct layout_history history;
    struct state_lock state_lock;
    struct holds holds;
    json_t *job_record; /* as it was before `now` was read */
    enum record_author job_record_author;
};

/* Finds the file system. Where `choice` is open, the directory's saved layouts say how. */
scast_status directory_open(struct directory *out, const char *path, struct fs_choice choice,
                            scast_error *err);

/* Reads the layout of a directory that is open. */
scast_status directory_enter(struct directory *directory, enum directory_access access,
                             scast_error *err);
void directory_close(struct directory *directory);

/* Takes the locks of ACCESS_LOCKED, and reads again what others have changed. */
scast_status directory_lock(struct directory *directory, scast_error *err);
void directory_unlock(struct directory *directory);

/* A recipe means something only to the kind of driver that wrote it. `type` may be NULL. */
scast_status directory_check_type(const struct directory *directory, const char *type,
                                  scast_error *err);

/* Refuses a change that this directory, as it is now, cannot take. */
scast_status check_change(const struct directory *directory, const struct layout *wanted,
                          const struct guards *guards, scast_error *err);

/* `*is_cut_off` says that we stopped waiting for the tool, so the change may yet come. */
scast_status directory_set(bool *is_cut_off, struct directory *directory,
                           const struct layout *wanted, scast_error *err);

/* After a failure, which it adds to. Returns whether the layout is as it was. */
bool roll_back(struct directory *directory, const struct found_layout *former, scast_error *err);

/* For a layout that is only reported. Without a new file, `granted` stays what the directory says.
 */
void sample_if_possible(struct found_layout *found, struct directory *directory);

bool is_same_layout(const struct found_layout *a, const struct found_layout *b);

/* Whether there is nothing to set. */
bool is_as_requested(const struct directory *directory, const struct layout_request *request);

/* Whether the layout is one that the change can have left, and so is nobody else's. */
bool is_as_left(const struct saved_change *change, const struct directory *directory);

/* The record of a layout that is to be taken back. It is in the directory's folder of holds, for
 * all users. A copy in the state folder survives a job that empties the directory. */
#pragma once

#include "fs/history.h"
#include "fs/holds.h"

struct directory;

enum job_change_state {
    JOB_CHANGE_NONE,
    JOB_CHANGE_BEGUN, /* the directory may have either layout */
    JOB_CHANGE_SET,
    /* The tool was cut off and the layout was not seen to change. A server, or a process that
     * escaped us, may still change it. */
    JOB_CHANGE_OVERDUE,
    JOB_CHANGE_FOREIGN, /* by a user who is not trusted to say what we set */
};

struct job_change {
    enum job_change_state state;
    double begun; /* since 1970 */
    struct saved_change saved;
};

/* From the record that the directory has last seen, or else from the copy. */
scast_status job_change_get(struct job_change *out, const struct directory *directory,
                            scast_error *err);

/* Reads the record anew. `*is_new` says whether someone has been at the layout since. */
scast_status job_change_look(bool *is_new, struct directory *directory, scast_error *err);

/* These need the lock. An overdue change is kept in the state folder only. */
scast_status job_change_put(struct directory *directory, const struct job_change *change,
                            scast_error *err);
scast_status job_change_drop(struct directory *directory, scast_error *err);

/* For a user who leaves the change to another's job, or whose directory is gone. */
void job_change_drop_copy(const struct directory *directory);

/* Whether a directory that cannot be opened may have something to be taken back. */
bool job_change_is_recorded(const char *state_folder, const char *directory);

/* Whether the directory's layout is the one that the change gave it. */
bool job_change_stands(const struct job_change *change, const struct directory *directory);

/* And is not the former one, so that there is something to take back. */
bool job_change_shows(const struct job_change *change, const struct directory *directory);

/* What new files get when no job's layout is in the way. */
struct layout lasting_layout(const struct directory *directory);

/* The file in the state folder that has a copy of the directory's record. */
struct state_file job_change_copy(const char *state_folder, const char *directory);

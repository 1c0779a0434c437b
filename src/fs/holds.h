/* The commands and jobs that are at work in a directory. They meet in a folder inside it, the one
 * place that all users and nodes share. The last to leave removes the folder. */
#pragma once

#include <jansson.h>

#include "fs/holder.h"

#define HOLDS_FOLDER ".stripecast-jobs"

/* Starts as {0}. */
struct holds {
    bool is_open, is_joined, is_locked;
    int directory, folder, own_file;
    struct holder self;
    unsigned records_put;
};

/* Enters this process in the folder. That does not yet hold the directory. */
scast_status holds_join(struct holds *holds, const char *directory, const struct holder *self,
                        scast_error *err);

/* Without joining: opens the folder if it is there, and never writes in it. */
void holds_watch(struct holds *holds, const char *directory, const struct holder *self);

/* False if the job has removed this process's file. */
bool holds_is_intact(const struct holds *holds);

/* Removes this process's files, and closes the folder if it is open. */
void holds_leave(struct holds *holds);

/* Where the directory is now, as a job may move it. False if it is gone. */
bool holds_find_directory(const struct holds *holds, char path[PATH_MAX]);

/* Whoever changes the layout has the lock. `stop` ends the waiting, and may be NULL. */
scast_status holds_lock(struct holds *holds, const volatile sig_atomic_t *stop, scast_error *err);
bool holds_try_lock(struct holds *holds);
void holds_unlock(struct holds *holds);
bool holds_is_busy(const struct holds *holds);

/* Says whether this process's job relies on the directory's layout. */
scast_status holds_set_holding(struct holds *holds, bool is_holding, scast_error *err);

/* Whether another job holds the directory, and which, or "". Holds of jobs that have ended are
 * removed, and if `is_forced` also those of which that cannot be told. */
bool holds_find_other(struct phrase *who, const struct holds *holds, bool is_forced);

/* Whether another process that has joined shares this one's state folder. */
bool holds_share_state(const struct holds *holds);

enum record_author { AUTHOR_SELF, AUTHOR_TRUSTED, AUTHOR_STRANGER };

/* The record says what is to be taken back, under the key "change". It differs after every change
 * of the layout, so that a job can tell whether what it has read still stands. `*out` is NULL if
 * there is none. A stranger's is not trusted to say what this user sets. */
scast_status holds_get_record(json_t **out, enum record_author *author, const struct holds *holds,
                              scast_error *err);

/* With the lock. `record` is borrowed, and NULL if nothing is to be taken back. */
scast_status holds_put_record(struct holds *holds, json_t *record, scast_error *err);

/* Writes this job's own file of hints, and gives its name within the folder. */
scast_status holds_put_hints(struct phrase *name, const struct holds *holds, const char *text,
                             scast_error *err);

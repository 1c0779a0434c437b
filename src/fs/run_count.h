/* The runs in a directory that no undo has followed yet. A script may call undo after each run, and
 * that must not take back an earlier apply. So runs are counted between the saved changes, and undo
 * takes them in turn. */
#pragma once

#include "fs/filesystem.h"
#include "fs/state.h"

/* Starts as {0}, and run_count_close frees it. */
struct run_count {
    char state_folder[PATH_MAX], directory[PATH_MAX];
    json_t *record;
    size_t changes; /* that are saved for the directory */
    struct state_lock lock;
};

/* The directory need not be there any more. With `for_writing` it is locked. */
scast_status run_count_open(struct run_count *out, const char *path, bool for_writing,
                            scast_error *err);
void run_count_close(struct run_count *count);

/* The runs since the last saved change. */
size_t run_count_latest(const struct run_count *count);

/* How the last run reached the file system. The strings point into the record. */
struct fs_choice run_count_choice(const struct run_count *count);

scast_status run_count_add(struct run_count *count, struct fs_choice choice, scast_error *err);
scast_status run_count_take(struct run_count *count, scast_error *err);

/* For a run that began when there were `changes`, and ends after an apply. */
scast_status run_count_move_up(struct run_count *count, size_t changes, scast_error *err);

/* With state_lock, after an apply: all runs so far came before it, even if it added no change. */
scast_status run_count_note_apply(const char *directory, scast_error *err);

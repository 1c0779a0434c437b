/* The layouts that `apply` replaced in one directory, kept on disk for `undo`. */
#pragma once

#include <jansson.h>

#include "fs/filesystem.h"
#include "fs/hints.h"
#include "fs/state.h"

enum { MAX_CHANGES = 1000 };

struct saved_change {
    struct phrase time;
    struct found_layout former;
    struct layout wanted;
    bool is_done; /* else the command was cut off, and the directory may have either layout */
    char applied[RECIPE_SIZE];
    struct hint_files hints;
};

/* The hints point into the JSON. False if it is damaged. */
bool saved_change_of_json(struct saved_change *out, json_t *json);
json_t *saved_change_json(const struct saved_change *change);

/* Starts as {0}. */
struct layout_history {
    char path[PATH_MAX];
    json_t *record;
};

/* A directory that was never changed has an empty history. To write it, take state_lock first. */
scast_status history_open(struct layout_history *out, const char *folder, const char *directory,
                          scast_error *err);
void history_close(struct layout_history *history);

size_t history_length(const struct layout_history *history);

/* Counts from the oldest. The hints point into the history. */
scast_status history_get(struct saved_change *out, const struct layout_history *history,
                         size_t index, scast_error *err);

/* How the file system was reached. The strings point into the history. */
struct fs_choice history_choice(const struct layout_history *history);

/* Whether the directory at that path is still the one that was changed. */
bool history_is_of(const struct layout_history *history, const char *directory);

/* Where the directory's history is if it was set aside. history_open looks there first. */
struct state_file history_aside(const char *folder, const char *directory);

/* Makes way for a new directory of the same name. The old one may have been moved, and finds its
 * history again if it is moved back. */
scast_status history_set_aside(struct layout_history *history, const char *directory,
                               scast_error *err);

/* Drops the changes from `index` on, adds `change` unless it is NULL, and saves. */
scast_status history_put(struct layout_history *history, size_t index,
                         const struct saved_change *change, const struct filesystem *fs,
                         const char *directory, scast_error *err);

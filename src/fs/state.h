/* The user's state folder, which has a few JSON files for each directory that was changed. */
#pragma once

#include <jansson.h>
#include <limits.h>

#include "fs/holder.h"

enum { STATE_VERSION = 1 };

scast_status state_folder_find(char folder[PATH_MAX], scast_error *err);
scast_status state_folder_make(const char *folder, scast_error *err);

struct state_file {
    char path[PATH_MAX];
};

/* FOLDER/KIND-HASH.json */
struct state_file state_file(const char *folder, const char *kind, const char *directory);

/* `*out` is NULL if there is no such file. */
scast_status state_load(json_t **out, const char *path, scast_error *err);

/* The start of a record of layouts, which says of which directory it is. NULL if memory ran out. */
json_t *state_record(const char *directory, const char *type);

/* A NULL record is one that memory ran out for. */
scast_status state_save(const char *path, const json_t *record, scast_error *err);

/* Over all of one directory's files. Starts as {0}. */
struct state_lock {
    bool is_taken;
    int folder;
    struct phrase name;
    struct holder self;
};

/* Creates the folder too. */
scast_status state_lock(struct state_lock *out, const char *folder, const char *directory,
                        scast_error *err);
void state_unlock(struct state_lock *lock);

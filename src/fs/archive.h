/* Holds the saved layouts of directories that are missing, in a few files of the state folder. Such
 * a directory cannot be told from one that was renamed, and may come back. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

/* `record` is a history, or the copy of a job's change. Beyond a limit, the oldest record goes. */
bool archive_add(const char *folder, const char *directory, json_t *record);

/* Gives the directory its latest record back, unless it has a history. Call it with no state_lock
 * taken. */
scast_status archive_restore(const char *path, scast_error *err);

/* The Darshan logs that files and folders on a command line stand for. */
#pragma once

#include "base/memory.h"
#include "base/notes.h"

struct log_paths {
    size_t count;
    const char **list; /* in the order of the names, each once */
};

/* What cannot be read in a folder is skipped with a warning, or without `notes` is a failure. The
 * list lives in `arena`. */
scast_status log_paths_find(struct log_paths *out, struct arena *arena, char *const *paths,
                            size_t path_count, const struct notes *notes, scast_error *err);

/* Changes a directory's layout so that it can be changed back. */
#pragma once

#include "fs/history.h"
#include "fs/request.h"

/* A directory, with its file system, its layout and its saved layouts. Starts as {0}, and
 * directory_close frees it. */
struct directory {
    struct filesystem fs;
    char path[PATH_MAX];
    char state_folder[PATH_MAX]; /* of the user's saved layouts */
    struct found_layout now;
    struct layout_history history;
};

/* Where `choice` is open, the directory's saved layouts say how to reach the file system. */
scast_status directory_open(struct directory *out, const char *path, struct fs_choice choice,
                            bool is_dry, scast_error *err);
void directory_close(struct directory *directory);

struct layout_change {
    bool is_changed; /* false if the directory had the layout already */
    struct found_layout before, after;
    bool has_hints;
    size_t undos_left;
    bool is_in_doubt; /* after a failure: the layout may be the new one */
};

/* The former layout is on disk before anything changes, and comes back if the new one does not
 * hold. */
scast_status apply_layout(struct layout_change *out, struct directory *directory,
                          const struct layout_request *request, const struct hint_files *hints,
                          struct guards *guards, scast_error *err);

/* The same for a directory that was opened dry. Of many jobs that want one layout, the first sets
 * it and the others need no lock. */
scast_status apply_among_siblings(struct layout_change *out, struct directory *directory,
                                  const struct layout_request *request,
                                  const struct hint_files *hints, struct guards *guards,
                                  scast_error *err);

/* Takes back the last change. */
scast_status undo_layout(struct layout_change *out, struct directory *directory,
                         struct guards *guards, scast_error *err);

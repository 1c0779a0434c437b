/* Changes a directory's layout so that it can be changed back. */
#pragma once

#include "fs/directory.h"

struct layout_change {
    bool is_changed; /* false if the directory had the layout already */
    struct found_layout before, after;
    bool has_hints;
    size_t undos_left;
    struct phrase held_by; /* a job for which its layout was left; or "" */
};

/* The former layout is on disk before anything changes, and comes back if the new one does not
 * hold. `hints` is NULL for none. */
scast_status apply_layout(struct layout_change *out, struct directory *directory,
                          const struct layout_request *request, const struct hint_request *hints,
                          struct guards *guards, scast_error *err);

/* Takes back the last change. */
scast_status undo_layout(struct layout_change *out, struct directory *directory,
                         struct guards *guards, scast_error *err);

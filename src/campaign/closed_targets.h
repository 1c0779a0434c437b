/* Finds the targets that are listed as usable and yet take no new file. Lustre's metadata server
 * closes an OST that is draining, inactive or full, and only a failed creation tells a client. */
#pragma once

#include "fs/filesystem.h"

/* It bounds the search on a file system with many closed targets. */
enum { CLOSED_TARGETS_SECONDS = 30 };

/* Creates and removes hidden files in `directory`, in the pool of `found`, its layout. A target
 * that refuses one becomes unusable, with the cause as its state. `*untried` is the number that
 * were not reached within `seconds`. It fails, and changes none, if every attempt does. */
scast_status closed_targets_find(struct targets *targets, size_t *untried, struct filesystem *fs,
                                 const char *directory, const struct found_layout *found,
                                 double seconds, scast_error *err);

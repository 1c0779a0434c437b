/* How many targets a new file in a directory can lie on. */
#pragma once

#include "fs/filesystem.h"

/* The usable ones of the component's pool or list. A tool may take `seconds`. The number is saved
 * in the user's state folder, unless the file system `is_dry`, and the saved one serves when the
 * tool fails. A caller that `is_hurried` takes a recent one without asking. */
scast_status fs_count_targets(uint32_t *out, struct filesystem *fs, const char *directory,
                              const struct component *component, double seconds, bool is_hurried,
                              scast_error *err);

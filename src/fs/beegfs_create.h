/* A new BeeGFS file with a pattern of its own, and with the mode and the group of open(). */
#pragma once

#include "fs/driver.h"

/* `directory` is the one that `path` is in. `targets` is NULL for any, and under buddy mirroring
 * names groups. */
scast_status beegfs_create_file(struct filesystem *fs, const char *path, const char *directory,
                                const struct layout *layout, const char *targets, bool is_mirrored,
                                scast_error *err);

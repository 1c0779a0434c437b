/* The shell commands that advice prints. Each lives in the arena, and is NULL on a failure, which
 * for a lack of memory sticks in the arena. */
#pragma once

#include "fs/driver.h"

/* The drivers whose tools have a command to print. A set of them has a bit for each. */
enum { FS_TYPE_COUNT = 3, ALL_FS_TYPES = (1 << FS_TYPE_COUNT) - 1 };
extern const struct fs_driver *const FS_TYPES[FS_TYPE_COUNT];

/* The types that a flag selects: "lustre", "beegfs7", or "beegfs" for both versions. 0 if none. */
unsigned fs_types_named(const char *name);

/* The types that a file system of this name may be: all of them unless the name tells. */
unsigned fs_types_possible(const char *filesystem);

/* `layout` is NULL for a verb that takes none. */
const char *fs_command(struct arena *arena, const struct fs_driver *driver, enum fs_verb verb,
                       const struct layout *layout, const char *path, scast_error *err);

/* Lustre's command for a new file on those targets. */
const char *lustre_create_command(struct arena *arena, struct striping striping,
                                  const uint32_t *targets, size_t target_count, const char *path);

/* `stripecast apply`, which serves any file system. `more` are further words, ending with NULL. */
const char *apply_command(struct arena *arena, struct striping striping, const char *directory,
                          const char *const *more);

const char *undo_command(struct arena *arena, const char *directory);

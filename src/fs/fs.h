/* The file systems, and how each is told a layout. */
#ifndef FS_FS_H
#define FS_FS_H

#include "fs/driver.h"

enum { FS_TYPE_COUNT = 3, COMMAND_SIZE = 4 * PATH_MAX + 256 };

struct fs_type {
    const char *key, *title;
    const struct fs_driver *driver;
};

extern const struct fs_type FS_TYPES[FS_TYPE_COUNT];

/* A set of types, with a bit for each. */
enum { ALL_FS_TYPES = (1 << FS_TYPE_COUNT) - 1 };

/* The types that a flag selects: "lustre", "beegfs7", or "beegfs" for both versions. 0 if none. */
unsigned fs_types_named(const char *name);

/* The types that a file system of this name may be: all of them unless the name tells. */
unsigned fs_types_possible(const char *filesystem);

/* A shell command, or "" on failure. `layout` is NULL for a verb that takes none. */
scast_status fs_command(char command[COMMAND_SIZE], const struct fs_type *type, enum fs_verb verb,
                        const struct layout *layout, const char *path, scast_error *err);

/* A command for any file system, through `stripecast apply`. False if the name cannot be shown. */
bool own_layout_command(char command[COMMAND_SIZE], struct striping striping,
                        const char *directory);

/* The aggregators that ROMIO's Lustre driver uses by default, with one on offer on each node. */
uint32_t romio_writers(uint32_t stripes, uint32_t nodes);

/* A shell command that sets a directory's layout. A stripe size of 0 is left as it is. */
scast_status fs_layout_command(char command[COMMAND_SIZE], const struct fs_type *type,
                               struct striping striping, const char *directory, scast_error *err);

#endif

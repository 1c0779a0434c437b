/* The file systems, and how each is told a layout. */
#ifndef FS_FS_H
#define FS_FS_H

#include <limits.h>

#include "data/layout.h"

enum { FS_TYPE_COUNT = 3, COMMAND_SIZE = 4 * PATH_MAX + 256 };

enum fs_verb {
    FS_SET,     /* a directory's layout, for the files made in it later */
    FS_MIGRATE, /* copies a file's data to a new layout */
    FS_SHOW,
    FS_SHOW_FILE,
    FS_DROP, /* a directory's own layout */
    FS_VERB_COUNT
};

struct fs_type {
    const char *key;    /* in flags and JSON */
    const char *family; /* the key without a version */
    const char *title;
    const char *verbs[FS_VERB_COUNT]; /* NULL where it has none */
    /* Appends a component's options, or says why it cannot be set. */
    scast_status (*append_options)(char *command, const struct component *component,
                                   scast_error *err);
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

/* Finds BeeGFS's tool, and aims it at the right file system and the right path. */
#pragma once

#include "fs/driver.h"

static inline bool is_beegfs8(const struct filesystem *fs)
{
    return fs->driver == &BEEGFS8_DRIVER;
}

/* The driver for the version of the directory's client, or else of the tool that is installed. */
const struct fs_driver *beegfs_driver_for(struct arena *arena, const char *directory);

/* Whether beegfs-ctl would take only a part of this path. */
bool beegfs7_cuts(const char *path);

/* Ends a command of beegfs-ctl that acts on a directory. */
void beegfs7_add_directory(struct words *words, const char *directory);

/* Ends a command about the directory's file system. `name` is the entry that it acts on: "." for
 * the directory, a name in it, or NULL for none. */
scast_status beegfs_aim(struct words *words, const struct filesystem *fs, const char *directory,
                        const char *name, scast_error *err);

/* Aims a command that changes nothing, and runs it. `text` has what it printed even if it failed.
 */
scast_status beegfs_query(const char **text, struct filesystem *fs, struct words words,
                          const char *directory, const char *name, scast_error *err);

/* After the tool has failed: true, with the reason, if it can never work for this user. */
bool beegfs_tool_is_barred(struct phrase *reason, struct filesystem *fs, const char *client_folder);

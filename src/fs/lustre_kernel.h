/* Layouts through the system calls of Lustre's client. They take no process, and show what lfs
 * leaves out: the lists of targets in components, and whether a directory's layout is its own. */
#pragma once

#include "fs/driver.h"

/* False where Lustre is reached only through lfs, such as a wrapper that runs it elsewhere. */
bool kernel_has_lustre(const char *path);

/* `out` starts as {0}. A directory without a layout shows that of the file system's root. */
scast_status kernel_read(struct found_layout *out, struct filesystem *fs, const char *path,
                         bool is_directory, scast_error *err);

/* Leaves `*is_inherited` alone if Lustre does not tell. */
void kernel_tell_inheritance(bool *is_inherited, const char *directory);

/* What a new file gets. The file never has a name, so not even a kill leaves it behind. */
scast_status kernel_sample(struct layout *out, struct filesystem *fs, const char *directory,
                           scast_error *err);

/* Gives a directory the `raw` of a found_layout. */
scast_status kernel_restore(struct filesystem *fs, const char *directory, const char *raw,
                            scast_error *err);

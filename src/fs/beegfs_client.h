/* What BeeGFS's kernel client does for any user, without a tool: its ioctls and its folder in
 * /proc. Both are the same in versions 7 and 8. */
#pragma once

#include <sys/types.h>

#include "fs/driver.h"

/* The client's folder in /proc/fs/beegfs, or NULL if the directory's mount does not answer. */
const char *beegfs_client_folder(struct arena *arena, const char *directory);

/* One of the client's settings, or "". `folder` may be NULL. */
struct phrase beegfs_client_setting(const char *folder, const char *key);

/* "HOST:PORT" of version 8's management service, if another mount has another one; else "". */
struct phrase beegfs_client_service_among_several(const char *folder);

/* A file's pattern and its targets, but not its pool. False if the mount does not answer. */
bool beegfs_client_read(struct found_layout *out, const char *path);

/* A new file, with its directory's pool and mirroring. The client need not apply the umask. */
scast_status beegfs_client_create(const char *directory, const char *name, struct striping striping,
                                  mode_t mode, scast_error *err);

/* How many targets the file system has, in all of its pools; 0 if that is not known. */
size_t beegfs_client_target_count(const char *folder);

/* The targets or buddy groups of the directory's pool, found by making the widest file. */
scast_status beegfs_client_targets(struct targets *out, const char *folder, const char *directory,
                                   scast_error *err);

/* A lock among nodes that needs no locks of the file system, which many mounts lack or keep to one
 * node. It is a folder with one empty file, whose name is its holder's. */
#pragma once

#include <dirent.h>

#include "fs/holder.h"

/* Waits for the lock `name` in `folder`, and takes it from a holder that has ended. Returns 0 or an
 * errno, which is EBUSY after a minute or once `*stop` is set. `stop` may be NULL. */
int lock_take(int folder, const char *name, const struct holder *self,
              const volatile sig_atomic_t *stop);

/* One try, with the same results. */
int lock_try(int folder, const char *name, const struct holder *self, bool asks_slurm);

void lock_release(int folder, const char *name, const struct holder *self);

bool lock_is_taken(int folder, const char *name);

/* These follow no link, and serve the folder of holds too. */

/* Gives a folder that we have made the group and the mode of its parent, whatever the umask. */
void folder_share_like(int folder, int parent);

/* NULL if it cannot be opened. `name` may be ".". */
DIR *folder_list(int parent, const char *name);

/* Returns 0 or an errno. It may be there already. */
int empty_file_make(int folder, const char *name);

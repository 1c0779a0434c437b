/* A lock among nodes that needs no locks of the file system, which many mounts lack or keep to one
 * node. It is a symbolic link that names its holder. */
#pragma once

#include "fs/holder.h"

/* Waits for the lock `name` in `folder`, and takes it from a holder that has ended. Returns 0 or an
 * errno, which is EBUSY after a minute or once `*stop` is set. `stop` may be NULL. */
int lock_take(int folder, const char *name, const struct holder *self,
              const volatile sig_atomic_t *stop);

/* One try, with the same results. */
int lock_try(int folder, const char *name, const struct holder *self, bool asks_slurm);

void lock_release(int folder, const char *name, const struct holder *self);

bool lock_is_taken(int folder, const char *name);

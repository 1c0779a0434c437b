/* A parallel loop. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { MAX_THREADS = 256 };

/* `worker` is below the number of threads, and lets a step use that thread's own scratch space. */
typedef scast_status parallel_step(void *context, size_t index, size_t worker, scast_error *err);

/* Runs steps 0 to count - 1 and stops at a failure. If the system refuses a thread, as a login
 * node may, the others do its work. */
scast_status parallel_for(size_t count, size_t threads, parallel_step *step, void *context,
                          scast_error *err);

/* The cores that this process may use, but at most 4: login nodes are shared. */
size_t default_threads(void);

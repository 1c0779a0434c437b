/* Work that may hang, such as reading a file, done by a thread that nobody has to wait for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct errand;

/* Has a thread call `work` on a copy of the `size` bytes at `task`. `release` frees what the work
 * left in that copy, and may be NULL. The result is NULL if memory or threads ran out. */
struct errand *errand_start(void (*work)(void *task), void (*release)(void *task), const void *task,
                            size_t size);

/* Whether the work is done within `seconds`. */
bool errand_await(struct errand *errand, double seconds);

/* The copy of the task. Until the work is done, only its atomic members may be read. */
void *errand_task(struct errand *errand);

/* Frees it, now or when its work is done. Accepts NULL. */
void errand_leave(struct errand *errand);

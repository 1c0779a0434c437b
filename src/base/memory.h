/* Memory: arenas for what is freed together, and arrays that grow. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Starts as {0}. A failure sticks, so one check covers several allocations. Not for two threads. */
struct arena {
    struct arena_block *blocks;
    bool failed;
};

/* A zeroed array, or NULL with `failed` set. An empty array is not NULL. */
void *arena_array(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
char *arena_text(struct arena *arena, const char *text);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(struct arena *arena);

/* Has the arena free a malloc'ed block. On failure the block is freed at once. */
bool arena_own(struct arena *arena, void *block);

/* Moves all of `other`'s memory into `arena`. */
void arena_adopt(struct arena *arena, struct arena *other);

#define ARENA_NEW(arena, type, count) ((type *)arena_array(arena, count, sizeof(type)))

/* Makes room for `needed` items in the malloc'ed array whose pointer is at `items_pointer`. */
bool array_reserve(void *items_pointer, size_t *capacity, size_t needed, size_t size);

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Quicker than fmin and fmax, which are calls, and for values that are not NaN. */
static inline double smaller(double a, double b)
{
    return a < b ? a : b;
}

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One allocation each, so that sanitizers see the end of every array. */
struct arena_block {
    struct arena_block *next;
    void *owned;
    max_align_t items[];
};

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    struct arena_block *block = NULL;
    if (size == 0 || count <= (PTRDIFF_MAX - sizeof *block) / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->items;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_array(arena, count, size);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text) + 1, 1);
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text;
    bool is_made = vasprintf(&text, format, args) >= 0;
    va_end(args);
    arena->failed |= !is_made;
    return is_made && arena_own(arena, text) ? text : NULL;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks->owned);
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->failed = false;
}

bool arena_own(struct arena *arena, void *block)
{
    if (!arena_array(arena, 0, 1)) {
        free(block);
        return false;
    }
    arena->blocks->owned = block;
    return true;
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    while (other->blocks) {
        struct arena_block *block = other->blocks;
        other->blocks = block->next;
        block->next = arena->blocks;
        arena->blocks = block;
    }
}

bool array_reserve(void *items_pointer, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return true;
    size_t grown = size_max(size_max(needed, 16), *capacity + *capacity / 2);
    if (grown > PTRDIFF_MAX / size)
        return false;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * size);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}

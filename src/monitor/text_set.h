/* A set of texts, which numbers them in the order that they first came. */
#pragma once

#include "base/keyset.h"

/* Starts as {0}. Number 0 stands for NULL. */
struct text_set {
    struct keyset hashes;
    size_t *starts, capacity;
    char *bytes;
    size_t used, bytes_capacity;
};

/* Finds or adds a text that is not the set's own. False if memory ran out. */
bool text_set_add(struct text_set *set, const char *text, uint32_t *number);

/* It lasts until a text is added. */
static inline const char *text_set_at(const struct text_set *set, uint32_t number)
{
    return number ? set->bytes + set->starts[number - 1] : NULL;
}

/* The numbers are below this. */
static inline size_t text_set_size(const struct text_set *set)
{
    return set->hashes.count + 1;
}

void text_set_free(struct text_set *set);

/* A set of equally long keys, which numbers them in the order that they first came. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {.key_size = N}. Keys are compared as bytes, so they must have no padding. */
struct keyset {
    size_t key_size, count;
    void *keys; /* an array of `count` keys */
    size_t capacity;
    struct keyset_slot *slots;
    size_t slot_count;
    uint32_t last; /* the key last asked for, which tends to come again */
};

/* Finds or adds a key. False if memory ran out. */
bool keyset_add(struct keyset *set, const void *key, uint32_t *number);
bool keyset_reserve(struct keyset *set, size_t count);
bool keyset_find(const struct keyset *set, const void *key, uint32_t *number);
void keyset_free(struct keyset *set);

uint64_t hash_bytes(const void *bytes, size_t size);

#include "monitor/text_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

bool text_set_add(struct text_set *set, const char *text, uint32_t *number)
{
    *number = 0;
    if (!text)
        return true;
    size_t size = strlen(text) + 1;
    size_t count = set->hashes.count;
    set->hashes.key_size = sizeof(uint64_t);
    if (!array_reserve(&set->starts, &set->capacity, count + 1, sizeof *set->starts) ||
        !array_reserve(&set->bytes, &set->bytes_capacity, set->used + size, 1))
        return false;
    /* Users choose these texts, and could choose one with the hash of another. */
    for (uint64_t hash = hash_bytes(text, size);; hash++) {
        uint32_t found;
        if (!keyset_add(&set->hashes, &hash, &found))
            return false;
        *number = found + 1;
        if (found == count)
            break;
        if (strcmp(text_set_at(set, *number), text) == 0)
            return true;
    }
    set->starts[count] = set->used;
    memcpy(set->bytes + set->used, text, size);
    set->used += size;
    return true;
}

void text_set_free(struct text_set *set)
{
    keyset_free(&set->hashes);
    free(set->starts);
    free(set->bytes);
    *set = (struct text_set){0};
}

#include "darshan/log_reader.h"

/* Regions tend to list files in the same order, so the next one is tried first. */
struct log_file *log_find_file(struct log_reader *r, uint64_t id)
{
    uint32_t number = r->next_file;
    bool is_next = number < r->log->file_count && r->log->files[number].id == id;
    if (!is_next && !keyset_find(&r->log->ids, &id, &number))
        return NULL;
    r->next_file = number + 1;
    return &r->log->files[number];
}

bool log_keyset_add(struct log_reader *r, struct keyset *set, const void *key, uint32_t *number)
{
    if (!keyset_add(set, key, number))
        region_fail_memory(&r->region);
    else if (set->count > (set == &r->ranks_with_host ? MAX_LOG_PROCS : MAX_LOG_FILES))
        region_fail(&r->region, SCAST_ELIMIT, "its %s region has more than the limit of %d entries",
                    r->region.name, MAX_LOG_FILES);
    return r->region.failure.code == SCAST_OK;
}

bool log_reserve(struct log_reader *r, void *items, size_t *capacity, size_t needed, size_t size)
{
    bool has_room = array_reserve(items, capacity, needed, size);
    if (!has_room)
        region_fail_memory(&r->region);
    return has_room;
}

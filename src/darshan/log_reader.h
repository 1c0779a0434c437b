/* One log being read. darshan.c takes it through header, counters and details. A module's reader
 * works on the open region, and leaves any failure there. */
#pragma once

#include "darshan/darshan.h"
#include "darshan/region.h"

/* Every record begins with a darshan_base_record, which has these byte offsets. */
enum { RECORD_ID = 0, RECORD_RANK = 8 };

struct log_reader {
    struct darshan_log *log;
    struct region region;
    struct module_entry names;
    uint64_t heatmap_ids[LEVEL_COUNT]; /* 0 if no name tells */
    struct keyset hosts, ranks_with_host;
    uint32_t next_file;
    bool keeps_traces;
    char *spare; /* the rest of the last block in the arena */
    size_t spare_size, block_size;
    size_t odd_records; /* whose counters are impossible, or disagree */
};

/* The key of `components` in the log. It has no padding. */
struct component_link {
    struct component component;
    uint32_t previous;
    uint32_t is_mirror;
};

/* NULL if no level has a record of it. */
struct log_file *log_find_file(struct log_reader *r, uint64_t id);

/* keyset_add within the limit on files. A failure is left in the region. */
bool log_keyset_add(struct log_reader *r, struct keyset *set, const void *key, uint32_t *number);

/* array_reserve. A failure is left in the region. */
bool log_reserve(struct log_reader *r, void *items, size_t *capacity, size_t needed, size_t size);

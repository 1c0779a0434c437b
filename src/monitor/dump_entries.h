/* A dump as a list, in which no byte is twice. */
#pragma once

#include "monitor/dump.h"
#include "monitor/text_set.h"

enum { MAX_DUMP_ENTRIES = 50 * 1000 * 1000 };

struct dump_entry {
    uint32_t target, job_id; /* numbers in `texts` */
    uint64_t bytes[2];
    enum call_layer layer;
};

struct dump_entry_list {
    struct dump_entry *items;
    size_t count, capacity;
};

struct dump_entries {
    struct dump_facts facts;
    struct text_set texts;
    bool lists_jobs;
    struct dump_entry_list entries; /* the jobs'; or where it lists no jobs, the targets' totals */
    struct dump_entry_list totals;  /* those beside jobs' entries, whose bytes they include */
};

/* Free it even after a failure. */
scast_status dump_entries_read(struct dump_entries *out, const char *path, scast_error *err);
void dump_entries_free(struct dump_entries *dump);

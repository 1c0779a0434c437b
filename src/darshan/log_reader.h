/* A log being read. log_reader.c takes each file through header, counters and details. A module's
 * reader works on the open region, and leaves any failure there. */
#pragma once

#include "darshan/darshan.h"
#include "darshan/records.h"

struct log_reader {
    struct darshan_log *log;
    struct log_options options;

    /* Of the open file. */
    struct region region;
    struct module_entry names, stored[MODULE_COUNT];
    bool names_have_lengths; /* as in format 3.00 */
    bool is_joined; /* it is one process of a job, with the rank and the later start below */
    uint32_t rank;
    double time_shift;
    uint64_t periods; /* in which the process was at work; all of them for a log of its own */

    /* Of all files so far. */
    uint64_t heatmap_ids[LEVEL_COUNT]; /* 0 if no name tells */
    struct keyset hosts, ranks_with_host, targets, datasets;
    struct keyset doubtful_names; /* the ids of files whose names a text may have changed */
    double *dataset_bytes;
    size_t dataset_capacity;
    struct rank_times {
        double *seconds; /* of each rank, on the files that are not merged */
        size_t count;    /* up to the last rank that has any */
    } rank_times[LEVEL_COUNT];
    uint32_t next_file;
    char *spare; /* the rest of the last block in the arena */
    size_t spare_size, block_size;
    size_t odd_records; /* whose counters are impossible, or disagree */
    size_t deaths;      /* of processes that were joined */
};

/* Call log_reader_end even on failure. */
scast_status log_reader_begin(struct log_reader *r, struct log_options options, scast_error *err);

/* Goes on to another file, and reads its header and job. */
scast_status log_open(struct log_reader *r, const char *path, scast_error *err);

/* These add the open file to the log: only its counters, or all of it. */
scast_status log_read_levels(struct log_reader *r, scast_error *err);
scast_status log_read_modules(struct log_reader *r, scast_error *err);

/* Completes the log and hands it over, or frees it if `out` is NULL. */
void log_reader_end(struct log_reader *r, struct darshan_log **out);

static inline int64_t log_rank_of(const struct log_reader *r, const uint8_t *record)
{
    return r->is_joined ? r->rank : region_i64(&r->region, record + RECORD_RANK);
}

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

/* Takes a table of finished runs through a track record for each file system, in order of time. */
#pragma once

#include "monitor/track_record.h"
#include "table/finished_table.h"

enum { MAX_REPLAYED_FILESYSTEMS = 256 };

struct replayed_run {
    double time, mib_s, seconds;
    struct bandwidth_range predicted;
    size_t first_target;
    uint32_t target_count, kind, filesystem, line;
};

/* Starts as {0}. */
struct table_replay {
    struct schema schema;
    size_t run_count, filesystem_count;
    struct replayed_run *runs; /* in the order of the rows */
    struct replayed_filesystem {
        struct phrase name;
        struct track_record *record;
    } filesystems[MAX_REPLAYED_FILESYSTEMS];

    struct keyset kinds; /* what runs have in common, which keeps a long table small */
    uint32_t *targets;
    size_t run_capacity, target_count, target_capacity;
};

/* `model` may be NULL. It serves only the file system that it records. */
scast_status table_replay_make(struct table_replay *replay, const char *path,
                               const struct table_options *options, const struct model *model,
                               const struct notes *notes, scast_error *err);

/* The targets are the replay's. */
struct finished_run table_replay_run(const struct table_replay *replay,
                                     const struct replayed_run *run);

void table_replay_free(struct table_replay *replay);

/* Tells the user about the columns of a table that were not used. */
#pragma once

#include "data/measurement.h"
#include "table/table_reader.h"

/* Watches whether an unused column differs among runs that are taken for repeats. If it does, and
 * looks like a setting, their median mixes different things. Starts as {0}. */
struct unused_watch {
    bool started;
    size_t watched_count;
    struct watched_column {
        size_t column;
        struct keyset pairs; /* of a group of repeats and the column's value */
    } watched[32];
    struct keyset groups;
};

/* Call for each run, while its row is the current one. */
scast_status unused_observe(struct unused_watch *watch, struct table_reader *r,
                            const struct run *run, scast_error *err);

void unused_report(const struct unused_watch *watch, const struct table_reader *r);
void unused_free(struct unused_watch *watch);

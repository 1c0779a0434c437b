/* Follows the files that the collector publishes. Other threads read them, so that a folder that
 * hangs holds up no job. */
#pragma once

#include "forecast/outlook.h"
#include "lease/lease_table.h"

/* Starts as {0}. */
struct watch {
    struct errand *reading, *history; /* the latest of each; or NULL */
    double reading_since;             /* on the steady clock */
    struct arena arena;
    struct load load;       /* the last that could be read, in the arena */
    struct outlook outlook; /* that came with it; its time is 0 if none did */
    char *metrics;          /* the collector's, malloc'ed; or NULL */
    scast_error failure;    /* of the last reading; its text is "" if there was none */
    scast_error problem; /* why the service goes by its leases, though it has monitoring; or "" */
    enum watch_state { WATCH_OFF, WATCH_FRESH, WATCH_STALE, WATCH_UNREADABLE, WATCH_HUNG } state;
};

/* Gives the table what was read since the last call, and starts the next reading. It waits at most
 * `seconds` for one. True if the state has changed. */
bool watch_update(struct watch *watch, struct lease_table *table, double seconds);

/* As history_read, but it fails rather than keep the other jobs waiting. */
scast_status watch_read_history(json_t **out, struct watch *watch, const struct lease_table *table,
                                uint32_t user, const char *name, scast_error *err);

void watch_free(struct watch *watch);

/* Finished runs from Darshan logs and folders of them. */
#pragma once

#include "base/notes.h"
#include "monitor/production_runs.h"

/* The caller sets the first five, and frees it in any case. */
struct log_gathering {
    struct production_runs *runs;
    const struct node_hints *hints;
    const struct notes *notes;
    /* A directory on the one file system whose files count, without links. With "" that is the
     * only striped one that the logs show, and unless it `mixes` a second one is refused. */
    const char *directory;
    bool mixes;

    size_t logs, skipped;
    struct arena arena;
    const char *mount;
    struct log_mark *waiting; /* logs of single processes, which may belong together */
    size_t waiting_count, waiting_capacity;
};

/* A bad log in a folder is skipped with a warning. */
scast_status logs_gather(struct log_gathering *g, const char *path, scast_error *err);
scast_status logs_gather_finish(struct log_gathering *g, scast_error *err);
void log_gathering_free(struct log_gathering *g);

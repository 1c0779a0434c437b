/* A site's mix of jobs, from its Darshan logs. */
#pragma once

#include "base/notes.h"
#include "model/job_mix.h"

struct log_source {
    const char *path;  /* a log, or a folder of them */
    const char *mount; /* only files on the file system with this path count; "" for all */
    size_t threads;
    const struct notes *notes;
    void (*progress)(void *context, size_t logs); /* or NULL */
    void *progress_context;
};

/* The mix lives in `arena`, and its patterns follow `schema`. A log that cannot be read is skipped
 * with a note. It fails if no log shows any time in I/O. */
scast_status job_mix_load(struct job_mix *out, struct arena *arena, const struct log_source *source,
                          const struct schema *schema, scast_error *err);

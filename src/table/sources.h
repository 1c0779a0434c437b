/* From the names that a user gives, files or folders, to the texts that hold runs. */
#pragma once

#include "base/file.h"
#include "base/notes.h"
#include "base/text.h"

enum { MAX_SOURCE_FILES = 1000000 };

struct source {
    const char *path;
    struct phrase name;     /* for messages */
    struct content content; /* decoded; the taker may write to it */
    bool is_ior;
    const struct tool
        *tool; /* the other benchmark that wrote it; with neither, it may be a table */
};

/* `encoding` is what --encoding names, or NULL. Follow it with source_finish, even on failure. */
scast_status source_load(struct source *out, const char *path, const char *encoding,
                         scast_error *err);

/* Frees the source and returns `status`. A failure gains the name of the file. */
scast_status source_finish(struct source *source, scast_status status, scast_error *err);

typedef scast_status source_taker(void *context, struct source *source, scast_error *err);

/* A folder stands for the table that IOPS or JUBE made of a sweep in it. Without one, it stands for
 * the output of benchmarks below it, in the order of the names. Only if there is none does it stand
 * for its .csv and .tsv files, since tables beside such output tend to repeat it. */
scast_status sources_read(const char *const *paths, size_t path_count, const char *encoding,
                          source_taker *take, void *context, const struct notes *notes,
                          scast_error *err);

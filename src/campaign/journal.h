/* A campaign's journal, from which it resumes: a line of JSON for each event, synced as it is
 * written. docs/formats.md has the format. */
#pragma once

#include "campaign/scratch_dir.h"

/* The progress of a collection of traces. */
struct collection_progress {
    size_t tried, kept; /* experiments */
    size_t sizes[2];    /* of its two tables, in bytes */
    size_t pending[2];  /* the sizes after the append that is under way */
};

/* Starts as {0}. */
struct journal {
    bool is_open; /* else it is kept in memory only */
    int fd;
    const char *path;
    const struct platform *platform;
    char scratch_dir[SCRATCH_NAME_SIZE];

    struct trial *trials; /* those that ended; malloc'ed */
    size_t count, capacity;
    struct arena causes;
    struct collection_progress collected;
    double seconds, bytes; /* spent, also on trials that were cut off */
};

/* What must not change within a campaign. */
struct journal_identity {
    const char *directory;
    const char *method; /* the flags that change what a run measures */
    const struct platform *platform;
};

/* Reads the journal if there is one, and refuses one of another identity. Unless
 * `is_dry`, it creates or locks it. Without a `path` nothing is stored. */
scast_status journal_open(struct journal *journal, const char *path,
                          struct journal_identity identity, bool is_dry, scast_error *err);
void journal_close(struct journal *journal);

/* Stores what has been spent, with a trial that has ended or without. */
scast_status journal_add(struct journal *journal, const struct trial *trial, scast_error *err);

/* Stores what has been spent and collected, with the cause of a failure or "". */
scast_status journal_add_collected(struct journal *journal, const char *cause, scast_error *err);

const char *trial_end_name(enum trial_end end);

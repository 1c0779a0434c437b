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

/* The caller sets `path` and `platform`, and the rest starts as 0. */
struct journal {
    const char *path; /* NULL to store nothing */
    const struct platform *platform;
    size_t size;  /* of the file, as this start left it */
    bool is_open; /* else it is kept in memory only */
    int fd;
    char scratch_dir[SCRATCH_NAME_SIZE];

    struct trial *trials; /* those that ended; malloc'ed */
    size_t count, capacity;
    struct arena texts; /* of the trials */
    struct collection_progress collected;
    double seconds, bytes; /* spent, also on trials that were cut off */
    double paused;         /* of those seconds, while the file system was busy */
};

/* Reads the journal if there is one, and refuses one of another platform, directory or `method`:
 * the flags that change what a run measures. Unless `is_dry`, it creates or locks it. */
scast_status journal_open(struct journal *journal, const char *directory, const char *method,
                          bool is_dry, scast_error *err);
void journal_close(struct journal *journal);

/* Stores what has been spent, with a trial that has ended or without. */
scast_status journal_add(struct journal *journal, const struct trial *trial, scast_error *err);

/* Stores what has been spent and collected, with the cause of a failure or "". */
scast_status journal_add_collected(struct journal *journal, const char *cause, scast_error *err);

const char *trial_end_name(enum trial_end end);

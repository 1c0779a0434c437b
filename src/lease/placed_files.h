/* The files that `run --placed-file` creates before the job starts. */
#pragma once

#include "advise/job_plan.h"
#include "lease/protocol.h"

enum { MAX_PLACED_NAMES = 64, MAX_PLACED_FILES = 65536 };

/* Names in the job's directory. One with {rank}, or {rank:WIDTH} for leading zeros, stands for a
 * file for each process. Starts as {0}, and the texts are borrowed. */
struct placed_names {
    size_t count;
    const char *list[MAX_PLACED_NAMES];
};

scast_status placed_names_add(struct placed_names *names, const char *name, scast_error *err);

/* Asks the service to name targets if they can be used: for a single new file, within its
 * directory's pool. Several files would all lie on the same few, so the file system spreads them.
 */
void placed_files_request(struct lease_request *request, const struct placed_names *names,
                          struct job_plan *plan);

struct placed_files {
    /* From placed_files_plan. */
    const struct placed_names *names;
    struct component component; /* what the directory gives to most of a file's data on targets */
    bool may_be_plain; /* a plain layout in that pool keeps all else that the directory gives */

    size_t total, created, existing;
    struct phrase first; /* the name of the first that was created, or else of the first of all */
    bool has_own_layout; /* as opposed to their directory's */
    bool is_read;        /* `got` is that of the first */
    struct found_layout got;
    scast_error failure; /* why files are missing; its text is "" if none is */
};

/* Before the directory is changed, since what its files get is not known again until the check. */
void placed_files_plan(struct placed_files *out, const struct placed_names *names,
                       const struct job_plan *plan);

/* Creates them empty, with the planned striping and on the grant's targets if it names any. It
 * leaves existing files alone, and stops at a failure or when clock_steady() reaches `end`. */
void placed_files_create(struct placed_files *files, struct job_plan *plan,
                         const struct grant *grant, double end);

/* Appends what became of them, such as "out is on targets 4,5". */
void placed_files_describe(char *line, size_t size, const struct placed_files *files);

/* The MPI-IO hints that go with a layout, in the dialects of ROMIO, Cray MPICH and Open MPI. */
#pragma once

#include "base/child.h"
#include "base/notes.h"
#include "data/io_job.h"
#include "fs/driver.h"

/* ROMIO reads no further. */
enum { MAX_HINT_FILE = 4096 };

struct hints {
    size_t count;
    struct hint {
        const char *key;
        char value[24];
    } list[8];
};

/* Those under which a job's collective buffers are as its settings say. */
struct hints hints_of_job(const struct io_job *job);

/* For files of that size in a directory with that layout. What is not known is NAN. */
struct hints hints_for(const struct layout *layout, double file_size, double nodes, double procs);

/* The aggregators that ROMIO's Lustre driver uses by default, with one on offer on each node. */
uint32_t romio_writers(uint32_t stripes, uint32_t nodes);

enum { ROMIO_FILE, SCRIPT_FILE, HINT_FILES };

extern const char *const HINT_FILE_NAMES[HINT_FILES];

/* What the files hold; NULL for none. */
struct hint_files {
    const char *text[HINT_FILES];
};

/* Merges with the site's hint file, since ROMIO reads only one. `site_file` need not exist. */
scast_status hint_files_make(struct hint_files *out, struct arena *arena, const struct hints *hints,
                             const char *directory, const char *site_file, scast_error *err);

/* Adds NAME=VALUE for what the script exports. `cray_so_far` is $MPICH_MPIIO_HINTS, or NULL. */
void hint_variables(struct words *out, const struct hints *hints, const char *directory,
                    const char *cray_so_far);

/* Writes or removes the files in a directory. It touches none that it did not write. */
scast_status hint_files_put(const struct hint_files *files, const char *directory,
                            scast_error *err);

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

/* Adds a hint, unless the key has one or the list is full. The key must outlive the list. */
void hints_set(struct hints *hints, const char *key, const char *value);

enum hint_dialect {
    DIALECT_ROMIO = 1 << 0,
    DIALECT_CRAY = 1 << 1,
    DIALECT_OPEN_MPI = 1 << 2,
    ALL_DIALECTS = (1 << 3) - 1
};

/* Lines for a job script that set the hints for every file, and keep those that are set already.
 * NULL if none of the dialects has such hints. */
const char *hints_as_shell(struct arena *arena, const struct hints *hints, unsigned dialects);

/* Those under which a job's collective buffers are as its settings say. */
struct hints hints_of_job(const struct io_job *job);

/* For files of that size in a directory with that layout. What is not known is NAN. */
struct hints hints_for(const struct layout *layout, double file_size, double nodes, double procs);

/* For a layout that was not checked, whose pool or count may be another than it says. */
struct hints hints_without_striping(const struct hints *hints);

/* The aggregators that ROMIO's Lustre driver uses by default, with one on offer on each node. */
uint32_t romio_writers(uint32_t stripes, uint32_t nodes);

enum { ROMIO_FILE, SCRIPT_FILE, HINT_FILES };

extern const char *const HINT_FILE_NAMES[HINT_FILES];

/* What the files hold; NULL for none. */
struct hint_files {
    const char *text[HINT_FILES];
};

/* What hints depend on beside the layout. What is not known is NAN. */
struct hint_request {
    struct arena *arena;
    double file_size, nodes, procs;
    const char *site_file; /* ROMIO reads only one, so it is merged in. It need not exist */
};

/* For `apply`, whose files stay in the directory. There is no file without a hint. */
scast_status hint_files_make(struct hint_files *out, const struct hint_request *request,
                             const struct layout *granted, const char *directory, scast_error *err);

/* What ROMIO's file holds; NULL if there is nothing to say. */
scast_status romio_hints_make(const char **out, const struct hint_request *request,
                              const struct hints *hints, scast_error *err);

/* Where a job's hints apply, and what its environment holds already. All may be NULL but the
 * first. */
struct hint_scope {
    const char *directory;
    const char *typed; /* the directory as the user named it */
    const char *romio_file;
    const char *cray_so_far; /* $MPICH_MPIIO_HINTS */
};

/* Adds NAME=VALUE for each MPI. */
void hint_variables(struct words *out, const struct hints *hints, const struct hint_scope *scope);

/* Adds what makes srun pass the `variables` on after `sbatch --export=NONE`. */
void add_slurm_exports(struct words *variables);

/* Writes or removes the files in a directory. It touches none that it did not write. */
scast_status hint_files_put(const struct hint_files *files, const char *directory,
                            scast_error *err);

/* Darshan's modules: the parts of a log, each with its own kind of record. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum module {
    /* The levels: the same bytes pass through MPI-IO and then POSIX. STDIO is apart. */
    MODULE_POSIX,
    MODULE_MPIIO,
    MODULE_STDIO,
    LEVEL_COUNT,
    MODULE_H5F = LEVEL_COUNT,
    MODULE_H5D,
    MODULE_PNETCDF_FILE,
    MODULE_PNETCDF_VAR,
    MODULE_BGQ,
    MODULE_LUSTRE,
    MODULE_DXT_POSIX,
    MODULE_DXT_MPIIO,
    MODULE_MDHIM,
    MODULE_APXC,
    MODULE_APMPI,
    MODULE_HEATMAP,
    MODULE_DFS,
    MODULE_DAOS,
    MODULE_COUNT
};

enum { LOG_FORMAT_COUNT = 4 }; /* 3.00, 3.10, 3.2x and 3.41 */

const char *module_name(enum module module); /* as darshan-parser prints it */
const char *module_key(enum module module);  /* in JSON */

/* The newest version of a module's records that is known here; 0 for one that is never read. */
uint32_t module_newest(enum module module);

/* The module's index in the header of a log of that format; 0 where it has none. */
size_t module_slot(enum module module, size_t format);

/* POSIX, MPI-IO and HDF5 behind one interface. */
#pragma once

#include <jansson.h>

#include "probe/partition.h"

struct probe_file {
    const struct partition *part;
    bool is_read;
    int fd;
    MPI_File mpi_file; /* of MPI-IO and of HDF5 */
    int64_t h5_file, h5_data, h5_file_space, h5_memory_space, h5_transfer;
};

/* Each function aborts the job on a failure. They are NULL for an API that this build lacks. */
struct io_api {
    const char *name;
    void (*open)(struct probe_file *file); /* for writing, it creates what is missing */
    void (*transfer)(struct probe_file *file, uint64_t offset, void *bytes); /* one request */
    void (*close)(struct probe_file *file); /* after a write, it syncs first */
};

extern const struct io_api POSIX_API, MPIIO_API, HDF5_API;

/* The hints that MPI-IO reports for an open file, as an object. */
json_t *mpiio_hints_in_effect(MPI_File file);

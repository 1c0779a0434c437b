/* What a remedy depends on: the job's library and MPI, how it uses the files, and its numbers. */
#pragma once

#include "advise/log_advice.h"

/* The highest library that the files pass through. */
enum library {
    LIB_PLAIN = 1 << 0, /* POSIX calls or stdio */
    LIB_MPIIO = 1 << 1,
    LIB_HDF5 = 1 << 2,
    LIB_NETCDF = 1 << 3,
    LIB_PNETCDF = 1 << 4,
};

enum trait {
    READS = 1 << 0, /* any group of the cause; the other traits are of the costliest */
    WRITES = 1 << 1,
    OF_JOB = 1 << 2, /* the cause has no groups */
    IS_PYTHON = 1 << 3,
    IS_INPUT = 1 << 4,
    IS_SHARED = 1 << 5,
    IS_STREAM = 1 << 6,
    USES_MPIIO = 1 << 7,
    IS_COLLECTIVE = 1 << 8,
    IS_AGGREGATED = 1 << 9,
    IS_ON_LUSTRE = 1 << 10,
    HAS_LARGE_CALLS = 1 << 11, /* of a stripe or more */
    HAS_SLOW_CALL = 1 << 12,   /* one call took most of the time */
    HAS_FEW_STRIPES = 1 << 13, /* fewer than the aggregators that the job should have */
    FILLS_BUFFER = 1 << 14,    /* a collective call takes several rounds of the usual buffer */
    HAS_COUNTLESS_CALLS = 1 << 15,
    LACKS_MPI = 1 << 16, /* each process has a log of its own */
};

/* What @name@ stands for in a step. */
struct remedy_value {
    const char *name;
    const char *text; /* NULL if the log does not show it */
};

enum { MAX_REMEDY_VALUES = 12 };

struct remedy_facts {
    const struct cause *cause;
    const struct log_advice *advice;
    const struct file_group *group; /* the costliest, or that of the cause's example; or NULL */
    unsigned libraries;             /* several if the log leaves it open */
    bool is_library_guessed;        /* from the file's name */
    unsigned dialects;              /* of hints, that the job's MPI may speak */
    unsigned traits;
    struct remedy_value values[MAX_REMEDY_VALUES];
};

/* The values live in `arena`, in which a lack of memory sticks. */
struct remedy_facts remedy_facts_of(struct arena *arena, const struct cause *cause,
                                    const struct job_profile *profile,
                                    const struct log_advice *advice);

/* What a program did to one file with one operation, as far as its log can tell. */
#pragma once

#include <math.h>

#include "base/memory.h"
#include "darshan/darshan.h"

/* How exactly the log shows a value, from the most exact down. */
enum sureness { SURE_EXACT, SURE_LIKELY, SURE_AT_LEAST, SURE_AT_MOST, SURE_GUESS, SURE_UNKNOWN };

enum log_api { API_POSIX, API_MPIIO, API_HDF5, API_STDIO, API_PNETCDF };

struct file_use {
    const struct log_file *file;
    size_t operation;
    enum module level;
    const struct access_stats *issued;   /* by the program: at the MPI-IO level if there is one */
    const struct access_stats *received; /* at the POSIX level; `issued` if that was not recorded */
    enum log_api api;
    enum sureness api_sureness, ranks_sureness, collective_sureness;
    uint32_t ranks, lead_rank; /* how many moved data, and the lowest of them */
    bool is_python;            /* a module that was read */
    bool is_collective;
    bool is_aggregated; /* MPI-IO passed the data through fewer ranks, or in other pieces */
};

/* Every file but the standard streams, once for each operation that has 5% of its bytes. */
scast_status file_uses_list(struct file_use **out, size_t *count, struct arena *arena,
                            const struct darshan_log *log, scast_error *err);

/* The size that most of the work is done in, or else the mean of the larger requests. */
double request_size(const struct access_stats *flow);
double request_count(const struct access_stats *flow); /* of that size */
enum sureness request_size_sureness(const struct access_stats *flow);

/* Adds the counts, the extents and the ranks' time of another file. */
void flow_add(struct access_stats *sum, const struct access_stats *flow);

/* The bytes that blocking independent calls moved at least. Darshan counts only their number. */
double least_independent_bytes(const struct access_stats *flow);

/* Of the slowest rank. Darshan times only the posting of a non-blocking call, so there the time
 * below MPI-IO counts if it is longer. */
double file_use_seconds(const struct file_use *use);

/* The part of a file's metadata time that went to opens and stats, and not to seeks or to data. */
double open_time_share(const struct file_usage *usage);

/* The highest offset that this use reached, which stands in for the size of the file. */
double file_use_extent(const struct file_use *use);

const char *api_name(enum log_api api);

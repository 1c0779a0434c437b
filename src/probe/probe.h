/* stripecast-probe: times one access pattern. docs/probe.md describes it. */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include <jansson.h>
#include <limits.h>
#include <mpi.h>
#include <stdint.h>

#include "data/pattern.h"

enum { MAX_HINTS = 64, PAGE = 4096 };

struct settings {
    const char *path, *trace, *gate;
    const struct io_api *api;
    struct schema schema;
    struct pattern pattern;
    uint64_t request, total, chunk, align_threshold, align_boundary, seed;
    bool is_shared, is_read, is_collective, is_direct, verifies, keeps, reuses;
    double deadline, settle; /* seconds; no deadline if 0 */
    size_t hint_count;
    const char *hints[MAX_HINTS]; /* KEY=VALUE */
    const char *only_shows;       /* the help or the version, instead of a run */
};

/* options.c */
scast_status settings_parse(struct settings *out, char **words, scast_error *err);

/* One rank's part in one pass over the data. */
struct part {
    const struct settings *settings;
    MPI_Comm team; /* all ranks, ordered by the share that each takes */
    uint64_t share, shares;
    uint64_t requests; /* of one share */
    char path[PATH_MAX];
};

static inline MPI_Comm ranks_of_file(const struct part *part)
{
    return part->settings->is_shared ? part->team : MPI_COMM_SELF;
}

static inline uint64_t size_of_file(const struct part *part)
{
    return part->requests * part->settings->request *
           (part->settings->is_shared ? part->shares : 1);
}

/* access.c: where a share's request goes, and what it holds. */
uint64_t request_offset(const struct part *part, uint64_t request);
unsigned char *data_make(const struct part *part);
const unsigned char *data_at(unsigned char *data, uint64_t offset, uint64_t size);

/* An open file, under any interface. */
struct handle {
    const struct part *part;
    bool is_read;
    int fd;
    MPI_File file;
    int64_t h5_file, h5_data, h5_file_space, h5_memory_space, h5_transfer;
};

/* Each ends the whole job on a failure. */
struct io_api {
    const char *name;
    void (*open)(struct handle *handle); /* for writing, it creates what is missing */
    void (*write)(struct handle *handle, uint64_t offset, const void *bytes);
    void (*read)(struct handle *handle, uint64_t offset, void *bytes);
    void (*close)(struct handle *handle); /* after a write, it syncs first */
};

extern const struct io_api POSIX_API, MPIIO_API, HDF5_API;

/* api_mpiio.c */
MPI_Info hints_asked(const struct settings *settings);
json_t *hints_in_effect(MPI_File file);

/* team.c: which ranks share a node. */
struct team {
    int rank, size, nodes;
    int write_share, read_share;
    bool reads_cross_nodes; /* no share is read on the node that wrote it */
};

struct team team_find(void);

/* trace.c: the times of every request, on rank 0's clock. */
struct trace {
    double *times; /* start and end of each request, on this rank's steady clock */
    struct clock_link {
        double own, wall; /* one moment on this rank's clock and on rank 0's */
        double doubt;
    } before, after;
};

struct clock_link clocks_link(const struct team *team);

/* Returns by how many seconds the ranks' clocks may disagree. */
double trace_write(struct trace *trace, const struct team *team, const struct settings *settings,
                   uint64_t requests);

/* failure.c */
_Noreturn void abandon(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void abandon_errno(const char *action, const char *path);
void check_mpi(int code, const char *action, const char *path);
void *allocate(size_t size); /* aligned for direct I/O */

#endif

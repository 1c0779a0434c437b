/* A partition is one rank's share of the data: where its requests go, and what they hold. */
#pragma once

#include <limits.h>
#include <mpi.h>

#include "probe/options.h"

/* Each rank writes one partition, and reads one that another node wrote. */
struct topology {
    int rank, size, nodes;
    int write_partition, read_partition;
    bool reads_cross_nodes; /* no partition is read on the node that wrote it */
};

struct topology topology_find(void);

struct partition {
    const struct probe_options *options;
    MPI_Comm comm; /* all ranks, ordered by their partitions */
    uint64_t index, count;
    uint64_t requests; /* in each partition */
    char path[PATH_MAX];
};

/* The ranks that open the partition's file. */
static inline MPI_Comm partition_file_comm(const struct partition *part)
{
    return part->options->is_shared ? part->comm : MPI_COMM_SELF;
}

static inline uint64_t partition_file_size(const struct partition *part)
{
    return part->requests * part->options->request * (part->options->is_shared ? part->count : 1);
}

uint64_t partition_offset(const struct partition *part, uint64_t request);

/* A malloc'ed pool of random data, from which partition_data_at takes the bytes of a request. */
unsigned char *partition_data_make(const struct partition *part);
unsigned char *partition_data_at(unsigned char *data, uint64_t offset, uint64_t size);

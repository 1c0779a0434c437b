/* Gives each rank a partition of the data to write, and one to read that another node wrote. */
#ifndef PROBE_TOPOLOGY_H
#define PROBE_TOPOLOGY_H

#include <stdbool.h>

struct topology {
    int rank, size, nodes;
    int write_partition, read_partition;
    bool reads_cross_nodes; /* no partition is read on the node that wrote it */
};

struct topology topology_find(void);

#endif

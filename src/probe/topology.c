#include "probe/topology.h"

#include <mpi.h>
#include <stdlib.h>

#include "base/keyset.h"
#include "probe/failure.h"

struct topology topology_find(void)
{
    struct topology out = {.reads_cross_nodes = true};
    MPI_Comm_rank(MPI_COMM_WORLD, &out.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &out.size);
    size_t size = (size_t)out.size;
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    uint64_t own = hash_bytes(host, (size_t)length);
    uint64_t *hosts = probe_allocate(size * sizeof *hosts);
    MPI_Allgather(&own, 1, MPI_UINT64_T, hosts, 1, MPI_UINT64_T, MPI_COMM_WORLD);

    struct keyset nodes = {.key_size = sizeof own};
    int *ranks_on = probe_allocate(size * sizeof *ranks_on);
    uint32_t own_node = 0;
    int most = 0;
    for (int rank = 0; rank < out.size; rank++) {
        uint32_t node;
        if (!keyset_add(&nodes, &hosts[rank], &node))
            probe_abort("out of memory");
        if (rank == out.rank) {
            own_node = node;
            out.write_partition = ranks_on[node];
        }
        most = ++ranks_on[node] > most ? ranks_on[node] : most;
    }
    /* A node's partitions are consecutive. So a rank that reads as many places further on as the
     * fullest node has ranks reads another node's, unless that node has over half of them. */
    for (uint32_t node = 0; node < own_node; node++)
        out.write_partition += ranks_on[node];
    out.nodes = (int)nodes.count;
    out.read_partition = (out.write_partition + most) % out.size;
    out.reads_cross_nodes = 2 * most <= out.size;
    keyset_free(&nodes);
    free(ranks_on);
    free(hosts);
    return out;
}

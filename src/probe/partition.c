#include "probe/partition.h"

#include <stdlib.h>
#include <string.h>

#include "base/keyset.h"
#include "base/random.h"
#include "probe/failure.h"

/* Making data while timing would slow a fast rank, so it comes from a pool that is larger than a
 * file system's compressor looks back. A prime number of pages is in step with no stripe size. */
enum { POOL_BYTES = 4099 * PAGE_BYTES };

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

/* A random order of 0 to count - 1 that needs no memory: each step is one to one on `bits` bits,
 * and is repeated until the result is in range. */
static uint64_t shuffled(uint64_t index, uint64_t count, uint64_t seed)
{
    unsigned bits = 1;
    while (UINT64_C(1) << bits < count)
        bits++;
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    do {
        for (uint64_t round = 0; round < 4; round++) {
            uint64_t key = mix_bits(seed * 4 + round + 1);
            index = (index * (key | 1) + (key >> 32)) & mask;
            index ^= index >> (bits + 1) / 2;
        }
    } while (index >= count);
    return index;
}

uint64_t partition_offset(const struct partition *part, uint64_t request)
{
    const struct probe_options *o = part->options;
    uint64_t index = o->is_shared ? part->index : 0;
    uint64_t count = o->is_shared ? part->count : 1;
    uint64_t block = request * count + index;
    uint64_t evens = (part->requests + 1) / 2;
    if (o->pattern.value[FEATURE_SPATIALITY] == CONTIGUOUS)
        block = index * part->requests + request;
    else if (o->pattern.value[FEATURE_SPATIALITY] == RANDOM_ACCESS)
        block = shuffled(block, part->requests * count, o->seed);
    else if (!o->is_shared) /* with nobody to interleave with: even blocks, then odd ones */
        block = request < evens ? 2 * request : 2 * (request - evens) + 1;
    return block * o->request;
}

unsigned char *partition_data_make(const struct partition *part)
{
    const struct probe_options *o = part->options;
    size_t size = POOL_BYTES + o->request + PAGE_BYTES;
    unsigned char *data = probe_allocate(size);
    struct random random = random_stream(o->seed, o->is_shared ? 0 : part->index + 1);
    for (size_t at = 0; at < POOL_BYTES; at += sizeof(uint64_t)) {
        uint64_t bits = random_bits(&random);
        memcpy(data + at, &bits, sizeof bits);
    }
    for (size_t at = POOL_BYTES; at < size; at++)
        data[at] = data[at - POOL_BYTES];
    return data;
}

/* Each page begins with a stamp of its offset, so that no two are alike: deduplication gains
 * nothing, and verification sees a page in the wrong place. */
unsigned char *partition_data_at(unsigned char *data, uint64_t offset, uint64_t size)
{
    unsigned char *first_page = data + offset % POOL_BYTES - offset % PAGE_BYTES;
    for (uint64_t at = 0; at < offset % PAGE_BYTES + size; at += PAGE_BYTES) {
        uint64_t stamp = mix_bits((offset + at) / PAGE_BYTES + 1);
        memcpy(first_page + at, &stamp, sizeof stamp);
    }
    return first_page + offset % PAGE_BYTES;
}

#include "diagnose/file_use.h"

#include <string.h>

#include "data/pattern.h"

static const double MIN_SHARE_OF_FILE = 0.05;

/* A seek stays on the node, and so takes about this much less time than a call to a server. */
static const double SEEKS_PER_OPEN = 200;

/* With more written for each open, the time of a close is that of sending the data. */
static const double FLUSHED_ON_CLOSE = 16 << 20;

/* When ranks write a file each and then read each other's, Darshan records the files as shared.
 * That is likely only in small jobs, since every rank has to touch every file. */
enum { MAX_RANKS_THAT_SWAP = 4 };

const char *api_name(enum log_api api)
{
    static const char *const names[] = {"posix", "mpiio", "hdf5", "stdio", "pnetcdf"};
    return names[api];
}

static double share_of(const struct tally *size, const struct access_stats *flow)
{
    return size->bytes * size->count / flow->bytes;
}

/* The size that carries most bytes. But a flood of far smaller requests takes the time, once it
 * carries a fair part of them. */
static const struct tally *main_size(const struct access_stats *flow)
{
    for (const struct tally *size = flow->sizes + 1; size < flow->sizes + MAX_TALLIES; size++)
        if (size->count > 100 * flow->sizes[0].count && share_of(size, flow) >= 0.2)
            return size;
    return flow->sizes;
}

static bool has_main_size(const struct access_stats *flow)
{
    const struct tally *size = main_size(flow);
    double share = share_of(size, flow);
    return share >= 0.5 || (share >= 0.2 && size->count >= 0.9 * flow->calls);
}

enum sureness request_size_sureness(const struct access_stats *flow)
{
    return share_of(main_size(flow), flow) >= 0.9 ? SURE_EXACT
           : has_main_size(flow)                  ? SURE_LIKELY
                                                  : SURE_GUESS;
}

double request_count(const struct access_stats *flow)
{
    return has_main_size(flow) ? main_size(flow)->count : flow->bulk_calls;
}

double request_size(const struct access_stats *flow)
{
    if (has_main_size(flow))
        return main_size(flow)->bytes;
    double calls = flow->bulk_calls > 0 ? flow->bulk_calls : flow->calls;
    return larger(round(flow->bytes / larger(calls, 1)), 1);
}

void flow_add(struct access_stats *sum, const struct access_stats *flow)
{
    sum->bytes += flow->bytes;
    sum->extent += flow->extent;
    sum->calls += flow->calls;
    sum->collective_calls += flow->collective_calls;
    sum->nonblocking_calls += flow->nonblocking_calls;
    sum->bulk_calls += flow->bulk_calls;
    sum->tiny_calls += flow->tiny_calls;
    sum->small_calls += flow->small_calls;
    sum->consecutive += flow->consecutive;
    sum->sequential += flow->sequential;
    sum->misaligned += flow->misaligned;
    sum->syncs += flow->syncs;
    sum->rank_seconds += flow->rank_seconds;
    sum->rank_meta_seconds += flow->rank_meta_seconds;
    flow_extend(sum, flow->start, flow->end);
    sum->longest_call = larger(sum->longest_call, flow->longest_call);
    for (size_t t = 0; t < MAX_TALLIES && flow->sizes[t].count > 0; t++)
        tally_add(sum->sizes, flow->sizes[t]);
}

double least_independent_bytes(const struct access_stats *flow)
{
    double others = flow->collective_calls + flow->nonblocking_calls;
    double bytes = others > 0 ? 0 : flow->bytes;
    /* At worst the other calls are the largest ones. */
    for (const struct tally *size = flow->sizes; size < flow->sizes + MAX_TALLIES && others > 0;
         size++) {
        double of_larger = 0;
        for (size_t i = 0; i < MAX_TALLIES; i++)
            of_larger += flow->sizes[i].bytes > size->bytes ? flow->sizes[i].count : 0;
        bytes += size->bytes * larger(size->count - larger(others - of_larger, 0), 0);
    }
    return smaller(bytes, flow->bytes);
}

double file_use_seconds(const struct file_use *use)
{
    return use->issued->nonblocking_calls > 0 ? larger(use->issued->seconds, use->received->seconds)
                                              : use->issued->seconds;
}

double open_time_share(const struct file_usage *usage)
{
    double lookups = usage->opens + usage->stats;
    if (usage->flows[OPERATION_WRITE]->bytes > FLUSHED_ON_CLOSE * lookups)
        return 0;
    return lookups > 0 ? lookups / (lookups + usage->seeks / SEEKS_PER_OPEN) : 0;
}

double file_use_extent(const struct file_use *use)
{
    return use->received->extent > 1 ? use->received->extent : use->issued->bytes;
}

static void find_api(struct file_use *use, const struct darshan_log *log)
{
    const struct module_entry *modules = log->modules;
    bool is_mpiio = use->level == MODULE_MPIIO;
    use->api = use->level == MODULE_STDIO ? API_STDIO : is_mpiio ? API_MPIIO : API_POSIX;
    use->api_sureness = SURE_EXACT;
    if (use->file->is_hdf5 && use->level != MODULE_STDIO) {
        use->api = API_HDF5;
        return;
    }
    /* Old H5D records and PnetCDF's do not tell their files, so all MPI-IO is put down to them. */
    bool has_datasets = modules[MODULE_H5D].length > 0 && modules[MODULE_H5D].version < 2 &&
                        modules[MODULE_H5F].length == 0;
    if (is_mpiio && (has_datasets || modules[MODULE_PNETCDF_FILE].length > 0))
        use->api = has_datasets ? API_HDF5 : API_PNETCDF;
    /* Darshan is often built without the modules for the libraries above MPI-IO. */
    if (is_mpiio)
        use->api_sureness = SURE_LIKELY;
}

/* One unbroken pass over the file: a second rank would have started elsewhere or repeated bytes. */
static bool shows_one_rank(const struct access_stats *posix)
{
    return posix->sequential == posix->consecutive && posix->consecutive + 1 == posix->calls &&
           posix->bytes == posix->extent;
}

static void find_ranks(struct file_use *use, const struct darshan_log *log)
{
    use->ranks = use->issued->ranks;
    use->lead_rank = use->issued->lead_rank;
    use->ranks_sureness = SURE_EXACT;
    const struct file_usage *usage = log_file_usage(log, use->file, use->level);
    if (!usage->merged || use->ranks == 1)
        return;
    const struct level_totals *totals = &log->totals[use->level];
    uint32_t active = totals->active_ranks[use->operation];
    bool is_main = use->issued->bytes > totals->bytes[use->operation] / 2;
    bool is_alone = use->issued->bytes > 0.99 * totals->bytes[use->operation];
    if (active > 0 && (is_alone || (is_main && active < use->ranks)))
        use->ranks = active;
    bool may_swap = log->procs <= MAX_RANKS_THAT_SWAP && usage->shared_opens == 0 &&
                    usage->flows[!use->operation]->bytes > 0;
    if (may_swap || !(use->issued->is_even || (is_main && active == use->ranks)))
        use->ranks_sureness = SURE_LIKELY;
    if (use->issued->collective_calls + use->issued->nonblocking_calls == 0 &&
        use->level != MODULE_STDIO && shows_one_rank(use->received)) {
        use->ranks = 1;
        use->ranks_sureness = SURE_EXACT;
    }
    if (use->ranks == 1)
        use->lead_rank = NO_RANK;
}

/* Darshan counts the non-blocking calls of both kinds together. They were collective if the data
 * then passed through fewer ranks or in larger pieces, and else the log cannot tell. */
static void find_collective(struct file_use *use)
{
    const struct access_stats *issued = use->issued;
    double candidates = issued->collective_calls + issued->nonblocking_calls;
    if (candidates == 0)
        return;
    bool is_regrouped = 2 * use->received->ranks <= use->ranks ||
                        request_size(use->received) > 1.2 * request_size(issued);
    bool is_mixed = 2 * candidates < request_count(issued) && has_main_size(issued);
    use->is_aggregated = is_regrouped && !is_mixed;
    use->is_collective = use->is_aggregated || (issued->collective_calls > 0 && !is_mixed &&
                                                2 * issued->collective_calls >= issued->bulk_calls);
    if (issued->nonblocking_calls > issued->calls / 2)
        use->collective_sureness = use->is_aggregated ? SURE_LIKELY : SURE_GUESS;
    else if (is_mixed)
        use->collective_sureness = SURE_LIKELY;
}

static struct file_use describe_use(const struct darshan_log *log, const struct log_file *file,
                                    enum module level, size_t operation)
{
    struct file_use use = {.file = file, .operation = operation, .level = level};
    use.issued = use.received = log_file_usage(log, file, level)->flows[operation];
    const struct file_usage *posix = log_file_usage(log, file, MODULE_POSIX);
    /* In a partial log the ranks that moved the data may have had no room for its record. */
    if (level == MODULE_MPIIO && posix && posix->flows[operation]->bytes > use.issued->bytes / 2)
        use.received = posix->flows[operation];
    use.is_python = operation == OPERATION_READ && file->is_python_module;
    find_api(&use, log);
    find_ranks(&use, log);
    find_collective(&use);
    return use;
}

/* To fill the holes in what it writes, MPI-IO reads first. Those reads are not the program's. */
static bool is_program_at_posix(const struct file_usage *posix, const struct file_usage *mpiio,
                                size_t operation)
{
    if (!mpiio)
        return true;
    return mpiio->flows[operation]->bytes == 0 &&
           (operation == OPERATION_WRITE || mpiio->flows[OPERATION_WRITE]->bytes == 0 ||
            4 * posix->switches < posix->flows[OPERATION_READ]->calls);
}

static size_t list_file(struct file_use *out, const struct darshan_log *log,
                        const struct log_file *file)
{
    double bytes[LEVEL_COUNT][2] = {{0}};
    double total = 0;
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        const struct file_usage *usage = log_file_usage(log, file, (enum module)level);
        for (size_t operation = 0; usage && operation < 2; operation++)
            if (level != MODULE_POSIX ||
                is_program_at_posix(usage, log_file_usage(log, file, MODULE_MPIIO), operation))
                total += bytes[level][operation] = usage->flows[operation]->bytes;
    }
    size_t count = 0;
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        for (size_t operation = 0; operation < 2; operation++)
            if (total > 0 && bytes[level][operation] >= MIN_SHARE_OF_FILE * total)
                out[count++] = describe_use(log, file, (enum module)level, operation);
    return count;
}

static bool may_be_swapped(const struct file_use *use, const struct darshan_log *log,
                           double least_bytes)
{
    const struct file_usage *usage = log_file_usage(log, use->file, use->level);
    return usage->merged && usage->shared_opens == 0 && usage->flows[0]->bytes > least_bytes &&
           usage->flows[1]->bytes > least_bytes;
}

/* If there are as many similar files as ranks, all written and read back, then each rank most
 * likely had its own. */
static void find_swapped_files(struct file_use *uses, size_t count, const struct darshan_log *log)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        if (may_be_swapped(&uses[i], log, 0))
            largest = larger(largest, uses[i].issued->bytes);
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += may_be_swapped(&uses[i], log, largest / 4);
    for (size_t i = 0; i < count && found == 2 * log->procs; i++)
        if (uses[i].ranks > 1 && may_be_swapped(&uses[i], log, largest / 4)) {
            uses[i].ranks = 1;
            uses[i].lead_rank = NO_RANK;
            uses[i].ranks_sureness = SURE_GUESS;
        }
}

scast_status file_uses_list(struct file_use **out, size_t *count, struct arena *arena,
                            const struct darshan_log *log, scast_error *err)
{
    size_t flows = 0;
    for (size_t i = 0; i < log->usage_count; i++)
        for (size_t operation = 0; operation < 2; operation++)
            flows += log->usages[i].flows[operation] != &log->no_flow;
    struct file_use *uses = *out = ARENA_NEW(arena, struct file_use, flows);
    TRY_MEMORY(uses, err);
    *count = 0;
    for (size_t i = 0; i < log->file_count; i++)
        if (!log->files[i].is_standard_stream)
            *count += list_file(uses + *count, log, &log->files[i]);
    if (log->procs <= MAX_RANKS_THAT_SWAP)
        find_swapped_files(uses, *count, log);
    /* Where one rank used a file but the log does not say which, ranks are assigned round-robin. */
    uint32_t next[2] = {0, 0};
    for (size_t i = 0; i < *count; i++)
        if (uses[i].lead_rank == NO_RANK)
            uses[i].lead_rank = next[uses[i].operation]++ % log->procs;
    return SCAST_OK;
}

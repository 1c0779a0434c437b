#include "darshan/counters.h"

#include <math.h>
#include <stdlib.h>

enum { SIZE_BINS = 10, MERGED = -1, MAX_RECORD_VERSION = 4 };

/* clang-format off */
/* The counters that are read. One for writes is followed by its twin, so that BYTES_WRITTEN +
 * operation is the counter of that operation. */
enum darshan_counter {
    RECORD_SIZE, OPENS, COLL_OPENS, FOPENS, STATS, SEEKS, RW_SWITCHES, SYNCS, FDSYNCS,
    FILE_NOT_ALIGNED,
    WRITES, READS, COLL_WRITES, COLL_READS, SPLIT_WRITES, SPLIT_READS, NB_WRITES, NB_READS,
    BYTES_WRITTEN, BYTES_READ, MAX_BYTE_WRITTEN, MAX_BYTE_READ,
    CONSEC_WRITES, CONSEC_READS, SEQ_WRITES, SEQ_READS,
    SIZE_WRITE, SIZE_READ,          /* the first bin of a histogram */
    STRIDE1_STRIDE, ACCESS1_ACCESS, /* the first of four values, which their four counts follow */
    FASTEST_RANK, SLOWEST_RANK,     /* each followed by that rank's bytes */
    F_WRITE_START, F_READ_START, F_WRITE_END, F_READ_END,
    F_WRITE_TIME, F_READ_TIME, F_MAX_WRITE_TIME, F_MAX_READ_TIME,
    F_META_TIME, F_SLOWEST_RANK_TIME, F_VARIANCE_RANK_BYTES,
    COUNTER_COUNT
};

/* The byte offset of each counter in versions 1, 2, ... of a module's record; 0 where it has none. */
static const uint16_t OFFSETS[LEVEL_COUNT][COUNTER_COUNT][MAX_RECORD_VERSION] = {
    [MODULE_POSIX] = {
        [RECORD_SIZE]           = {680, 648, 664, 704},
        [OPENS]                 = { 16,  16,  16,  16}, /* POSIX_OPENS */
        [FOPENS]                = { 64,   0,   0,   0}, /* POSIX_FOPENS */
        [STATS]                 = { 48,  48,  48,  64}, /* POSIX_STATS */
        [SEEKS]                 = { 40,  40,  40,  56}, /* POSIX_SEEKS */
        [RW_SWITCHES]           = {184, 152, 152, 192}, /* POSIX_RW_SWITCHES */
        [SYNCS]                 = { 96,  64,  64,  80}, /* POSIX_FSYNCS */
        [FDSYNCS]               = {104,  72,  72,  88}, /* POSIX_FDSYNCS */
        [FILE_NOT_ALIGNED]      = {208, 176, 176, 216}, /* POSIX_FILE_NOT_ALIGNED */
        [WRITES]                = { 32,  32,  32,  48}, /* POSIX_WRITES */
        [READS]                 = { 24,  24,  24,  40}, /* POSIX_READS */
        [BYTES_WRITTEN]         = {128,  96,  96, 136}, /* POSIX_BYTES_WRITTEN */
        [BYTES_READ]            = {120,  88,  88, 128}, /* POSIX_BYTES_READ */
        [MAX_BYTE_WRITTEN]      = {144, 112, 112, 152}, /* POSIX_MAX_BYTE_WRITTEN */
        [MAX_BYTE_READ]         = {136, 104, 104, 144}, /* POSIX_MAX_BYTE_READ */
        [CONSEC_WRITES]         = {160, 128, 128, 168}, /* POSIX_CONSEC_WRITES */
        [CONSEC_READS]          = {152, 120, 120, 160}, /* POSIX_CONSEC_READS */
        [SEQ_WRITES]            = {176, 144, 144, 184}, /* POSIX_SEQ_WRITES */
        [SEQ_READS]             = {168, 136, 136, 176}, /* POSIX_SEQ_READS */
        [SIZE_WRITE]            = {320, 288, 288, 328}, /* POSIX_SIZE_WRITE_0_100 */
        [SIZE_READ]             = {240, 208, 208, 248}, /* POSIX_SIZE_READ_0_100 */
        [STRIDE1_STRIDE]        = {400, 368, 368, 408}, /* POSIX_STRIDE1_STRIDE */
        [ACCESS1_ACCESS]        = {464, 432, 432, 472}, /* POSIX_ACCESS1_ACCESS */
        [FASTEST_RANK]          = {528, 496, 496, 536}, /* POSIX_FASTEST_RANK */
        [SLOWEST_RANK]          = {544, 512, 512, 552}, /* POSIX_SLOWEST_RANK */
        [F_WRITE_START]         = {576, 544, 544, 584}, /* POSIX_F_WRITE_START_TIMESTAMP */
        [F_READ_START]          = {568, 536, 536, 576}, /* POSIX_F_READ_START_TIMESTAMP */
        [F_WRITE_END]           = {592, 560, 576, 616}, /* POSIX_F_WRITE_END_TIMESTAMP */
        [F_READ_END]            = {584, 552, 568, 608}, /* POSIX_F_READ_END_TIMESTAMP */
        [F_WRITE_TIME]          = {616, 584, 600, 640}, /* POSIX_F_WRITE_TIME */
        [F_READ_TIME]           = {608, 576, 592, 632}, /* POSIX_F_READ_TIME */
        [F_MAX_WRITE_TIME]      = {640, 608, 624, 664}, /* POSIX_F_MAX_WRITE_TIME */
        [F_MAX_READ_TIME]       = {632, 600, 616, 656}, /* POSIX_F_MAX_READ_TIME */
        [F_META_TIME]           = {624, 592, 608, 648}, /* POSIX_F_META_TIME */
        [F_SLOWEST_RANK_TIME]   = {656, 624, 640, 680}, /* POSIX_F_SLOWEST_RANK_TIME */
        [F_VARIANCE_RANK_BYTES] = {672, 640, 656, 696}, /* POSIX_F_VARIANCE_RANK_BYTES */
    },
    [MODULE_MPIIO] = {
        [RECORD_SIZE]           = {544, 544, 560},
        [OPENS]                 = { 16,  16,  16}, /* MPIIO_INDEP_OPENS */
        [COLL_OPENS]            = { 24,  24,  24}, /* MPIIO_COLL_OPENS */
        [RW_SWITCHES]           = {144, 144, 144}, /* MPIIO_RW_SWITCHES */
        [SYNCS]                 = { 96,  96,  96}, /* MPIIO_SYNCS */
        [WRITES]                = { 40,  40,  40}, /* MPIIO_INDEP_WRITES */
        [READS]                 = { 32,  32,  32}, /* MPIIO_INDEP_READS */
        [COLL_WRITES]           = { 56,  56,  56}, /* MPIIO_COLL_WRITES */
        [COLL_READS]            = { 48,  48,  48}, /* MPIIO_COLL_READS */
        [SPLIT_WRITES]          = { 72,  72,  72}, /* MPIIO_SPLIT_WRITES */
        [SPLIT_READS]           = { 64,  64,  64}, /* MPIIO_SPLIT_READS */
        [NB_WRITES]             = { 88,  88,  88}, /* MPIIO_NB_WRITES */
        [NB_READS]              = { 80,  80,  80}, /* MPIIO_NB_READS */
        [BYTES_WRITTEN]         = {136, 136, 136}, /* MPIIO_BYTES_WRITTEN */
        [BYTES_READ]            = {128, 128, 128}, /* MPIIO_BYTES_READ */
        [SIZE_WRITE]            = {248, 248, 248}, /* MPIIO_SIZE_WRITE_AGG_0_100 */
        [SIZE_READ]             = {168, 168, 168}, /* MPIIO_SIZE_READ_AGG_0_100 */
        [ACCESS1_ACCESS]        = {328, 328, 328}, /* MPIIO_ACCESS1_ACCESS */
        [FASTEST_RANK]          = {392, 392, 392}, /* MPIIO_FASTEST_RANK */
        [SLOWEST_RANK]          = {408, 408, 408}, /* MPIIO_SLOWEST_RANK */
        [F_WRITE_START]         = {440, 440, 440}, /* MPIIO_F_WRITE_START_TIMESTAMP */
        [F_READ_START]          = {432, 432, 432}, /* MPIIO_F_READ_START_TIMESTAMP */
        [F_WRITE_END]           = {456, 456, 472}, /* MPIIO_F_WRITE_END_TIMESTAMP */
        [F_READ_END]            = {448, 448, 464}, /* MPIIO_F_READ_END_TIMESTAMP */
        [F_WRITE_TIME]          = {480, 480, 496}, /* MPIIO_F_WRITE_TIME */
        [F_READ_TIME]           = {472, 472, 488}, /* MPIIO_F_READ_TIME */
        [F_MAX_WRITE_TIME]      = {504, 504, 520}, /* MPIIO_F_MAX_WRITE_TIME */
        [F_MAX_READ_TIME]       = {496, 496, 512}, /* MPIIO_F_MAX_READ_TIME */
        [F_META_TIME]           = {488, 488, 504}, /* MPIIO_F_META_TIME */
        [F_SLOWEST_RANK_TIME]   = {520, 520, 536}, /* MPIIO_F_SLOWEST_RANK_TIME */
        [F_VARIANCE_RANK_BYTES] = {536, 536, 552}, /* MPIIO_F_VARIANCE_RANK_BYTES */
    },
    [MODULE_STDIO] = {
        [RECORD_SIZE]           = {240, 248},
        [OPENS]                 = { 16,  16}, /* STDIO_OPENS */
        [SEEKS]                 = { 40,  48}, /* STDIO_SEEKS */
        [SYNCS]                 = { 48,  56}, /* STDIO_FLUSHES */
        [WRITES]                = { 32,  40}, /* STDIO_WRITES */
        [READS]                 = { 24,  32}, /* STDIO_READS */
        [BYTES_WRITTEN]         = { 56,  64}, /* STDIO_BYTES_WRITTEN */
        [BYTES_READ]            = { 64,  72}, /* STDIO_BYTES_READ */
        [MAX_BYTE_WRITTEN]      = { 80,  88}, /* STDIO_MAX_BYTE_WRITTEN */
        [MAX_BYTE_READ]         = { 72,  80}, /* STDIO_MAX_BYTE_READ */
        [FASTEST_RANK]          = { 88,  96}, /* STDIO_FASTEST_RANK */
        [SLOWEST_RANK]          = {104, 112}, /* STDIO_SLOWEST_RANK */
        [F_WRITE_START]         = {160, 168}, /* STDIO_F_WRITE_START_TIMESTAMP */
        [F_READ_START]          = {168, 176}, /* STDIO_F_READ_START_TIMESTAMP */
        [F_WRITE_END]           = {192, 200}, /* STDIO_F_WRITE_END_TIMESTAMP */
        [F_READ_END]            = {200, 208}, /* STDIO_F_READ_END_TIMESTAMP */
        [F_WRITE_TIME]          = {128, 136}, /* STDIO_F_WRITE_TIME */
        [F_READ_TIME]           = {136, 144}, /* STDIO_F_READ_TIME */
        [F_META_TIME]           = {120, 128}, /* STDIO_F_META_TIME */
        [F_SLOWEST_RANK_TIME]   = {216, 224}, /* STDIO_F_SLOWEST_RANK_TIME */
        [F_VARIANCE_RANK_BYTES] = {232, 240}, /* STDIO_F_VARIANCE_RANK_BYTES */
    },
};
/* clang-format on */

/* The largest size in each bin of the histograms. The last bin is open, and is given 4 GiB. */
static const double BIN_ENDS[SIZE_BINS] = {100,     1024,     10240,     102400,  1 << 20,
                                           4 << 20, 10 << 20, 100 << 20, 1 << 30, 4.0 * (1 << 30)};

struct counter_record {
    const struct region *region;
    const uint16_t *offsets; /* by counter */
    const uint8_t *bytes;
    int64_t rank;
    double time_shift;
    uint64_t periods;
    double moved[2], calls[2], seconds[2], meta_seconds;
};

/* The value `index` places after a counter. It is 0 if the record lacks the counter, or if it is
 * negative, which means not measured. */
static double counter_at(const struct counter_record *record, size_t name, size_t index)
{
    size_t offset = record->offsets[name];
    int64_t value = offset ? region_i64(record->region, record->bytes + offset + 8 * index) : 0;
    return value > 0 ? (double)value : 0;
}

static double counter(const struct counter_record *record, size_t name)
{
    return counter_at(record, name, 0);
}

/* A floating-point counter as stored, which can be negative. */
static double raw_real(const struct counter_record *record, size_t name)
{
    size_t offset = record->offsets[name];
    double value = offset ? region_f64(record->region, record->bytes + offset) : 0;
    return fabs(value) < 1e100 ? value : 0;
}

static double real(const struct counter_record *record, size_t name)
{
    return larger(raw_real(record, name), 0);
}

static struct tally tally_at(const struct counter_record *record, size_t list, size_t index)
{
    return (struct tally){counter_at(record, list, index),
                          counter_at(record, list, MAX_TALLIES + index)};
}

/* The list of sizes mixes reads with writes. The histograms tell which operation can have each. */
static void add_sizes(struct access_stats *flow, const struct counter_record *record,
                      size_t operation)
{
    double bins[SIZE_BINS];
    double volumes[SIZE_BINS];
    double volume = 0;
    for (size_t b = 0; b < SIZE_BINS; b++) {
        bins[b] = counter_at(record, SIZE_WRITE + operation, b);
        volume += volumes[b] = bins[b] * BIN_ENDS[b];
    }
    for (size_t b = 0; b < SIZE_BINS; b++) {
        flow->bulk_calls += volumes[b] >= volume / 10 ? bins[b] : 0;
        flow->tiny_calls += BIN_ENDS[b] <= TINY_BYTES ? bins[b] : 0;
        flow->small_calls += BIN_ENDS[b] <= SMALL_BYTES ? bins[b] : 0;
    }
    for (size_t i = 0; i < MAX_TALLIES; i++) {
        struct tally tally = tally_at(record, ACCESS1_ACCESS, i);
        if (tally.bytes == 0 || tally.count == 0)
            continue;
        size_t bin = 0;
        while (bin + 1 < SIZE_BINS && tally.bytes > BIN_ENDS[bin])
            bin++;
        tally.count =
            smaller(smaller(tally.count, bins[bin]), record->moved[operation] / tally.bytes);
        if (tally.count >= 1)
            tally_add(flow->sizes, tally);
    }
}

/* A merged record says only that all ranks touched the file. The spread of their bytes tells how
 * many would have moved as much in equal shares. If even the fastest rank had a fair part, none
 * was idle, and the spread only shows that some had more. */
static void estimate_ranks(struct access_stats *flow, const struct counter_record *record,
                           uint32_t procs)
{
    double total = record->moved[0] + record->moved[1];
    double mean = total / procs;
    double ranks = procs * mean * mean / (mean * mean + real(record, F_VARIANCE_RANK_BYTES));
    flow->is_even = ranks > 0.99 * procs && flow->calls >= procs;
    bool none_idle = counter_at(record, FASTEST_RANK, 1) > mean / 10 && flow->calls >= procs &&
                     counter_at(record, FASTEST_RANK, 1) < total / 2;
    ranks = ranks > procs / 2.0 || none_idle ? procs : larger(round(ranks), ranks > 1.1 ? 2 : 1);
    flow->ranks = (uint32_t)larger(smaller(ranks, flow->calls), 1);
    flow->lead_rank = flow->ranks > 1 || procs == 1 ? 0 : NO_RANK;
    for (size_t extreme = FASTEST_RANK; extreme <= SLOWEST_RANK; extreme++)
        if (counter_at(record, extreme, 1) >= 0.95 * total && counter(record, extreme) < procs) {
            flow->ranks = 1;
            flow->lead_rank = (uint32_t)counter(record, extreme);
        }
}

/* Where ranks wait for each other, the one with most bytes need be neither the fastest nor the
 * slowest. It then shows in the variance: it exceeds the least by at least the others' mean square
 * excess over their mean excess. If those two ranks agree, theirs is taken for the least. */
static double busiest_bytes(const struct counter_record *record, uint32_t procs)
{
    double total = record->moved[0] + record->moved[1];
    double fastest = counter_at(record, FASTEST_RANK, 1);
    double slowest = counter_at(record, SLOWEST_RANK, 1);
    bool is_usual = fabs(fastest - slowest) < slowest / 100 && slowest < 0.75 * total / procs;
    double excess = total / procs - (is_usual ? slowest : 0);
    double by_variance = total / procs + real(record, F_VARIANCE_RANK_BYTES) / excess;
    return larger(larger(fastest, slowest), smaller(by_variance, total));
}

/* The slowest rank's part of the time in a record. */
static double slowest_share(const struct counter_record *record, uint32_t procs)
{
    double all = record->seconds[0] + record->seconds[1] + record->meta_seconds;
    if (record->rank != MERGED || all == 0)
        return 1;
    return smaller(larger(real(record, F_SLOWEST_RANK_TIME) / all, 1.0 / procs), 1);
}

/* Adds a record to the last rank's time, or begins that of a new one. */
static void add_to_rank(struct rank_sum *last, bool is_new, const struct counter_record *record,
                        double seconds)
{
    last->seconds = (float)smaller((is_new ? 0 : last->seconds) + seconds, 1e30);
    last->rank = is_new ? (uint32_t)record->rank : last->rank;
}

/* A file that was only opened or looked at has no flow, but costs time too. */
static void add_time(struct file_usage *usage, const struct counter_record *record, uint32_t procs)
{
    double all = smaller(record->seconds[0] + record->seconds[1] + record->meta_seconds, 1e30);
    bool is_new = usage->ranks == 0 || record->rank != usage->last.rank;
    add_to_rank(&usage->last, is_new, record, all * slowest_share(record, procs));
    usage->seconds = (float)larger(usage->seconds, usage->last.seconds);
    usage->rank_seconds += (float)all;
    usage->rank_meta_seconds += (float)smaller(record->meta_seconds, all);
    uint32_t rank = record->rank == MERGED ? 0 : (uint32_t)record->rank;
    if (usage->ranks == 0 || rank < usage->lead_rank)
        usage->lead_rank = rank;
    usage->ranks = record->rank == MERGED ? procs : usage->ranks + (is_new && usage->ranks < procs);
}

static void add_flow(struct access_stats *flow, const struct counter_record *record,
                     size_t operation, uint32_t procs)
{
    flow->bytes += record->moved[operation];
    flow->calls += record->calls[operation];
    flow->collective_calls +=
        counter(record, COLL_WRITES + operation) + counter(record, SPLIT_WRITES + operation);
    if (record->offsets[MAX_BYTE_WRITTEN])
        flow->extent = larger(flow->extent, counter(record, MAX_BYTE_WRITTEN + operation) + 1);
    flow->nonblocking_calls += counter(record, NB_WRITES + operation);
    flow->misaligned += counter(record, FILE_NOT_ALIGNED) * record->calls[operation] /
                        larger(record->calls[0] + record->calls[1], 1);
    flow->syncs += operation == 0 ? counter(record, SYNCS) + counter(record, FDSYNCS) : 0;
    flow->longest_call = larger(flow->longest_call, real(record, F_MAX_WRITE_TIME + operation));
    double end = real(record, F_WRITE_END + operation);
    if (end > 0)
        flow_extend(flow, record->time_shift + real(record, F_WRITE_START + operation),
                    record->time_shift + end);
    flow->consecutive += counter(record, CONSEC_WRITES + operation);
    flow->sequential += counter(record, SEQ_WRITES + operation);
    if (record->offsets[ACCESS1_ACCESS])
        add_sizes(flow, record, operation);

    double share = record->moved[operation] / (record->moved[0] + record->moved[1]);
    double seconds = record->seconds[operation] + share * record->meta_seconds;
    flow->rank_seconds += seconds;
    flow->rank_meta_seconds += share * record->meta_seconds;
    double slowest = seconds * slowest_share(record, procs);
    /* Processes that use a file one after another do not share it. */
    bool is_new =
        flow->ranks == 0 || (record->rank != flow->last.rank && (flow->periods & record->periods));
    /* Its rank is then that of the first, whose lowest period lies before all so far. */
    uint64_t earlier = ~flow->periods & (flow->periods - 1);
    bool leads = is_new ? flow->ranks == 0 || record->rank < flow->lead_rank
                        : flow->ranks == 1 && (record->periods & earlier);
    flow->periods |= record->periods;
    add_to_rank(&flow->last, is_new, record, slowest);
    double busiest = flow->last_bytes = (is_new ? 0 : flow->last_bytes) + record->moved[operation];
    if (record->rank == MERGED) {
        busiest = share * busiest_bytes(record, procs);
        estimate_ranks(flow, record, procs);
    } else {
        if (leads)
            flow->lead_rank = (uint32_t)record->rank;
        flow->ranks += is_new && flow->ranks < procs;
    }
    flow->seconds = larger(flow->seconds, is_new ? slowest : flow->last.seconds);
    flow->busiest_bytes = larger(flow->busiest_bytes, busiest);
}

/* Zeroed memory for what only some files need, cut from blocks. */
static void *allocate_small(struct log_reader *r, size_t size)
{
    if (r->spare_size < size) {
        r->block_size = size_min(size_max(2 * r->block_size, 4096), 32 << 10);
        r->spare = arena_array(&r->log->arena, r->block_size, 1);
        r->spare_size = r->spare ? r->block_size : 0;
    }
    if (!r->spare) {
        region_fail_memory(&r->region);
        return NULL;
    }
    r->spare_size -= size;
    r->spare += size;
    return r->spare - size;
}

/* Darshan's ids are hashes of the names, so these three stay the same in an anonymized log. */
static bool is_standard_stream(uint64_t id)
{
    return id == 15920181672442173319U || id == 7238257241479193519U || id == 14734109647742566553U;
}

static struct file_usage *usage_of(struct log_reader *r, uint64_t id, enum module level)
{
    struct darshan_log *log = r->log;
    uint32_t number;
    if (!log_keyset_add(r, &log->ids, &id, &number) ||
        !log_reserve(r, &log->files, &log->file_capacity, log->ids.count, sizeof *log->files))
        return NULL;
    if (number == log->file_count)
        log->files[log->file_count++] =
            (struct log_file){.id = id, .is_standard_stream = is_standard_stream(id)};
    struct log_file *file = &log->files[number];
    if (!file->usage[level]) {
        if (!log_reserve(r, &log->usages, &log->usage_capacity, log->usage_count + 1,
                         sizeof *log->usages))
            return NULL;
        log->usages[log->usage_count++] =
            (struct file_usage){.flows = {&log->no_flow, &log->no_flow}};
        file->usage[level] = (uint32_t)log->usage_count;
    }
    return log_file_usage(log, file, level);
}

static void add_to_file(struct log_reader *r, const struct counter_record *record,
                        enum module level)
{
    struct file_usage *usage = usage_of(r, region_u64(record->region, record->bytes), level);
    if (!usage)
        return;
    usage->merged |= record->rank == MERGED;
    usage->opens += counter(record, OPENS) + counter(record, COLL_OPENS);
    usage->shared_opens += counter(record, COLL_OPENS);
    usage->stats += counter(record, STATS);
    usage->seeks += counter(record, SEEKS);
    add_time(usage, record, r->log->procs);
    usage->switches += counter(record, RW_SWITCHES);
    for (size_t i = 0; record->offsets[STRIDE1_STRIDE] && i < MAX_TALLIES; i++) {
        struct tally gap = tally_at(record, STRIDE1_STRIDE, i);
        if (gap.bytes > 0 && gap.count > 0 && !usage->gaps)
            usage->gaps = allocate_small(r, MAX_TALLIES * sizeof gap);
        if (usage->gaps)
            tally_add(usage->gaps, gap);
    }
    for (size_t operation = 0; operation < 2; operation++) {
        if (record->moved[operation] == 0)
            continue;
        struct access_stats *flow = usage->flows[operation]->bytes > 0
                                        ? usage->flows[operation]
                                        : allocate_small(r, sizeof *flow);
        if (!flow)
            return;
        add_flow(flow, record, operation, r->log->procs);
        usage->flows[operation] = flow;
    }
}

/* Returns whether its counters can be true. */
static bool take_basics(struct counter_record *record, double run_seconds)
{
    bool is_sound = true;
    for (size_t operation = 0; operation < 2; operation++) {
        record->moved[operation] = counter(record, BYTES_WRITTEN + operation);
        /* MPI-IO counts independent, collective, split and non-blocking calls apart. */
        for (size_t kind = WRITES; kind <= NB_WRITES; kind += 2)
            record->calls[operation] += counter(record, kind + operation);
        record->seconds[operation] = real(record, F_WRITE_TIME + operation);
        is_sound &= !(record->moved[operation] > 0 && record->calls[operation] == 0) &&
                    region_i64(record->region,
                               record->bytes + record->offsets[BYTES_WRITTEN + operation]) >= -1 &&
                    raw_real(record, F_WRITE_TIME + operation) > -1;
    }
    record->meta_seconds = real(record, F_META_TIME);
    return is_sound && !(real(record, F_SLOWEST_RANK_TIME) > 2 * run_seconds + 2);
}

static void add_to_totals(struct level_totals *totals, double *rank_seconds,
                          const struct counter_record *record)
{
    totals->records++;
    for (size_t operation = 0; operation < 2; operation++) {
        totals->bytes[operation] += record->moved[operation];
        totals->calls[operation] += record->calls[operation];
    }
    totals->rank_seconds += record->seconds[0] + record->seconds[1] + record->meta_seconds;
    totals->rank_meta_seconds += record->meta_seconds;
    if (record->rank == MERGED)
        totals->seconds += raw_real(record, F_SLOWEST_RANK_TIME);
    else
        rank_seconds[record->rank] += raw_real(record, F_WRITE_TIME) +
                                      raw_real(record, F_READ_TIME) + raw_real(record, F_META_TIME);
}

void log_read_counters(struct log_reader *r, enum module level)
{
    struct darshan_log *log = r->log;
    struct region *region = &r->region;
    uint16_t offsets[COUNTER_COUNT];
    for (size_t name = 0; name < COUNTER_COUNT; name++)
        offsets[name] = OFFSETS[level][name][r->stored[level].version - 1];
    struct rank_times *times = &r->rank_times[level];
    if (!times->seconds)
        times->seconds = calloc(log->procs, sizeof *times->seconds);
    /* Reserving room for about twice the likely records saves copying as the arrays grow. */
    size_t guess = (size_t)smaller((double)r->stored[level].length / 100, 1 << 16);
    if (!times->seconds || !keyset_reserve(&log->ids, guess) ||
        !array_reserve(&log->files, &log->file_capacity, guess, sizeof *log->files) ||
        !array_reserve(&log->usages, &log->usage_capacity, guess, sizeof *log->usages)) {
        region_fail_memory(region);
        return;
    }
    for (const uint8_t *bytes;
         region_has_more(region) && (bytes = region_take(region, offsets[RECORD_SIZE]));) {
        struct counter_record record = {.region = region,
                                        .offsets = offsets,
                                        .bytes = bytes,
                                        .rank = log_rank_of(r, bytes),
                                        .time_shift = r->time_shift,
                                        .periods = r->periods};
        if (region_u64(region, bytes + RECORD_ID) == 0 || record.rank < MERGED ||
            record.rank >= log->procs) {
            region_reject(region, "a record has no id, or a rank that the job had not");
            break;
        }
        if (counter(&record, FOPENS) > 0)
            continue; /* version 1 mixed streams in, and darshan-parser drops those too */
        r->odd_records += !take_basics(&record, log->run_seconds);
        add_to_totals(&log->totals[level], times->seconds, &record);
        add_to_file(r, &record, level);
        times->count = size_max(times->count, (size_t)(record.rank + 1));
    }
}

void log_add_slowest_ranks(struct log_reader *r)
{
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        double slowest = 0;
        for (size_t rank = 0; rank < r->rank_times[level].count; rank++)
            slowest = larger(slowest, r->rank_times[level].seconds[rank]);
        r->log->totals[level].seconds += slowest;
    }
}

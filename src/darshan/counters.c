/* The records of POSIX, MPI-IO and STDIO, summed for each file. */
#include <math.h>
#include <stdlib.h>

#include "darshan/reading.h"
#include "data/pattern.h"

enum { SIZE_BINS = 10, MERGED = -1 };

/* Where a version keeps each counter; 0 where it has none. Pairs are by operation. */
struct record_shape {
    uint16_t size, opens, shared_opens, stream_opens, switches;
    uint16_t calls[2], bytes[2], last_byte[2], consecutive[2], sequential[2], bins[2];
    uint16_t gaps, sizes; /* four values, then their four counts */
    uint16_t fastest;     /* its rank and bytes, then the slowest's */
    uint16_t seconds[2], meta_seconds;
    uint16_t slowest_seconds; /* then the variances of time and bytes */
};

/* clang-format off */
static const struct record_shape SHAPES[LEVEL_COUNT][4] = {
    [MODULE_POSIX] = {
        {680, 16, 0, 64, 184, {32, 24}, {128, 120}, {144, 136}, {160, 152}, {176, 168}, {320, 240}, 400, 464, 528, {616, 608}, 624, 656},
        {648, 16, 0,  0, 152, {32, 24}, { 96,  88}, {112, 104}, {128, 120}, {144, 136}, {288, 208}, 368, 432, 496, {584, 576}, 592, 624},
        {664, 16, 0,  0, 152, {32, 24}, { 96,  88}, {112, 104}, {128, 120}, {144, 136}, {288, 208}, 368, 432, 496, {600, 592}, 608, 640},
        {704, 16, 0,  0, 192, {48, 40}, {136, 128}, {152, 144}, {168, 160}, {184, 176}, {328, 248}, 408, 472, 536, {640, 632}, 648, 680}},
    [MODULE_MPIIO] = {
        {544, 16, 24, 0, 144, {40, 32}, {136, 128}, {0}, {0}, {0}, {248, 168}, 0, 328, 392, {480, 472}, 488, 520},
        {544, 16, 24, 0, 144, {40, 32}, {136, 128}, {0}, {0}, {0}, {248, 168}, 0, 328, 392, {480, 472}, 488, 520},
        {560, 16, 24, 0, 144, {40, 32}, {136, 128}, {0}, {0}, {0}, {248, 168}, 0, 328, 392, {496, 488}, 504, 536}},
    [MODULE_STDIO] = {
        {240, 16, 0, 0, 0, {32, 24}, {56, 64}, {80, 72}, {0}, {0}, {0}, 0, 0, 88, {128, 136}, 120, 216},
        {248, 16, 0, 0, 0, {40, 32}, {64, 72}, {88, 80}, {0}, {0}, {0}, 0, 0, 96, {136, 144}, 128, 224}},
};
/* clang-format on */

/* The largest size in each bin of the histograms. The last has no end, and this stands in for it.
 */
static const double BIN_ENDS[SIZE_BINS] = {100,     1024,     10240,     102400,  1 << 20,
                                           4 << 20, 10 << 20, 100 << 20, 1 << 30, 4.0 * (1 << 30)};

struct record {
    const struct region *region;
    const struct record_shape *shape;
    const uint8_t *bytes;
    int64_t rank;
    double moved[2], calls[2], seconds[2], meta_seconds;
};

/* A negative counter was not measured. */
static double counter(const struct record *record, size_t offset)
{
    int64_t value = offset ? region_i64(record->region, record->bytes + offset) : 0;
    return value > 0 ? (double)value : 0;
}

/* As stored, which can be negative. */
static double raw_real(const struct record *record, size_t offset)
{
    double value = region_f64(record->region, record->bytes + offset);
    return fabs(value) < 1e100 ? value : 0;
}

static double real(const struct record *record, size_t offset)
{
    double value = raw_real(record, offset);
    return value > 0 ? value : 0;
}

static double weight(struct tally tally)
{
    return tally.bytes * tally.count;
}

void tally_add(struct tally list[MAX_TALLIES], struct tally tally)
{
    if (weight(tally) == 0)
        return;
    size_t at = 0;
    while (at + 1 < MAX_TALLIES && list[at].bytes != tally.bytes && list[at].count > 0)
        at++;
    if (list[at].bytes == tally.bytes)
        tally.count += list[at].count;
    else if (weight(tally) <= weight(list[at]))
        return;
    for (; at > 0 && weight(list[at - 1]) < weight(tally); at--)
        list[at] = list[at - 1];
    list[at] = tally;
}

static struct tally tally_at(const struct record *record, size_t list, size_t index)
{
    return (struct tally){counter(record, list + 8 * index),
                          counter(record, list + 8 * (MAX_TALLIES + index))};
}

/* The list of sizes mixes reads with writes. The histograms tell whose each can be. */
static void add_sizes(struct flow *flow, const struct record *record, size_t operation)
{
    double bins[SIZE_BINS];
    double volumes[SIZE_BINS];
    double volume = 0;
    for (size_t b = 0; b < SIZE_BINS; b++) {
        bins[b] = counter(record, record->shape->bins[operation] + 8 * b);
        volume += volumes[b] = bins[b] * BIN_ENDS[b];
    }
    for (size_t b = 0; b < SIZE_BINS; b++)
        flow->bulk_calls += volumes[b] >= volume / 10 ? bins[b] : 0;
    for (size_t i = 0; i < MAX_TALLIES; i++) {
        struct tally tally = tally_at(record, record->shape->sizes, i);
        if (weight(tally) == 0)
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
 * many would have moved as much in equal shares. */
static void estimate_ranks(struct flow *flow, const struct record *record, uint32_t procs)
{
    const struct record_shape *shape = record->shape;
    double total = record->moved[0] + record->moved[1];
    double mean = total / procs;
    double ranks = procs * mean * mean / (mean * mean + real(record, shape->slowest_seconds + 16U));
    flow->is_even = ranks > 0.99 * procs && flow->calls >= procs;
    ranks = ranks > procs / 2.0 ? procs : larger(round(ranks), ranks > 1.1 ? 2 : 1);
    flow->ranks = (uint32_t)larger(smaller(ranks, flow->calls), 1);
    flow->lead_rank = flow->ranks > 1 || procs == 1 ? 0 : NO_RANK;
    for (size_t extreme = shape->fastest; extreme <= shape->fastest + 16U; extreme += 16)
        if (counter(record, extreme + 8) >= 0.95 * total && counter(record, extreme) < procs) {
            flow->ranks = 1;
            flow->lead_rank = (uint32_t)counter(record, extreme);
        }
}

static void add_flow(struct flow *flow, const struct record *record, size_t operation,
                     uint32_t procs)
{
    const struct record_shape *shape = record->shape;
    flow->bytes += record->moved[operation];
    flow->calls += record->calls[operation];
    if (shape->shared_opens)
        flow->collective_calls += counter(record, shape->calls[operation] + 16U) +
                                  counter(record, shape->calls[operation] + 32U);
    if (shape->last_byte[operation])
        flow->extent = larger(flow->extent, counter(record, shape->last_byte[operation]) + 1);
    flow->consecutive += counter(record, shape->consecutive[operation]);
    flow->sequential += counter(record, shape->sequential[operation]);
    if (shape->sizes)
        add_sizes(flow, record, operation);

    double meta =
        record->meta_seconds * record->moved[operation] / (record->moved[0] + record->moved[1]);
    double seconds = record->seconds[operation] + meta;
    flow->rank_seconds += seconds;
    flow->rank_meta_seconds += meta;
    if (record->rank == MERGED) {
        double all = record->seconds[0] + record->seconds[1] + record->meta_seconds;
        double slowest = smaller(larger(real(record, shape->slowest_seconds), all / procs), all);
        seconds *= all > 0 ? slowest / all : 0;
        estimate_ranks(flow, record, procs);
    } else {
        if (flow->ranks == 0 || record->rank < flow->lead_rank)
            flow->lead_rank = (uint32_t)record->rank;
        flow->ranks += flow->ranks < procs;
    }
    flow->seconds = larger(flow->seconds, seconds);
}

/* Zeroed memory for what only some files need, cut from blocks. */
static void *carve(struct log_reading *r, size_t size)
{
    if (r->spare_size < size) {
        r->block_size = size_min(size_max(2 * r->block_size, 4096), 32 << 10);
        r->spare = arena_array(&r->log->arena, r->block_size, 1);
        r->spare_size = r->spare ? r->block_size : 0;
    }
    if (!r->spare) {
        region_fail(&r->region, SCAST_ENOMEM, "out of memory");
        return NULL;
    }
    r->spare_size -= size;
    r->spare += size;
    return r->spare - size;
}

static struct usage *usage_of(struct log_reading *r, uint64_t id, enum module level)
{
    struct darshan_log *log = r->log;
    uint32_t number;
    if (!remember(r, &log->ids, &id, &number) ||
        !make_room(r, &log->files, &log->file_capacity, log->ids.count, sizeof *log->files))
        return NULL;
    if (number == log->file_count)
        log->files[log->file_count++] = (struct log_file){.id = id};
    struct log_file *file = &log->files[number];
    if (!file->usage[level]) {
        if (!make_room(r, &log->usages, &log->usage_capacity, log->usage_count + 1,
                       sizeof *log->usages))
            return NULL;
        log->usages[log->usage_count++] = (struct usage){{&log->no_flow, &log->no_flow}};
        file->usage[level] = (uint32_t)log->usage_count;
    }
    return log_file_usage(log, file, level);
}

static void add_to_file(struct log_reading *r, const struct record *record, enum module level)
{
    const struct record_shape *shape = record->shape;
    struct usage *usage = usage_of(r, region_u64(record->region, record->bytes), level);
    if (!usage)
        return;
    usage->merged |= record->rank == MERGED;
    usage->opens += counter(record, shape->opens) + counter(record, shape->shared_opens);
    usage->shared_opens += counter(record, shape->shared_opens);
    usage->switches += counter(record, shape->switches);
    for (size_t i = 0; shape->gaps && i < MAX_TALLIES; i++) {
        struct tally gap = tally_at(record, shape->gaps, i);
        if (weight(gap) > 0 && !usage->gaps)
            usage->gaps = carve(r, MAX_TALLIES * sizeof gap);
        if (usage->gaps)
            tally_add(usage->gaps, gap);
    }
    for (size_t operation = 0; operation < 2; operation++) {
        if (record->moved[operation] == 0)
            continue;
        struct flow *flow =
            usage->flows[operation]->bytes > 0 ? usage->flows[operation] : carve(r, sizeof *flow);
        if (!flow)
            return;
        add_flow(flow, record, operation, r->log->procs);
        usage->flows[operation] = flow;
    }
}

/* Returns whether its counters can be true. */
static bool take_basics(struct record *record, double run_seconds)
{
    const struct record_shape *shape = record->shape;
    bool is_sound = true;
    for (size_t operation = 0; operation < 2; operation++) {
        record->moved[operation] = counter(record, shape->bytes[operation]);
        /* MPI-IO counts independent, collective, split and non-blocking calls apart. */
        for (size_t kind = 0; kind < (shape->shared_opens ? 4U : 1U); kind++)
            record->calls[operation] += counter(record, shape->calls[operation] + 16 * kind);
        record->seconds[operation] = real(record, shape->seconds[operation]);
        is_sound &= !(record->moved[operation] > 0 && record->calls[operation] == 0) &&
                    region_i64(record->region, record->bytes + shape->bytes[operation]) >= -1 &&
                    raw_real(record, shape->seconds[operation]) > -1;
    }
    record->meta_seconds = real(record, shape->meta_seconds);
    return is_sound && !(real(record, shape->slowest_seconds) > 2 * run_seconds + 2);
}

static void add_to_totals(struct level_totals *totals, double *rank_seconds,
                          const struct record *record)
{
    const struct record_shape *shape = record->shape;
    totals->records++;
    for (size_t operation = 0; operation < 2; operation++) {
        totals->bytes[operation] += record->moved[operation];
        totals->calls[operation] += record->calls[operation];
    }
    totals->rank_seconds += record->seconds[0] + record->seconds[1] + record->meta_seconds;
    totals->rank_meta_seconds += record->meta_seconds;
    if (record->rank == MERGED)
        totals->seconds += raw_real(record, shape->slowest_seconds);
    else
        rank_seconds[record->rank] += raw_real(record, shape->seconds[0]) +
                                      raw_real(record, shape->seconds[1]) +
                                      raw_real(record, shape->meta_seconds);
}

void read_counters(struct log_reading *r, enum module level)
{
    struct darshan_log *log = r->log;
    struct region *region = &r->region;
    const struct record_shape *shape = &SHAPES[level][log->modules[level].version - 1];
    double *rank_seconds = calloc(log->procs, sizeof *rank_seconds);
    int64_t last_rank = 0;
    /* Room for about twice the likely records spares the copies of growing.
     */
    size_t guess = (size_t)smaller((double)log->modules[level].length / 100, 1 << 16);
    if (!rank_seconds || !keyset_reserve(&log->ids, guess) ||
        !array_reserve(&log->files, &log->file_capacity, guess, sizeof *log->files) ||
        !array_reserve(&log->usages, &log->usage_capacity, guess, sizeof *log->usages)) {
        free(rank_seconds);
        region_fail(region, SCAST_ENOMEM, "out of memory");
        return;
    }
    for (const uint8_t *bytes;
         region_has_more(region) && (bytes = region_take(region, shape->size));) {
        struct record record = {region, shape, bytes, region_i64(region, bytes + 8)};
        if (region_u64(region, bytes) == 0 || record.rank < MERGED || record.rank >= log->procs) {
            region_reject(region, "a record has no id, or a rank that the job had not");
            break;
        }
        if (counter(&record, shape->stream_opens) > 0)
            continue; /* version 1 mixed streams in, and darshan-parser drops those too */
        r->odd_records += !take_basics(&record, log->run_seconds);
        add_to_totals(&log->totals[level], rank_seconds, &record);
        add_to_file(r, &record, level);
        last_rank = record.rank > last_rank ? record.rank : last_rank;
    }
    double slowest = 0;
    for (int64_t rank = 0; rank <= last_rank; rank++)
        slowest = larger(slowest, rank_seconds[rank]);
    log->totals[level].seconds += slowest;
    free(rank_seconds);
}

#include "darshan/heat_map.h"

#include <math.h>

/* What one rank's record says of its bins. */
struct heat_record {
    size_t level, bins;
    double bin_seconds;
    int64_t rank;
};

/* The first record sets the width of a bin. It is doubled until the whole job fits. */
static void begin_map(struct darshan_log *log, const struct heat_record *record)
{
    struct heat_map *heat = &log->heat;
    double seconds = fmax(log->run_seconds, record->bin_seconds * (double)record->bins);
    heat->bin_seconds = record->bin_seconds;
    while (heat->bin_seconds * MAX_HEAT_BINS < seconds)
        heat->bin_seconds *= 2;
    heat->ranks_per_band = (log->procs + MAX_HEAT_BANDS - 1) / MAX_HEAT_BANDS;
    heat->bands = (log->procs + heat->ranks_per_band - 1) / heat->ranks_per_band;
}

static size_t bin_at(double position)
{
    return (size_t)smaller(larger(position, 0), MAX_HEAT_BINS - 1);
}

/* Shares out bytes that moved evenly between two positions, which count in bins. */
static void spread(double *row, double from, double to, double bytes)
{
    double left = bytes;
    for (size_t bin = bin_at(from); bin < bin_at(ceil(to) - 1); bin++) {
        double part = bytes * ((double)bin + 1 - larger(from, (double)bin)) / (to - from);
        row[bin] += part;
        left -= part;
    }
    row[bin_at(ceil(to) - 1)] += larger(left, 0);
}

static void keep_bins(struct log_reader *r, const struct heat_record *record, size_t operation,
                      const uint8_t *bins)
{
    struct darshan_log *log = r->log;
    struct heat_map *heat = &log->heat;
    if (!(record->bin_seconds > 1e-6 && record->bin_seconds < 1e9) || record->bins == 0 ||
        record->rank < 0 || record->rank >= log->procs)
        return;
    if (heat->bands == 0)
        begin_map(log, record);
    double width = record->bin_seconds / heat->bin_seconds;
    double shift = r->time_shift / heat->bin_seconds;
    heat->bins = size_max(heat->bins, bin_at(ceil(shift + width * (double)record->bins) - 1) + 1);
    double **rows = &heat->bytes[record->level][operation];
    for (size_t bin = 0; bin < record->bins; bin++) {
        double bytes = (double)region_i64(&r->region, bins + 8 * bin);
        if (bytes <= 0)
            continue;
        if (!*rows && !(*rows = ARENA_NEW(&log->arena, double, heat->bands *MAX_HEAT_BINS))) {
            region_fail_memory(&r->region);
            return;
        }
        spread(*rows + (size_t)record->rank / heat->ranks_per_band * MAX_HEAT_BINS,
               shift + width * (double)bin, shift + width * (double)(bin + 1), bytes);
    }
}

static void count_if_active(struct log_reader *r, const struct heat_record *record,
                            size_t operation, const uint8_t *bins)
{
    double bytes = 0;
    for (size_t bin = 0; bin < record->bins; bin++)
        bytes += (double)region_i64(&r->region, bins + 8 * bin);
    /* A rank that read only a small input is idle. */
    struct level_totals *totals = &r->log->totals[record->level];
    totals->active_ranks[operation] += bytes > totals->bytes[operation] / r->log->procs / 100;
}

void log_read_heatmap(struct log_reader *r, enum module module)
{
    struct region *region = &r->region;
    bool has_all_ranks = !r->is_joined && !r->stored[module].partial;
    for (const uint8_t *at; region_has_more(region) && (at = region_take(region, HEATMAP_BYTES));) {
        uint64_t id = region_u64(region, at);
        int64_t bins = region_i64(region, at + HEATMAP_NBINS);
        if (id == 0 || bins < 0 || bins > MAX_STORED_BINS) {
            region_reject(region, "a record has no id, or an impossible number of bins");
            return;
        }
        struct heat_record record = {.bins = (size_t)bins,
                                     .bin_seconds = region_f64(region, at + HEATMAP_BIN_WIDTH),
                                     .rank = log_rank_of(r, at)};
        while (record.level < LEVEL_COUNT && r->heatmap_ids[record.level] != id)
            record.level++;
        for (size_t operation = 0; operation < 2; operation++) {
            at = region_take(region, 8 * record.bins);
            if (at && record.level < LEVEL_COUNT && has_all_ranks)
                count_if_active(r, &record, operation, at);
            if (at && record.level < LEVEL_COUNT && r->options.keeps_heat)
                keep_bins(r, &record, operation, at);
        }
    }
}

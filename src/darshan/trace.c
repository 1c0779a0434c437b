/* DXT: the host of each rank, and how its requests follow one another. */
#include <math.h>

#include "darshan/reading.h"
#include "data/trace.h"

/* `like` says whose it is. */
static void keep_request(struct log_reading *r, struct log_request like, const uint8_t *at)
{
    struct darshan_log *log = r->log;
    like.bytes = region_u64(&r->region, at + 8);
    like.start = region_f64(&r->region, at + 16);
    like.end = region_f64(&r->region, at + 24);
    if (log->request_count == MAX_TRACE_REQUESTS)
        region_fail(
            &r->region, SCAST_ELIMIT,
            phrase_of("it has more than the limit of %d requests", MAX_TRACE_REQUESTS).text);
    else if (make_room(r, &log->requests, &log->request_capacity, log->request_count + 1,
                       sizeof like))
        log->requests[log->request_count++] = like;
}

/* `flow` may be NULL, and so may `kept` if the requests are not to be kept. Requests far below the
 * usual size, such as HDF5's metadata, are no part of the pattern. Nor is going back to the first
 * offset, which begins another pass. */
static void follow(struct flow *flow, struct log_reading *r, int64_t count, size_t entry_size,
                   const struct log_request *kept)
{
    struct region *region = &r->region;
    double least = flow ? flow->sizes[0].bytes / 2 : 0;
    double first = NAN;
    double end = NAN;
    double adjoining = 0;
    double forward = 0;
    double backward = 0;
    const uint8_t *at;
    for (int64_t i = 0; i < count && (at = region_take(region, entry_size)); i++) {
        if (kept)
            keep_request(r, *kept, at);
        double offset = (double)region_i64(region, at);
        double length = (double)region_i64(region, at + 8);
        if (offset < 0 || length <= least)
            continue;
        if (isnan(first))
            first = offset;
        else if (offset >= end)
            ++*(offset - end > least ? &forward : &adjoining);
        else
            backward += offset != first;
        end = offset + length;
    }
    if (!flow)
        return;
    flow->steps.adjoining += (float)adjoining;
    flow->steps.forward += (float)forward;
    flow->steps.backward += (float)backward;
}

void read_trace(struct log_reading *r, enum module module)
{
    struct region *region = &r->region;
    bool is_posix = module == MODULE_DXT_POSIX;
    uint32_t version = r->log->modules[module].version;
    size_t entry_size = version >= (is_posix ? 2U : 3U) ? 40 : 32;
    bool has_offsets = is_posix || version >= 2;
    for (const uint8_t *at; region_has_more(region) && (at = region_take(region, 104));) {
        const struct log_file *file = find_file(r, region_u64(region, at));
        int64_t counts[2] = {region_i64(region, at + 88), region_i64(region, at + 96)};
        if (region_u64(region, at) == 0 || counts[0] < 0 || counts[1] < 0) {
            region_reject(region, "a record has no id, or a negative number of requests");
            return;
        }
        remember_host(r, region_i64(region, at + 8), at + 24, 64);
        struct usage *usage =
            file && has_offsets
                ? log_file_usage(r->log, file, is_posix ? MODULE_POSIX : MODULE_MPIIO)
                : NULL;
        struct log_request like = {.file = file ? (uint32_t)(file - r->log->files) : 0,
                                   .rank = (uint32_t)region_u64(region, at + 8),
                                   .is_mpiio = !is_posix};
        for (size_t operation = 0; operation < 2; operation++) {
            like.is_read = operation == OPERATION_READ;
            follow(usage && usage->flows[operation]->bytes > 0 ? usage->flows[operation] : NULL, r,
                   counts[operation], entry_size, file && r->keeps_traces ? &like : NULL);
        }
    }
}

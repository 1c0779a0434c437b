/* A log's file, read one region at a time and unpacked piece by piece, so that memory stays low. */
#pragma once

#include <bzlib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "darshan/keepers.h"

enum { MAX_TAKE_BYTES = 32 << 10 };

/* A region may expand to the larger of these. Real ones stay far below. */
enum { MAX_REGION_BYTES = 256 << 20, MAX_REGION_RATIO = 256 };

enum compression { COMPRESSION_ZLIB, COMPRESSION_BZIP2, COMPRESSION_NONE };

/* A failure sticks: the functions below then yield nothing, and region_close reports it. */
struct region {
    int fd;
    uint8_t *file_bytes; /* NULL if it is read in place, as all but pipes and gzipped logs are */
    uint64_t file_size;
    uid_t owner; /* of a plain file */
    /* Set by the caller, once it has read the header. */
    enum compression compression;
    bool swapped; /* its byte order is not this machine's */

    const char *name;
    uint64_t offset, unread, expanded, limit;
    struct region_buffers *buffers;
    size_t packed_at, packed_end, at, end;
    z_stream zlib;
    bz_stream bzip2;
    struct libdeflate_decompressor *whole;
    bool zlib_is_ready, in_stream, has_long_streams;
    scast_error failure;
};

/* With `keepers` it takes only a plain file, and follows only their links. Call region_free even on
 * failure. */
scast_status region_open_file(struct region *r, const char *path, const struct log_keepers *keepers,
                              scast_error *err);
scast_status region_read_file(const struct region *r, void *out, size_t size, uint64_t offset,
                              scast_error *err);

/* Whether the file begins as text does, and not as a log or an archive. */
bool region_is_text(const struct region *r);

void region_open(struct region *r, const char *name, uint64_t offset, uint64_t length);
scast_status region_close(struct region *r, scast_error *err);
void region_free(struct region *r);

bool region_has_more(struct region *r);

/* The next bytes, valid until the next call; NULL on failure. At most MAX_TAKE_BYTES. */
const uint8_t *region_take(struct region *r, size_t size);

/* As many of the next `*size` bytes as there are, without moving on. */
const uint8_t *region_peek(struct region *r, size_t *size);

/* Reports what makes no sense, unless the rest of the region shows a plainer cause. */
void region_reject(struct region *r, const char *cause);
void region_fail(struct region *r, scast_status status, const char *format, ...) PRINTF_LIKE(3, 4);
void region_fail_memory(struct region *r);

static inline uint64_t region_u64(const struct region *r, const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return r->swapped ? __builtin_bswap64(value) : value;
}

static inline uint32_t region_u32(const struct region *r, const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return r->swapped ? __builtin_bswap32(value) : value;
}

static inline int64_t region_i64(const struct region *r, const uint8_t *at)
{
    return (int64_t)region_u64(r, at);
}

static inline double region_f64(const struct region *r, const uint8_t *at)
{
    uint64_t bits = region_u64(r, at);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

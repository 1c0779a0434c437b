#include "darshan/region.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#include "base/file.h"
#include "base/memory.h"
#include "base/units.h"

struct region_buffers {
    uint8_t packed[32 << 10]; /* each step_ function moves what it can from here to `plain` */
    uint8_t plain[2 * MAX_TAKE_BYTES];
};

enum { MAX_LOG_IN_MEMORY = 256 << 20, GZIP_WINDOW = 15 + 16, GROWTH = 64 << 10 };

static bool is_gzip(const void *start, size_t size)
{
    return size >= 2 && memcmp(start, "\x1F\x8B", 2) == 0;
}

/* It stops early at what is neither a 3.x log nor text, whose first bytes are enough to refuse it.
 */
static scast_status gunzip_into(struct region *r, z_stream *z, scast_error *err)
{
    size_t capacity = 0;
    for (int result = Z_OK; result != Z_STREAM_END;) {
        if (r->file_size > MAX_LOG_IN_MEMORY)
            return FAIL(err, SCAST_ELIMIT, "it expands past the limit of %s; gunzip it first",
                        size_shown(MAX_LOG_IN_MEMORY).text);
        TRY_MEMORY(array_reserve(&r->file_bytes, &capacity, (size_t)r->file_size + GROWTH, 1), err);
        z->next_out = r->file_bytes + r->file_size;
        z->avail_out = GROWTH;
        result = inflate(z, Z_NO_FLUSH);
        r->file_size += GROWTH - z->avail_out;
        if (result != Z_OK && result != Z_STREAM_END)
            return result == Z_MEM_ERROR
                       ? FAIL_MEMORY(err)
                       : FAIL(err, SCAST_EINPUT, "its gzip data is cut or damaged");
        if (r->file_size > 0 && r->file_bytes[0] != '3' && !region_is_text(r))
            break;
    }
    return SCAST_OK;
}

static scast_status keep_in_memory(struct region *r, struct content content, scast_error *err)
{
    r->file_size = 0;
    if (!is_gzip(content.bytes, content.size)) {
        r->file_bytes = (uint8_t *)content.bytes;
        r->file_size = content.size;
        return SCAST_OK;
    }
    z_stream z = {.next_in = (uint8_t *)content.bytes, .avail_in = (uInt)content.size};
    scast_status status =
        inflateInit2(&z, GZIP_WINDOW) == Z_OK ? gunzip_into(r, &z, err) : FAIL_MEMORY(err);
    inflateEnd(&z);
    free(content.bytes);
    return status;
}

/* The path may lead to another file at any moment, so all is learned from the one that is open. */
static scast_status open_plain_file(struct region *r, const char *path,
                                    const struct log_keepers *keepers, scast_error *err)
{
    struct stat facts;
    r->fd = open_log_file(path, keepers);
    if (r->fd < 0 && errno == ELOOP && keepers)
        return FAIL(err, SCAST_EINPUT, "it is a user's link, which is not followed");
    if (r->fd < 0 || fstat(r->fd, &facts) != 0)
        return FAIL_ERRNO(err, errno, "cannot open it");
    r->file_size = (uint64_t)facts.st_size;
    r->owner = facts.st_uid;
    return S_ISREG(facts.st_mode) ? SCAST_OK : FAIL(err, SCAST_EINPUT, "it is no plain file");
}

scast_status region_open_file(struct region *r, const char *path, const struct log_keepers *keepers,
                              scast_error *err)
{
    *r = (struct region){.fd = -1};
    struct stat facts;
    struct content content;
    if (!keepers &&
        (strcmp(path, "-") == 0 || (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)))) {
        TRY(file_read(&content, path, MAX_LOG_IN_MEMORY, NULL, err));
        return keep_in_memory(r, content, err);
    }
    TRY(open_plain_file(r, path, keepers, err));
    char start[2];
    if (region_read_file(r, start, sizeof start, 0, NULL) != SCAST_OK ||
        !is_gzip(start, sizeof start))
        return SCAST_OK;
    struct infile packed = {
        .fd = r->fd, .limit = MAX_LOG_IN_MEMORY, .file_size = (size_t)r->file_size};
    r->fd = -1;
    TRY(infile_close(&packed, &content, infile_read_all(&content, &packed, NULL, err)));
    return keep_in_memory(r, content, err);
}

scast_status region_read_file(const struct region *r, void *out, size_t size, uint64_t offset,
                              scast_error *err)
{
    if (offset > r->file_size || size > r->file_size - offset)
        return FAIL(err, SCAST_EINPUT, "the log is cut short");
    if (r->file_bytes)
        memcpy(out, r->file_bytes + offset, size);
    for (size_t done = 0; !r->file_bytes && done < size;) {
        ssize_t got = pread(r->fd, (char *)out + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return FAIL(err, SCAST_EINPUT, "the log was cut short while it was read");
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(err, errno, "cannot read it");
        done += got > 0 ? (size_t)got : 0;
    }
    return SCAST_OK;
}

bool region_is_text(const struct region *r)
{
    char start[16];
    return region_read_file(r, start, sizeof start, 0, NULL) == SCAST_OK &&
           !memchr(start, '\0', sizeof start) && memcmp(start, "BZh", 3) != 0;
}

static bool has_failed(const struct region *r)
{
    return r->failure.code != SCAST_OK;
}

void region_fail(struct region *r, scast_status status, const char *format, ...)
{
    if (has_failed(r))
        return;
    r->failure = (scast_error){.code = status};
    va_list args;
    va_start(args, format);
    text_vappend(r->failure.text, sizeof r->failure.text, format, args);
    va_end(args);
    if (status == SCAST_EINPUT)
        error_prefix(&r->failure, "the log is damaged: in its %s region ", r->name);
}

void region_fail_memory(struct region *r)
{
    region_fail(r, SCAST_ENOMEM, "out of memory");
}

static void end_stream(struct region *r)
{
    if (r->in_stream && r->compression == COMPRESSION_BZIP2)
        BZ2_bzDecompressEnd(&r->bzip2); /* it fails only for a stream that never began */
    r->in_stream = false;
}

void region_open(struct region *r, const char *name, uint64_t offset, uint64_t length)
{
    end_stream(r);
    r->name = name;
    r->has_long_streams = false;
    r->offset = offset;
    r->unread = length;
    r->limit =
        length > MAX_REGION_BYTES / MAX_REGION_RATIO ? length * MAX_REGION_RATIO : MAX_REGION_BYTES;
    r->expanded = r->packed_at = r->packed_end = r->at = r->end = 0;
    if (!r->buffers)
        r->buffers = malloc(sizeof *r->buffers);
    if (!r->buffers)
        region_fail_memory(r);
}

scast_status region_close(struct region *r, scast_error *err)
{
    if (has_failed(r) && err)
        *err = r->failure;
    return r->failure.code;
}

void region_free(struct region *r)
{
    end_stream(r);
    if (r->zlib_is_ready)
        inflateEnd(&r->zlib);
#ifdef HAVE_LIBDEFLATE
    libdeflate_free_decompressor(r->whole);
#endif
    free(r->buffers);
    if (r->fd >= 0)
        close(r->fd); /* nothing was written, so nothing can be lost */
    free(r->file_bytes);
}

/* libdeflate is twice as fast as zlib, but takes only a stream that fits the buffers whole, as one
 * rank's mostly does. Anything else is left to zlib, damage too. */
static bool step_whole_stream(struct region *r)
{
#ifdef HAVE_LIBDEFLATE
    size_t used;
    size_t made;
    if (r->in_stream || r->has_long_streams)
        return false;
    r->whole = r->whole ? r->whole : libdeflate_alloc_decompressor();
    r->has_long_streams =
        !r->whole || libdeflate_zlib_decompress_ex(
                         r->whole, r->buffers->packed + r->packed_at, r->packed_end - r->packed_at,
                         r->buffers->plain + r->end, sizeof r->buffers->plain - r->end, &used,
                         &made) != LIBDEFLATE_SUCCESS;
    if (r->has_long_streams)
        return false;
    r->packed_at += used;
    r->end += made;
    return true;
#else
    (void)r;
    return false;
#endif
}

static void step_zlib(struct region *r)
{
    z_stream *z = &r->zlib;
    if (step_whole_stream(r))
        return;
    if (!r->in_stream && (r->zlib_is_ready ? inflateReset(z) : inflateInit(z)) != Z_OK) {
        region_fail_memory(r);
        return;
    }
    r->zlib_is_ready = true;
    z->next_in = r->buffers->packed + r->packed_at;
    z->avail_in = (uInt)(r->packed_end - r->packed_at);
    z->next_out = r->buffers->plain + r->end;
    z->avail_out = (uInt)(sizeof r->buffers->plain - r->end);
    int result = inflate(z, Z_FINISH); /* spares the window if the stream ends within this call */
    r->packed_at = r->packed_end - z->avail_in;
    r->end = sizeof r->buffers->plain - z->avail_out;
    r->in_stream = result != Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        region_fail_memory(r);
    else if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        region_fail(r, SCAST_EINPUT, "the packed data is corrupt (%s)", z->msg ? z->msg : "zlib");
}

static void step_bzip2(struct region *r)
{
    bz_stream *z = &r->bzip2;
    if (!r->in_stream && BZ2_bzDecompressInit(z, 0, 0) != BZ_OK) {
        region_fail_memory(r);
        return;
    }
    r->in_stream = true;
    z->next_in = (char *)r->buffers->packed + r->packed_at;
    z->avail_in = (unsigned)(r->packed_end - r->packed_at);
    z->next_out = (char *)r->buffers->plain + r->end;
    z->avail_out = (unsigned)(sizeof r->buffers->plain - r->end);
    int result = BZ2_bzDecompress(z);
    r->packed_at = r->packed_end - z->avail_in;
    r->end = sizeof r->buffers->plain - z->avail_out;
    if (result == BZ_STREAM_END)
        end_stream(r);
    else if (result == BZ_MEM_ERROR)
        region_fail_memory(r);
    else if (result != BZ_OK)
        region_fail(r, SCAST_EINPUT, "the packed data is corrupt (bzip2)");
}

static void step_plain(struct region *r)
{
    size_t size = size_min(r->packed_end - r->packed_at, sizeof r->buffers->plain - r->end);
    memcpy(r->buffers->plain + r->end, r->buffers->packed + r->packed_at, size);
    r->packed_at += size;
    r->end += size;
}

/* Keeps `packed` at least half full, so that a short stream is in it whole. */
static bool refill(struct region *r)
{
    uint8_t *packed = r->buffers->packed;
    size_t kept = r->packed_end - r->packed_at;
    size_t room = sizeof r->buffers->packed - kept;
    if (r->unread == 0 || kept >= room)
        return true;
    size_t size = (size_t)(r->unread < room ? r->unread : room);
    memmove(packed, packed + r->packed_at, kept);
    r->packed_at = 0;
    r->packed_end = kept + size;
    r->offset += size;
    r->unread -= size;
    return region_read_file(r, packed + kept, size, r->offset - size, &r->failure) == SCAST_OK;
}

/* Unpacks some more. Every rank packs a stream of its own, so one follows another. False at the end
 * of the region. */
static bool step(struct region *r)
{
    if (!refill(r))
        return false;
    bool is_dry = r->packed_at == r->packed_end;
    if (is_dry && !r->in_stream)
        return false;
    size_t before = r->end;
    if (r->compression == COMPRESSION_ZLIB)
        step_zlib(r);
    else if (r->compression == COMPRESSION_BZIP2)
        step_bzip2(r);
    else
        step_plain(r);
    if (is_dry && r->in_stream && r->end == before)
        region_fail(r, SCAST_EINPUT, "the packed data is cut short");
    r->expanded += r->end - before;
    if (r->expanded > r->limit)
        region_fail(r, SCAST_ELIMIT, "its %s region expands past the limit of %s", r->name,
                    size_shown((double)r->limit).text);
    return !has_failed(r);
}

/* Not inlined, so that the many calls that find their bytes ready stay cheap. */
__attribute__((noinline)) static void fill(struct region *r, size_t size)
{
    memmove(r->buffers->plain, r->buffers->plain + r->at, r->end - r->at);
    r->end -= r->at;
    r->at = 0;
    while (r->end < size && step(r))
        ;
}

const uint8_t *region_peek(struct region *r, size_t *size)
{
    if (!has_failed(r) && r->end - r->at < *size)
        fill(r, *size);
    *size = has_failed(r) ? 0 : size_min(*size, r->end - r->at);
    return has_failed(r) ? NULL : r->buffers->plain + r->at;
}

bool region_has_more(struct region *r)
{
    size_t size = 1;
    return region_peek(r, &size) && size > 0;
}

const uint8_t *region_take(struct region *r, size_t size)
{
    size_t there = size;
    const uint8_t *bytes = region_peek(r, &there);
    if (there < size) {
        region_fail(r, SCAST_EINPUT, "the last record is cut short");
        return NULL;
    }
    r->at += size;
    return bytes;
}

void region_reject(struct region *r, const char *cause)
{
    do
        r->at = r->end;
    while (region_has_more(r));
    region_fail(r, SCAST_EINPUT, "%s", cause);
}

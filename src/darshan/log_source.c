#include "darshan/log_source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/units.h"

enum { MAX_LOG_IN_MEMORY = 256 << 20, GZIP_WINDOW = 15 + 16, GROWTH = 64 << 10 };

static bool is_gzip(const void *start, size_t size)
{
    return size >= 2 && memcmp(start, "\x1F\x8B", 2) == 0;
}

/* It stops early at what is no 3.x log, whose first bytes are enough to refuse it. */
static scast_status gunzip_into(struct log_source *out, z_stream *z, scast_error *err)
{
    size_t capacity = 0;
    for (int result = Z_OK; result != Z_STREAM_END;) {
        if (out->size > MAX_LOG_IN_MEMORY)
            return FAIL(err, SCAST_ELIMIT, "it expands past the limit of %s; gunzip it first",
                        size_shown(MAX_LOG_IN_MEMORY).text);
        TRY_MEMORY(array_reserve(&out->bytes, &capacity, (size_t)out->size + GROWTH, 1), err);
        z->next_out = out->bytes + out->size;
        z->avail_out = GROWTH;
        result = inflate(z, Z_NO_FLUSH);
        out->size += GROWTH - z->avail_out;
        if (result != Z_OK && result != Z_STREAM_END)
            return result == Z_MEM_ERROR
                       ? FAIL_MEMORY(err)
                       : FAIL(err, SCAST_EINPUT, "its gzip data is cut or damaged");
        if (out->size > 0 && out->bytes[0] != '3')
            break;
    }
    return SCAST_OK;
}

static scast_status read_into_memory(struct log_source *out, const char *path, scast_error *err)
{
    struct content content;
    TRY(file_read(&content, path, MAX_LOG_IN_MEMORY, NULL, err));
    out->size = 0;
    if (!is_gzip(content.bytes, content.size)) {
        out->bytes = (uint8_t *)content.bytes;
        out->size = content.size;
        return SCAST_OK;
    }
    z_stream z = {.next_in = (uint8_t *)content.bytes, .avail_in = (uInt)content.size};
    scast_status status =
        inflateInit2(&z, GZIP_WINDOW) == Z_OK ? gunzip_into(out, &z, err) : FAIL_MEMORY(err);
    inflateEnd(&z);
    free(content.bytes);
    return status;
}

scast_status log_source_open(struct log_source *out, const char *path, scast_error *err)
{
    *out = (struct log_source){.fd = -1};
    struct stat facts;
    if (strcmp(path, "-") == 0 || (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)))
        return read_into_memory(out, path, err);
    out->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (out->fd < 0 || fstat(out->fd, &facts) != 0)
        return FAIL_ERRNO(err, errno, "cannot open it");
    out->size = (uint64_t)facts.st_size;
    char start[2];
    bool is_packed = log_source_read_at(out, start, sizeof start, 0, NULL) == SCAST_OK &&
                     is_gzip(start, sizeof start);
    return is_packed ? read_into_memory(out, path, err) : SCAST_OK;
}

void log_source_close(struct log_source *source)
{
    if (source->fd >= 0)
        close(source->fd); /* nothing was written, so nothing can be lost */
    free(source->bytes);
}

scast_status log_source_read_at(const struct log_source *source, void *out, size_t size,
                                uint64_t offset, scast_error *err)
{
    if (offset > source->size || size > source->size - offset)
        return FAIL(err, SCAST_EINPUT, "the log is cut short");
    if (source->bytes)
        memcpy(out, source->bytes + offset, size);
    for (size_t done = 0; !source->bytes && done < size;) {
        ssize_t got = pread(source->fd, (char *)out + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return FAIL(err, SCAST_EINPUT, "the log was cut short while it was read");
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(err, errno, "cannot read it");
        done += got > 0 ? (size_t)got : 0;
    }
    return SCAST_OK;
}

#include "store/container.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#include "base/file.h"
#include "base/text.h"

/* The high bit and the line end show when a transfer treated the file as text. */
static const unsigned char MARK[8] = {0x89, 'S', 'C', 'A', 'S', 'T', '\r', '\n'};

enum { TAG_AT = 8, VERSION_AT = 12, LENGTH_AT = 16, HEADER_SIZE = 24, CHECKSUM_SIZE = 4 };

static const char *const KINDS[TAGS] = {
    [TAG_ADVICE] = "a model of counts, from 'stripecast train'",
    [TAG_FORECAST] = "a model for forecasts, from 'stripecast forecast train'",
    [TAG_CHECKPOINT] = "the checkpoint of a training that has not ended",
    [TAG_TRACK_RECORD] = "the levels and scores of 'stripecast monitor'",
};

static const char REMEDY[] = "copy it again, or train it again";

static uint64_t get_le(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

/* Every `advise` checks a whole model, and libdeflate does that several times as fast. */
static uint64_t checksum(const unsigned char *bytes, size_t size)
{
#ifdef HAVE_LIBDEFLATE
    return libdeflate_crc32(0, bytes, size);
#else
    return crc32(0, bytes, (uInt)size);
#endif
}

static void put_le(unsigned char *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(value >> (8 * i));
}

bool container_is_at(const char *path, enum container_tag tag)
{
    struct stat facts;
    unsigned char start[VERSION_AT];
    int fd =
        stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is_read = read(fd, start, sizeof start) == sizeof start;
    close(fd);
    return is_read && memcmp(start, MARK, sizeof MARK) == 0 && get_le(start + TAG_AT, 4) == tag;
}

scast_status container_pack(unsigned char **bytes, size_t *size, const struct container_kind *kind,
                            void *object, scast_error *err)
{
    struct codec codec = {.version = kind->version};
    uint32_t blank = 0;
    for (size_t at = 0; at < HEADER_SIZE; at += sizeof blank)
        codec_u32(&codec, &blank);
    kind->describe(&codec, object);
    codec_u32(&codec, &blank);
    *bytes = NULL;
    *size = codec.output_size;
    if (!codec_ok(&codec) || *size > MAX_MODEL_BYTES) {
        free(codec.output);
        if (codec.status == SCAST_ENOMEM)
            return FAIL_MEMORY(err);
        if (*size > MAX_MODEL_BYTES)
            return FAIL(err, SCAST_ELIMIT,
                        "the model is past the limit of 1 GiB; use fewer --trees");
        return FAIL(err, SCAST_EINPUT, "the model has values that could not be read back");
    }
    *bytes = codec.output;
    memcpy(*bytes, MARK, sizeof MARK);
    put_le(*bytes + TAG_AT, 4, kind->tag);
    put_le(*bytes + VERSION_AT, 4, kind->version);
    put_le(*bytes + LENGTH_AT, 8, *size);
    size_t covered = *size - CHECKSUM_SIZE;
    put_le(*bytes + covered, CHECKSUM_SIZE, checksum(*bytes, covered));
    return SCAST_OK;
}

static scast_status check_mark(const char *start, size_t size, scast_error *err)
{
    if (size == 0)
        return FAIL(err, SCAST_EINPUT, "the file is empty, so it is no model; %s", REMEDY);
    if (memcmp(start, MARK, size_min(size, sizeof MARK)) != 0)
        return FAIL(
            err, SCAST_EINPUT,
            "not a stripecast model, or damaged at its start; 'stripecast train' makes one");
    return SCAST_OK;
}

static scast_status check_envelope(const struct container_kind *kind, const unsigned char *bytes,
                                   size_t size, scast_error *err)
{
    TRY(check_mark((const char *)bytes, size, err));
    if (size < HEADER_SIZE + CHECKSUM_SIZE)
        return FAIL(err, SCAST_EINPUT, "the model is cut short at %zu bytes; %s", size, REMEDY);
    unsigned version = (unsigned)get_le(bytes + VERSION_AT, 4);
    if (version > kind->version)
        return FAIL(
            err, SCAST_EVERSION,
            "the model has format version %u, and this release reads up to %u: it is from a "
            "newer stripecast (or damaged); upgrade, or train it again",
            version, (unsigned)kind->version);
    unsigned long long length = get_le(bytes + LENGTH_AT, 8);
    if (size < length)
        return FAIL(err, SCAST_EINPUT, "the model is cut short (or damaged): %zu of %llu bytes; %s",
                    size, length, REMEDY);
    size_t covered = size - CHECKSUM_SIZE;
    if (size > length || version == 0 ||
        get_le(bytes + covered, CHECKSUM_SIZE) != checksum(bytes, covered))
        return FAIL(err, SCAST_EINPUT, "the model is damaged: its checksum does not match; %s",
                    REMEDY);
    uint64_t tag = get_le(bytes + TAG_AT, 4);
    if (tag == 0 || tag >= TAGS)
        return FAIL(err, SCAST_EVERSION, "a different kind of model, perhaps from a newer release");
    if (tag != kind->tag)
        return FAIL(err, SCAST_EINPUT, "this is %s, and what is needed is %s", KINDS[tag],
                    KINDS[kind->tag]);
    return SCAST_OK;
}

scast_status container_unpack(void *object, struct arena *arena, const struct container_kind *kind,
                              unsigned char *bytes, size_t size, scast_error *err)
{
    TRY_MEMORY(arena_own(arena, bytes), err);
    TRY(check_envelope(kind, bytes, size, err));
    struct codec codec = {.version = (uint32_t)get_le(bytes + VERSION_AT, 4),
                          .arena = arena,
                          .input = bytes + HEADER_SIZE,
                          .input_left = size - HEADER_SIZE - CHECKSUM_SIZE};
    kind->describe(&codec, object);
    if (codec.status == SCAST_ENOMEM)
        return FAIL_MEMORY(err);
    if (!codec_require(&codec, codec.input_left == 0))
        return FAIL(err, SCAST_EINPUT, "the model is damaged: its parts do not fit together; %s",
                    REMEDY);
    for (uint32_t from = codec.version; from < kind->version; from++)
        TRY(kind->migrate(object, from, arena, err));
    return SCAST_OK;
}

scast_status container_save(const char *path, const struct container_kind *kind, void *object,
                            scast_error *err)
{
    unsigned char *bytes;
    size_t size;
    TRY(container_pack(&bytes, &size, kind, object, err));
    scast_status status = file_replace(path, bytes, size, err);
    free(bytes);
    return status;
}

scast_status container_load(void *object, struct arena *arena, const struct container_kind *kind,
                            const char *path, scast_error *err)
{
    struct content file;
    scast_status status = file_read(&file, path, MAX_MODEL_BYTES, check_mark, err);
    if (status == SCAST_OK)
        status = container_unpack(object, arena, kind, (unsigned char *)file.bytes, file.size, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    return status;
}

/* The envelope of every stored model: a mark, a kind, a version, a length and a checksum.
 * docs/formats.md has the bytes. */
#ifndef STORE_CONTAINER_H
#define STORE_CONTAINER_H

#include "base/codec.h"

#define MAX_MODEL_BYTES ((size_t)1 << 30)

enum container_tag { TAG_ADVICE = 1, TAG_FORECAST, TAG_CHECKPOINT, TAGS };

struct container_kind {
    enum container_tag tag;
    uint32_t version; /* the one written, and the newest that can be read */
    void (*describe)(struct codec *codec, void *object);
};

bool container_has_mark(const char *start, size_t size);

/* Whether a regular file begins as one of that kind does. */
bool container_is_at(const char *path, enum container_tag tag);

/* The caller frees `*bytes`. */
scast_status container_pack(unsigned char **bytes, size_t *size, const struct container_kind *kind,
                            void *object, scast_error *err);

/* `object` starts zeroed. `bytes` are malloc'ed; `arena` takes them over, even on failure. */
scast_status container_unpack(void *object, struct arena *arena, const struct container_kind *kind,
                              unsigned char *bytes, size_t size, scast_error *err);

scast_status container_save(const char *path, const struct container_kind *kind, void *object,
                            scast_error *err);
scast_status container_load(void *object, struct arena *arena, const struct container_kind *kind,
                            const char *path, scast_error *err);

#endif

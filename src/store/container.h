/* The envelope of every stored model: a mark, a kind, a version, a length and a checksum.
 * README.md in this folder has the bytes.
 *
 * To change a stored structure, so that files of earlier releases still open:
 *  1. Raise the `version` of each kind that stores it.
 *  2. In the structure's codec function, store a new field only `if (codec->version >= N)`, and
 *     keep reading a dropped one `if (codec->version < N)`. Do nothing else there. Kinds count
 *     their versions separately, so a function that several kinds share needs an argument instead.
 *  3. Add a step to the kind's `migrate`, which fills the new fields from what version N - 1 had.
 *  4. Keep the old files in tests/fixtures, and add one of the new version.
 * tests/store/test_container.c has an example.
 */
#pragma once

#include "base/codec.h"

#define MAX_MODEL_BYTES ((size_t)1 << 30)

enum container_tag { TAG_ADVICE = 1, TAG_FORECAST, TAG_CHECKPOINT, TAG_TRACK_RECORD, TAGS };

struct container_kind {
    enum container_tag tag;
    uint32_t version; /* the one written, and the newest that can be read */
    void (*describe)(struct codec *codec, void *object);
    /* Brings an object from version `from` to the next. Loading calls it once for each version that
     * the file is behind, oldest first. May be NULL while `version` is 1. */
    scast_status (*migrate)(void *object, uint32_t from, struct arena *arena, scast_error *err);
};

/* Whether a regular file has the mark and this tag. Nothing more is checked. */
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

/* Stored values in a fixed byte order (little-endian).
 *
 * One function describes a structure for both directions, so that the writer and the reader cannot
 * drift apart. A failure sticks and makes later reads yield zeros and empty arrays, so a
 * description needs to check `codec_ok` only before it follows an index or a pointer.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

struct codec {
    scast_status status;
    uint32_t version; /* of the bytes being read or written; see store/container.h */
    /* Reading: the bytes left, and where arrays go. `arena` is NULL when writing. */
    struct arena *arena;
    unsigned char *input; /* in a malloc'ed copy of the output, so that arrays are aligned */
    size_t input_left;
    /* Writing: a malloc'ed buffer that the caller frees. */
    unsigned char *output;
    size_t output_size, output_capacity;
    /* If set, it is given the output's first bytes now and then, which are then dropped. */
    void (*drain)(struct codec *codec, size_t size);
};

static inline bool codec_ok(const struct codec *codec)
{
    return codec->status == SCAST_OK;
}

static inline bool codec_reading(const struct codec *codec)
{
    return codec->arena != NULL;
}

/* Marks the data as damaged unless `is_valid`. Returns codec_ok. */
bool codec_require(struct codec *codec, bool is_valid);

void codec_u32(struct codec *codec, uint32_t *value);
void codec_u64(struct codec *codec, uint64_t *value);
void codec_bool(struct codec *codec, bool *value);
void codec_size(struct codec *codec, size_t *value, size_t max);

/* Returns the value that was read, or when writing `value` itself. */
unsigned codec_enum(struct codec *codec, unsigned value, unsigned max);

/* A finite number of ordinary magnitude, as are those of the arrays below. */
void codec_double(struct codec *codec, double *value);

/* As codec_double, but NaN is allowed too. */
void codec_double_or_nan(struct codec *codec, double *value);

/* A string of printable UTF-8 in a buffer of `size` bytes. */
void codec_text(struct codec *codec, char *text, size_t size);

/* Arrays whose length was stored before. They are aligned, and reading leaves them in the input:
 * copying them would double the time that a model takes to load. */
void codec_words(struct codec *codec, void *words_pointer, size_t count);
void codec_floats(struct codec *codec, float **values, size_t count);
void codec_doubles(struct codec *codec, double **values, size_t count);

/* Values in a structure of fixed size, which reading copies. */
void codec_floats_in_place(struct codec *codec, float *values, size_t count);

/* When reading, allocates an array of structures for the caller to describe. Returns codec_ok. */
bool codec_items(struct codec *codec, void *items_pointer, size_t count, size_t size);

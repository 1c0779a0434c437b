#include "base/codec.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* Far beyond any real value, and small enough that sums and products stay finite. */
static const double MAX_MAGNITUDE = 1e30;

enum { DRAINED_BYTES = 1 << 20 }; /* a multiple of every alignment */

bool codec_require(struct codec *codec, bool is_valid)
{
    if (!is_valid && codec_ok(codec))
        codec->status = SCAST_EINPUT;
    return codec_ok(codec);
}

static void fix_byte_order(unsigned char *items, size_t count, size_t size)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        return;
    for (; count > 0; count--, items += size)
        for (size_t i = 0; i < size / 2; i++) {
            unsigned char byte = items[i];
            items[i] = items[size - 1 - i];
            items[size - 1 - i] = byte;
        }
}

static void transfer(struct codec *codec, void *items, size_t count, size_t size)
{
    size_t bytes = count * size;
    if (bytes == 0)
        return;
    if (!codec_reading(codec)) {
        if (!array_reserve(&codec->output, &codec->output_capacity, codec->output_size + bytes, 1))
            codec->status = SCAST_ENOMEM;
        if (!codec_ok(codec))
            return;
        memcpy(codec->output + codec->output_size, items, bytes);
        fix_byte_order(codec->output + codec->output_size, count, size);
        codec->output_size += bytes;
        if (codec->drain && codec->output_size >= DRAINED_BYTES) {
            codec->drain(codec, DRAINED_BYTES);
            codec->output_size -= DRAINED_BYTES;
            memmove(codec->output, codec->output + DRAINED_BYTES, codec->output_size);
        }
    } else if (codec_require(codec, bytes <= codec->input_left)) {
        memcpy(items, codec->input, bytes);
        fix_byte_order(items, count, size);
        codec->input += bytes;
        codec->input_left -= bytes;
    } else {
        memset(items, 0, bytes);
    }
}

void codec_u32(struct codec *codec, uint32_t *value)
{
    transfer(codec, value, 1, sizeof *value);
}

void codec_u64(struct codec *codec, uint64_t *value)
{
    transfer(codec, value, 1, sizeof *value);
}

void codec_size(struct codec *codec, size_t *value, size_t max)
{
    uint32_t stored = (uint32_t)*value;
    codec_u32(codec, &stored);
    codec_require(codec, stored <= max);
    if (codec_reading(codec))
        *value = codec_ok(codec) ? stored : 0;
}

unsigned codec_enum(struct codec *codec, unsigned value, unsigned max)
{
    size_t stored = value;
    codec_size(codec, &stored, max);
    return (unsigned)stored;
}

void codec_bool(struct codec *codec, bool *value)
{
    *value = codec_enum(codec, *value, 1) != 0;
}

void codec_double_or_nan(struct codec *codec, double *value)
{
    if (isnan(*value))
        *value = NAN; /* machines differ in the bits of a computed NaN */
    transfer(codec, value, 1, sizeof *value);
    if (isnan(*value))
        *value = NAN;
    else
        codec_require(codec, fabs(*value) <= MAX_MAGNITUDE);
}

void codec_double(struct codec *codec, double *value)
{
    codec_double_or_nan(codec, value);
    codec_require(codec, !isnan(*value));
}

void codec_text(struct codec *codec, char *text, size_t size)
{
    size_t length = strlen(text);
    codec_size(codec, &length, size - 1);
    transfer(codec, text, length, 1);
    text[length] = '\0';
    codec_require(codec, text_is_printable(text));
}

bool codec_items(struct codec *codec, void *items_pointer, size_t count, size_t size)
{
    /* Every item takes four stored bytes at least, which ties memory to the size of the file. */
    if (codec_reading(codec) && codec_require(codec, count <= codec->input_left / 4)) {
        void *items = arena_array(codec->arena, count, size);
        memcpy(items_pointer, &items, sizeof items);
        if (!items)
            codec->status = SCAST_ENOMEM;
    }
    return codec_ok(codec);
}

static bool transfer_array(struct codec *codec, void *items_pointer, size_t count, size_t size)
{
    uint64_t padding = 0;
    size_t position = codec_reading(codec) ? (uintptr_t)codec->input : codec->output_size;
    transfer(codec, &padding, (size - position % size) % size, 1);
    void *items;
    if (!codec_reading(codec)) {
        memcpy(&items, items_pointer, sizeof items);
        transfer(codec, items, count, size);
    } else if (codec_require(codec, count <= codec->input_left / size)) {
        items = codec->input;
        memcpy(items_pointer, &items, sizeof items);
        fix_byte_order(items, count, size);
        codec->input += count * size;
        codec->input_left -= count * size;
    }
    return codec_ok(codec);
}

void codec_words(struct codec *codec, void *words_pointer, size_t count)
{
    transfer_array(codec, words_pointer, count, sizeof(uint32_t));
}

void codec_floats(struct codec *codec, float **values, size_t count)
{
    if (!transfer_array(codec, values, count, sizeof **values))
        return;
    bool is_valid = true;
    for (size_t i = 0; i < count; i++)
        is_valid &= fabsf((*values)[i]) <= (float)MAX_MAGNITUDE;
    codec_require(codec, is_valid);
}

void codec_floats_in_place(struct codec *codec, float *values, size_t count)
{
    transfer(codec, values, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        codec_require(codec, fabsf(values[i]) <= (float)MAX_MAGNITUDE);
}

void codec_doubles(struct codec *codec, double **values, size_t count)
{
    if (!transfer_array(codec, values, count, sizeof **values))
        return;
    bool is_valid = true;
    for (size_t i = 0; i < count; i++)
        is_valid &= fabs((*values)[i]) <= MAX_MAGNITUDE;
    codec_require(codec, is_valid);
}

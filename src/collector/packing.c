#include "collector/packing.h"

#include <stdlib.h>

enum { STEP = 1 << 20 };
#define MAX_UNPACKED_BYTES ((size_t)UINT32_MAX)

static void compress_output(struct packer *p, size_t size, int flush)
{
    z_stream *z = &p->stream;
    z->next_in = p->codec.output;
    z->avail_in = (uInt)size;
    for (z->avail_out = 0; z->avail_out == 0 && codec_ok(&p->codec);) {
        if (!array_reserve(&p->bytes, &p->capacity, z->total_out + STEP, 1)) {
            p->codec.status = SCAST_ENOMEM;
            return;
        }
        z->next_out = p->bytes + z->total_out;
        z->avail_out = STEP;
        codec_require(&p->codec, deflate(z, flush) != Z_STREAM_ERROR);
    }
}

static void drain(struct codec *codec, size_t size)
{
    compress_output((struct packer *)codec, size, Z_NO_FLUSH);
}

void packer_begin(struct packer *packer)
{
    *packer = (struct packer){.codec.drain = drain};
    if (deflateInit(&packer->stream, Z_BEST_SPEED) != Z_OK)
        packer->codec.status = SCAST_ENOMEM;
}

struct sql_value packer_end(struct packer *packer, struct database *db)
{
    compress_output(packer, packer->codec.output_size, Z_FINISH);
    database_encoded(db, &packer->codec);
    return SQL_BYTES(packer->bytes, packer->stream.total_out);
}

void packer_free(struct packer *packer)
{
    (void)deflateEnd(&packer->stream); /* it only tells that the stream was not finished */
    free(packer->codec.output);
    free(packer->bytes);
}

void codec_unpack(struct codec *codec)
{
    z_stream z = {.next_in = codec->input, .avail_in = (uInt)codec->input_left};
    unsigned char *bytes = NULL;
    size_t capacity = 0;
    int result = inflateInit(&z);
    while (result == Z_OK && z.total_out < MAX_UNPACKED_BYTES - STEP) {
        result = Z_MEM_ERROR;
        if (array_reserve(&bytes, &capacity, z.total_out + STEP, 1)) {
            z.next_out = bytes + z.total_out;
            z.avail_out = STEP;
            result = inflate(&z, Z_NO_FLUSH);
        }
    }
    (void)inflateEnd(&z);
    if ((bytes && !arena_own(codec->arena, bytes)) || result == Z_MEM_ERROR)
        codec->status = SCAST_ENOMEM;
    bool is_whole = codec_require(codec, result == Z_STREAM_END);
    codec->input = is_whole ? bytes : NULL;
    codec->input_left = is_whole ? z.total_out : 0;
}

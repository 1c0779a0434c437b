/* The file in which the collector publishes its outlook. */
#include <stdlib.h>

#include "base/codec.h"
#include "base/file.h"
#include "data/finished_run.h"
#include "forecast/outlook.h"
#include "monitor/job_name.h"

enum { OUTLOOK_MAGIC = 0x4B4C544F, OUTLOOK_VERSION = 1 };

static void amounts_codec(struct codec *codec, float **values, size_t count)
{
    codec_floats(codec, values, count);
    for (size_t i = 0; i < count && codec_reading(codec) && codec_ok(codec); i++)
        codec_require(codec, (*values)[i] >= 0);
}

static void series_codec(struct codec *codec, struct outlook_series *s, size_t targets)
{
    char job[JOB_ID_SIZE] = "";
    uint64_t user = (uint64_t)s->user;
    text_append(job, sizeof job, "%s", s->job ? s->job : "");
    codec_text(codec, job, sizeof job);
    codec_u64(codec, &user);
    codec_u32(codec, &s->place);
    codec_size(codec, &s->length, OUTLOOK_PAST);
    if (codec_reading(codec)) {
        s->job = *job ? arena_text(codec->arena, job) : NULL;
        s->user = (int64_t)user;
    }
    if (s->job)
        amounts_codec(codec, &s->weights, targets);
    else
        codec_require(codec, s->place < targets);
    amounts_codec(codec, &s->past, s->length);
    amounts_codec(codec, &s->mib_s, OUTLOOK_AHEAD);
    amounts_codec(codec, &s->deviation, OUTLOOK_AHEAD);
}

static void outlook_codec(struct codec *codec, struct outlook *o)
{
    uint32_t head[] = {OUTLOOK_MAGIC, OUTLOOK_VERSION};
    codec_u32(codec, &head[0]);
    codec_u32(codec, &head[1]);
    codec_require(codec, head[0] == OUTLOOK_MAGIC && head[1] == OUTLOOK_VERSION);
    codec_double(codec, &o->time);
    codec_double(codec, &o->step);
    codec_double(codec, &o->stale_after);
    codec_double(codec, &o->target_mib_s);
    codec_require(codec, o->step >= 1e-4 && o->target_mib_s >= 0);
    codec_size(codec, &o->length, OUTLOOK_PAST);
    codec_size(codec, &o->target_count, MAX_LOAD_TARGETS);
    codec_words(codec, &o->targets, o->target_count);
    codec_size(codec, &o->series_count, MAX_OUTLOOK_JOBS + MAX_LOAD_TARGETS);
    codec_items(codec, &o->series, o->series_count, sizeof *o->series);
    for (size_t i = 0; i < o->series_count && codec_ok(codec); i++)
        series_codec(codec, &o->series[i], o->target_count);
}

scast_status outlook_save(struct outlook *outlook, const char *state, scast_error *err)
{
    struct codec codec = {0};
    struct arena arena = {0};
    const char *path = arena_format(&arena, "%s/outlook", state);
    outlook_codec(&codec, outlook);
    scast_status status = !path || codec.status == SCAST_ENOMEM ? FAIL_MEMORY(err)
                          : !codec_ok(&codec)
                              ? FAIL(err, SCAST_ELIMIT, "the outlook is past its limits")
                              : file_replace(path, codec.output, codec.output_size, err);
    free(codec.output);
    arena_free(&arena);
    return status;
}

scast_status outlook_parse(struct outlook *out, struct arena *arena, char *bytes, size_t size,
                           scast_error *err)
{
    TRY_MEMORY(arena_own(arena, bytes), err);
    struct outlook outlook = {0};
    struct codec codec = {.arena = arena, .input = (unsigned char *)bytes, .input_left = size};
    outlook_codec(&codec, &outlook);
    TRY_MEMORY(!arena->failed, err);
    if (!codec_ok(&codec) || codec.input_left > 0)
        return FAIL(err, SCAST_EINPUT, "it is damaged, or of another release");
    *out = outlook;
    return SCAST_OK;
}

scast_status outlook_read(struct outlook *out, struct arena *arena, const char *state,
                          scast_error *err)
{
    const char *path = arena_format(arena, "%s/outlook", state);
    TRY_MEMORY(path, err);
    struct content content = {0};
    scast_status status = file_read(&content, path, MAX_OUTLOOK_BYTES, NULL, err);
    if (status == SCAST_OK)
        status = outlook_parse(out, arena, content.bytes, content.size, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    return status;
}

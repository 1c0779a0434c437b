#include "monitor/meter_state.h"

#include <stdlib.h>

#include "base/text.h"
#include "monitor/job_name.h"

/* A counter is kept for a while after its entry is gone, in case only the dump had lost it. */
static const double KEPT_AFTER_LIST = 900;
static const double KEPT_WITHOUT_LIST = 86400;

struct meter *meter_new(const struct meter_options *options)
{
    struct meter *meter = malloc(sizeof *meter);
    if (meter)
        *meter = (struct meter){.options = *options,
                                .target_keys = {.key_size = sizeof(struct target_key)},
                                .feed_keys = {.key_size = sizeof(struct feed_key)},
                                .counter_keys = {.key_size = sizeof(struct counter_key)}};
    return meter;
}

void meter_free(struct meter *meter)
{
    if (!meter)
        return;
    text_set_free(&meter->names);
    text_set_free(&meter->job_ids);
    keyset_free(&meter->target_keys);
    keyset_free(&meter->feed_keys);
    keyset_free(&meter->counter_keys);
    free(meter->targets);
    free(meter->feeds);
    free(meter->counters);
    free(meter);
}

static scast_status check_room(const struct keyset *keys, const void *key, size_t limit,
                               const char *what, scast_error *err)
{
    uint32_t number;
    if (keys->count >= limit && !keyset_find(keys, key, &number))
        return FAIL(err, SCAST_ELIMIT, "there are more than the limit of %zu %s", limit, what);
    return SCAST_OK;
}

scast_status meter_target(uint32_t *number, struct meter *meter, struct target_key key,
                          scast_error *err)
{
    size_t count = meter->target_keys.count;
    TRY(check_room(&meter->target_keys, &key, MAX_LOAD_TARGETS, "targets", err));
    TRY_MEMORY(array_reserve(&meter->targets, &meter->target_capacity, count + 1,
                             sizeof *meter->targets) &&
                   keyset_add(&meter->target_keys, &key, number),
               err);
    struct span unread = {.from = NAN, .until = NAN};
    if (*number == count)
        meter->targets[count] = (struct metered_target){.index = NO_TARGET,
                                                        .spans = {unread, unread},
                                                        .first_read = NAN,
                                                        .first_dated = NAN,
                                                        .jobs_listed = NAN,
                                                        .state_heard = NAN};
    return SCAST_OK;
}

scast_status meter_feed(uint32_t *number, struct meter *meter, struct feed_key key,
                        scast_error *err)
{
    size_t count = meter->feed_keys.count;
    TRY(check_room(&meter->feed_keys, &key, MAX_METER_FEEDS, "sources of targets", err));
    TRY_MEMORY(
        array_reserve(&meter->feeds, &meter->feed_capacity, count + 1, sizeof *meter->feeds) &&
            keyset_add(&meter->feed_keys, &key, number),
        err);
    if (*number == count)
        meter->feeds[count] = (struct feed){.began = NAN, .heard = NAN, .listed = NAN};
    return SCAST_OK;
}

scast_status meter_counter(uint32_t *number, struct meter *meter, struct counter_key key,
                           scast_error *err)
{
    size_t count = meter->counter_keys.count;
    TRY(check_room(&meter->counter_keys, &key, MAX_METER_COUNTERS, "entries", err));
    TRY_MEMORY(array_reserve(&meter->counters, &meter->counter_capacity, count + 1,
                             sizeof *meter->counters) &&
                   keyset_add(&meter->counter_keys, &key, number),
               err);
    if (*number == count)
        meter->counters[count] =
            (struct counter){.seen = {-1, -1}, .started = NAN, .user = NO_USER};
    return SCAST_OK;
}

static bool is_long_gone(const struct meter *meter, size_t number)
{
    struct counter_key key = counter_key_at(meter, number);
    const struct counter *counter = &meter->counters[number];
    const struct span *span = span_of(meter, key);
    bool is_in_load = counter->span == span->number && (counter->gained[0] || counter->gained[1]);
    return key.job && !is_in_load &&
           (meter->feeds[counter->feed].listed - last_seen(counter) > KEPT_AFTER_LIST ||
            span->until - last_seen(counter) > KEPT_WITHOUT_LIST);
}

scast_status meter_forget(struct meter *meter, scast_error *err)
{
    size_t count = meter->counter_keys.count;
    size_t gone = 0;
    for (size_t i = 0; i < count; i++)
        gone += is_long_gone(meter, i);
    if (gone <= count / 8)
        return SCAST_OK;
    struct keyset keys = {.key_size = sizeof(struct counter_key)};
    struct text_set job_ids = {0};
    bool has_memory = true;
    for (size_t i = 0; i < count && has_memory; i++) {
        struct counter_key key = counter_key_at(meter, i);
        uint32_t number;
        has_memory = is_long_gone(meter, i) ||
                     (text_set_add(&job_ids, text_set_at(&meter->job_ids, key.job), &key.job) &&
                      keyset_add(&keys, &key, &number));
    }
    for (size_t i = 0, kept = 0; i < count && has_memory; i++)
        if (!is_long_gone(meter, i))
            meter->counters[kept++] = meter->counters[i];
    keyset_free(has_memory ? &meter->counter_keys : &keys);
    text_set_free(has_memory ? &meter->job_ids : &job_ids);
    TRY_MEMORY(has_memory, err);
    meter->counter_keys = keys;
    meter->job_ids = job_ids;
    return SCAST_OK;
}

static void texts_codec(struct codec *codec, struct text_set *set)
{
    size_t count = text_set_size(set);
    codec_size(codec, &count, UINT32_MAX);
    for (uint32_t i = 1; i < count && codec_ok(codec); i++) {
        char text[JOB_ID_SIZE] = "";
        uint32_t number = i;
        if (!codec_reading(codec))
            (void)text_copy(text, sizeof text, text_set_at(set, i));
        codec_text(codec, text, sizeof text);
        if (codec_reading(codec) && !text_set_add(set, text, &number))
            codec->status = SCAST_ENOMEM;
        codec_require(codec, number == i);
    }
}

static void number_codec(struct codec *codec, uint32_t *number, size_t count)
{
    codec_u32(codec, number);
    codec_require(codec, *number < count);
}

static void amounts_codec(struct codec *codec, uint64_t amounts[2][AMOUNTS])
{
    for (size_t operation = 0; operation < 2; operation++)
        for (size_t i = 0; i < AMOUNTS; i++)
            codec_u64(codec, &amounts[operation][i]);
}

/* Whether the record of a key that was just added is the one at `place`. */
static bool is_added(struct codec *codec, scast_status status, const uint32_t *number, size_t place)
{
    if (status == SCAST_ENOMEM)
        codec->status = status;
    return codec_require(codec, status == SCAST_OK && *number == place);
}

static void target_codec(struct codec *codec, struct meter *meter, size_t place)
{
    struct target_key key =
        codec_reading(codec) ? (struct target_key){0} : target_key_at(meter, place);
    uint32_t number;
    number_codec(codec, &key.name, text_set_size(&meter->names));
    codec_u32(codec, &key.origin);
    if (!codec_ok(codec) ||
        !is_added(codec, meter_target(&number, meter, key, NULL), &number, place))
        return;
    struct metered_target *target = &meter->targets[place];
    codec_u32(codec, &target->index);
    for (struct span *span = target->spans; span < target->spans + 2; span++) {
        codec_double_or_nan(codec, &span->from);
        codec_double_or_nan(codec, &span->until);
        codec_double(codec, &span->heard);
        codec_double(codec, &span->seconds);
        codec_u32(codec, &span->number);
        codec_u32(codec, &span->closed_in);
        amounts_codec(codec, span->gained);
        for (size_t i = 0; i < AMOUNTS; i++)
            codec_bool(codec, &span->has[i]);
    }
    double *values[] = {&target->first_read, &target->first_dated, &target->jobs_listed,
                        &target->down,       &target->size,        &target->free,
                        &target->state_heard};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        codec_double_or_nan(codec, values[i]);
}

static void feed_codec(struct codec *codec, struct meter *meter, size_t place)
{
    struct feed_key key = {0};
    if (!codec_reading(codec))
        key = ((const struct feed_key *)meter->feed_keys.keys)[place];
    uint32_t number;
    number_codec(codec, &key.target, meter->target_keys.count);
    number_codec(codec, &key.origin, text_set_size(&meter->names));
    if (!codec_ok(codec) || !is_added(codec, meter_feed(&number, meter, key, NULL), &number, place))
        return;
    struct feed *feed = &meter->feeds[place];
    codec_double_or_nan(codec, &feed->began);
    codec_double_or_nan(codec, &feed->heard);
    codec_double_or_nan(codec, &feed->listed);
    codec_bool(codec, &feed->has_jobs);
    codec_u64(codec, &feed->position);
}

static void counter_codec(struct codec *codec, struct meter *meter, size_t place)
{
    struct counter_key key =
        codec_reading(codec) ? (struct counter_key){0} : counter_key_at(meter, place);
    uint32_t number = (uint32_t)place;
    number_codec(codec, &key.target, meter->target_keys.count);
    number_codec(codec, &key.job, text_set_size(&meter->job_ids));
    codec_u32(codec, &key.twin);
    if (!codec_ok(codec) ||
        (codec_reading(codec) &&
         !is_added(codec, meter_counter(&number, meter, key, NULL), &number, place)))
        return;
    struct counter *counter = &meter->counters[place];
    amounts_codec(codec, counter->values);
    for (size_t operation = 0; operation < 2; operation++) {
        codec_u64(codec, &counter->gained[operation]);
        codec_double(codec, &counter->seen[operation]);
    }
    codec_double_or_nan(codec, &counter->started);
    uint64_t user = (uint64_t)(counter->user - NO_USER);
    codec_u64(codec, &user);
    counter->user =
        codec_require(codec, user <= UINT32_MAX + 1ULL) ? (int64_t)user + NO_USER : NO_USER;
    codec_u32(codec, &counter->span);
    number_codec(codec, &counter->feed, meter->feed_keys.count);
    codec_u32(codec, &counter->server);
    codec_u32(codec, &counter->active);
}

static void records_codec(struct codec *codec, struct meter *meter, size_t count,
                          void (*describe)(struct codec *, struct meter *, size_t))
{
    codec_size(codec, &count, MAX_METER_COUNTERS);
    for (size_t i = 0; i < count && codec_ok(codec); i++)
        describe(codec, meter, i);
}

void meter_codec(struct codec *codec, struct meter *meter)
{
    codec_u32(codec, &meter->polls);
    codec_double(codec, &meter->polled);
    codec_double(codec, &meter->news_at);
    codec_double(codec, &meter->seconds);
    texts_codec(codec, &meter->names);
    texts_codec(codec, &meter->job_ids);
    records_codec(codec, meter, meter->target_keys.count, target_codec);
    records_codec(codec, meter, meter->feed_keys.count, feed_codec);
    records_codec(codec, meter, meter->counter_keys.count, counter_codec);
}

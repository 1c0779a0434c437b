/* Decides how many of a sample's bytes are new. Where that cannot be known it counts the fewer,
 * since a counter of months that is counted again would look like a huge load. */
#include <string.h>

#include "monitor/dump_reader.h"
#include "monitor/meter_state.h"

static const double DUMP_TAKES = 300;    /* at most */
static const double SOURCES_LAG_BY = 60; /* at most, of two that show one counter */
static const double SILENT_AFTER = 300;
static const double FIRST_DATE = 1e9; /* smaller times count from a server's boot */
enum { MAX_TWINS = 16 };

/* A sample, and where it belongs. */
struct reading {
    const struct sample *sample;
    double time, heard; /* by the source's clock, and by the collector's */
    uint32_t target_number, feed_number, server;
    struct metered_target *target;
    struct feed *feed;
    struct span *span;
};

static void add_up(uint64_t *sum, uint64_t more)
{
    if (__builtin_add_overflow(*sum, more, sum))
        *sum = UINT64_MAX;
}

static void open_span(struct span *span)
{
    if (span->closed_in)
        *span = (struct span){.from = span->until,
                              .until = span->until,
                              .heard = span->heard,
                              .number = span->number + 1};
}

/* False for a reading that an earlier poll has covered. */
static bool extend_span(const struct reading *reading)
{
    struct span *span = reading->span;
    if (span->closed_in && reading->time <= span->until)
        return false;
    open_span(span);
    span->from = isnan(span->from) ? reading->time : span->from;
    if (!(reading->time <= span->until)) {
        span->until = reading->time;
        span->heard = reading->heard;
    }
    return true;
}

static void gain_bytes(struct span *span, struct counter *counter, size_t operation, uint64_t bytes)
{
    if (counter->span != span->number)
        counter->gained[0] = counter->gained[1] = 0;
    counter->span = span->number;
    add_up(&counter->gained[operation], bytes);
    add_up(&span->gained[operation][AMOUNT_BYTES], bytes);
}

/* False if the sample does not have it. */
static bool amount_of(uint64_t *out, const struct sample *sample, size_t operation, size_t amount)
{
    double value = amount == AMOUNT_CALLS ? sample->calls[operation]
                                          : round(sample->busy_seconds[operation] * 1e6);
    bool has = amount == AMOUNT_BYTES ? sample->has_bytes[operation] : value >= 0 && value < 0x1p64;
    *out = !has ? 0 : amount == AMOUNT_BYTES ? sample->bytes[operation] : (uint64_t)value;
    return has;
}

static uint32_t active_of(const struct sample *sample)
{
    return sample->active >= FIRST_DATE && sample->active < 0x1p32 ? (uint32_t)sample->active : 0;
}

/* Whether a counter that is seen for the first time has counted only since an earlier reading. */
static bool is_newborn(const struct reading *reading)
{
    double started = reading->sample->started;
    double first_read = reading->target->first_read;
    if (started >= FIRST_DATE && started < reading->target->first_dated - DUMP_TAKES)
        return false; /* the first dump had lost it */
    if (!reading->sample->job_id)
        return false;
    return (started >= FIRST_DATE && started > first_read && first_read < reading->time) ||
           (reading->feed->listed < reading->time || reading->target->jobs_listed < reading->time);
}

/* Whether the target has failed over since the counter was seen. Two sources that were read side by
 * side, or in the very first poll, only have two names for one server. */
static bool has_moved(const struct meter *meter, const struct reading *reading,
                      const struct counter *counter)
{
    return reading->server && counter->server && reading->server != counter->server &&
           last_seen(counter) < reading->feed->began &&
           (meter->polls > 0 || reading->time - last_seen(counter) > SOURCES_LAG_BY);
}

static bool has_fallen(const struct sample *sample, const struct counter *counter, size_t operation)
{
    uint64_t value;
    for (size_t amount = AMOUNT_BYTES; amount <= AMOUNT_CALLS; amount++)
        if (amount_of(&value, sample, operation, amount) &&
            value < counter->values[operation][amount])
            return true;
    return false;
}

/* Whether it has started anew although it may have overtaken its former value. */
static bool has_restarted(const struct meter *meter, const struct reading *reading,
                          const struct counter *counter)
{
    const struct sample *sample = reading->sample;
    if (!isnan(sample->started) && !isnan(counter->started))
        return sample->started != counter->started;
    bool is_untouched = counter->active && counter->active == active_of(sample);
    return sample->job_id && !is_untouched &&
           (meter->feeds[counter->feed].listed > last_seen(counter) ||
            has_moved(meter, reading, counter));
}

static void take_values(struct counter *counter, const struct reading *reading, bool counts)
{
    const struct sample *sample = reading->sample;
    for (size_t operation = 0; operation < 2; operation++) {
        for (size_t amount = 0; amount < AMOUNTS; amount++) {
            uint64_t value;
            uint64_t *former = &counter->values[operation][amount];
            if (!amount_of(&value, sample, operation, amount))
                continue;
            uint64_t gain = counts && value > *former ? value - *former : 0;
            *former = value;
            reading->span->has[amount] = true;
            if (amount == AMOUNT_BYTES)
                gain_bytes(reading->span, counter, operation, gain);
            else
                add_up(&reading->span->gained[operation][amount], gain);
        }
        if (sample->has_bytes[operation])
            counter->seen[operation] = reading->time;
    }
    counter->started = sample->started;
    counter->active = active_of(sample);
    counter->feed = reading->feed_number;
    counter->server = reading->server;
}

static void follow_counter(const struct meter *meter, struct counter *counter,
                           const struct reading *reading)
{
    const struct sample *sample = reading->sample;
    double age = reading->time - last_seen(counter);
    if (age <= 0 || (counter->feed != reading->feed_number && age < SOURCES_LAG_BY &&
                     !has_moved(meter, reading, counter)))
        return;
    if (active_of(sample) && active_of(sample) < counter->active &&
        counter->server == reading->server && !(sample->started > counter->started)) {
        /* An older dump. The entry is still there, so it must not pass for one that has expired. */
        counter->seen[0] = counter->seen[1] = reading->time;
        return;
    }
    bool fell[2] = {has_fallen(sample, counter, 0), has_fallen(sample, counter, 1)};
    /* If only one operation was given last time, the other's fall may be of an earlier restart. */
    bool were_both_seen = counter->seen[0] == counter->seen[1];
    bool is_anew =
        has_restarted(meter, reading, counter) || ((fell[0] || fell[1]) && were_both_seen);
    for (size_t operation = 0; operation < 2; operation++)
        if (is_anew || fell[operation])
            memset(counter->values[operation], 0, sizeof counter->values[operation]);
    take_values(counter, reading, true);
}

static scast_status find_counter(struct counter **out, struct meter *meter,
                                 const struct reading *reading, uint32_t twin, scast_error *err)
{
    struct counter_key key = {.target = reading->target_number, .twin = twin};
    uint32_t number;
    TRY_MEMORY(text_set_add(&meter->job_ids, reading->sample->job_id, &key.job), err);
    TRY(meter_counter(&number, meter, key, err));
    *out = &meter->counters[number];
    return SCAST_OK;
}

/* Before 2.15 Lustre prints "?" for what it cannot, so two entries of a list may look alike. */
static bool is_twin(const struct counter *counter, const struct reading *reading)
{
    const struct sample *sample = reading->sample;
    return last_seen(counter) == reading->time && !(reading->feed->listed >= reading->time) &&
           sample->job_id && strchr(sample->job_id, '?') &&
           (sample->bytes[0] != counter->values[0][AMOUNT_BYTES] ||
            sample->bytes[1] != counter->values[1][AMOUNT_BYTES]);
}

static scast_status take_counter(struct meter *meter, const struct reading *reading,
                                 scast_error *err)
{
    const struct sample *sample = reading->sample;
    if ((!sample->has_bytes[0] && !sample->has_bytes[1]) || !extend_span(reading))
        return SCAST_OK;
    if (reading->span->number == 0 && reading->time == reading->span->from)
        reading->target->first_dated = fmax(reading->target->first_dated, sample->active);
    reading->feed->has_jobs |= sample->job_id != NULL;
    struct counter *counter;
    uint32_t twin = 0;
    do
        TRY(find_counter(&counter, meter, reading, twin++, err));
    while (twin < MAX_TWINS && is_twin(counter, reading));
    if (last_seen(counter) < 0)
        take_values(counter, reading, is_newborn(reading));
    else
        follow_counter(meter, counter, reading);
    return SCAST_OK;
}

static void take_list_end(const struct reading *reading)
{
    if (!extend_span(reading))
        return;
    reading->feed->listed = fmax(reading->feed->listed, reading->time);
    /* A scrape that never has jobs may just not ask for them. */
    if (reading->feed->has_jobs)
        reading->target->jobs_listed = fmax(reading->target->jobs_listed, reading->time);
}

static scast_status take_second(struct meter *meter, const struct reading *reading,
                                scast_error *err)
{
    struct counter *counter;
    TRY(find_counter(&counter, meter, reading, 0, err));
    if (reading->time <= last_seen(counter) || !extend_span(reading))
        return SCAST_OK;
    counter->feed = reading->feed_number;
    reading->span->seconds++;
    for (size_t operation = 0; operation < 2; operation++) {
        gain_bytes(reading->span, counter, operation, reading->sample->bytes[operation]);
        counter->seen[operation] = reading->time;
    }
    return SCAST_OK;
}

static void hear_stream(struct span *span, double heard)
{
    open_span(span);
    span->heard = heard;
}

/* Calls come late and out of order, so only their place in the stream tells which are new. */
static scast_status take_call(struct meter *meter, const struct reading *reading, scast_error *err)
{
    const struct sample *call = reading->sample;
    if (call->position && call->position <= reading->feed->position)
        return SCAST_OK;
    struct counter *counter;
    TRY(find_counter(&counter, meter, reading, call->layer, err));
    hear_stream(reading->span, reading->heard);
    reading->feed->position = call->position;
    counter->feed = reading->feed_number;
    counter->user = call->user;
    counter->seen[0] = counter->seen[1] = reading->heard;
    bool is_backlog = isnan(reading->span->from) || reading->time < reading->target->first_read;
    for (size_t operation = 0; operation < 2 && !is_backlog; operation++)
        gain_bytes(reading->span, counter, operation, call->bytes[operation]);
    return SCAST_OK;
}

static void take_state(const struct reading *reading)
{
    const struct sample *state = reading->sample;
    struct metered_target *target = reading->target;
    target->down = isnan(state->down) ? target->down : state->down;
    target->size = isnan(state->capacity_bytes) ? target->size : state->capacity_bytes;
    target->free = isnan(state->free_bytes) ? target->free : state->free_bytes;
    if (!isnan(state->down) || !isnan(state->free_bytes))
        target->state_heard = reading->heard;
}

/* The length of FS in FS-OST0000, or 0. */
static size_t filesystem_length(const char *target)
{
    uint32_t index;
    const char *dash = target ? strrchr(target, '-') : NULL;
    return dash && is_lustre_target(&index, target) ? (size_t)(dash - target) : 0;
}

static bool is_of_another_filesystem(const struct meter *meter, const char *target)
{
    const char *own = meter->options.filesystem;
    size_t length = own && *own ? filesystem_length(target) : 0;
    return length > 0 && (strlen(own) != length || memcmp(own, target, length) != 0);
}

/* Targets of two file systems would share their indices. */
static scast_status check_one_filesystem(const struct meter *meter, const char *target,
                                         scast_error *err)
{
    size_t length = filesystem_length(target);
    for (size_t i = 0; length > 0 && i < meter->target_keys.count; i++) {
        const char *other = text_set_at(&meter->names, target_key_at(meter, i).name);
        if (filesystem_length(other) == 0 || is_of_another_filesystem(meter, other))
            continue;
        if (filesystem_length(other) == length && memcmp(other, target, length) == 0)
            break;
        return FAIL(err, SCAST_EINPUT,
                    "%s and %s are of two file systems; say which one is meant, or read only its "
                    "targets",
                    other, target);
    }
    return SCAST_OK;
}

static scast_status place_reading(struct reading *reading, struct meter *meter, scast_error *err)
{
    const struct sample *sample = reading->sample;
    struct target_key key;
    struct feed_key feed;
    TRY_MEMORY(text_set_add(&meter->names, sample->target, &key.name) &&
                   text_set_add(&meter->names, sample->origin, &feed.origin) &&
                   text_set_add(&meter->names, sample->server, &reading->server),
               err);
    key.origin = sample->kind == SAMPLE_CALL ? ALL_CALLS : key.name ? 0 : feed.origin;
    if (!keyset_find(&meter->target_keys, &key, &feed.target)) {
        TRY(check_one_filesystem(meter, sample->target, err));
        TRY(meter_target(&feed.target, meter, key, err));
    }
    TRY(meter_feed(&reading->feed_number, meter, feed, err));
    reading->target_number = feed.target;
    reading->target = &meter->targets[feed.target];
    reading->feed = &meter->feeds[reading->feed_number];
    reading->span = &reading->target->spans[sample->job_id || sample->kind == SAMPLE_LIST_END];
    reading->target->index = sample->index;
    if (isnan(reading->target->first_read))
        reading->target->first_read = sample->kind == SAMPLE_CALL ? reading->heard : reading->time;
    if (!(reading->time - reading->feed->heard <= SILENT_AFTER))
        reading->feed->began = reading->time;
    reading->feed->heard = fmax(reading->feed->heard, reading->time);
    return SCAST_OK;
}

scast_status meter_take(struct meter *meter, const struct sample *sample, double time,
                        scast_error *err)
{
    if (is_of_another_filesystem(meter, sample->target))
        return SCAST_OK;
    /* One reading from a far future would make all later ones look old. */
    bool has_time = sample->time > 0 && sample->time < time + 86400;
    struct reading reading = {
        .sample = sample, .time = has_time ? sample->time : time, .heard = time};
    TRY(place_reading(&reading, meter, err));
    switch (sample->kind) {
    case SAMPLE_COUNTER:
        return take_counter(meter, &reading, err);
    case SAMPLE_SECOND:
        return take_second(meter, &reading, err);
    case SAMPLE_CALL:
        return take_call(meter, &reading, err);
    case SAMPLE_STATE:
        take_state(&reading);
        break;
    case SAMPLE_LIST_END:
        take_list_end(&reading);
        break;
    }
    return SCAST_OK;
}

struct metered_dump {
    struct meter *meter;
    double time;
    const struct meter_guard *guard; /* or NULL */
    bool has_unnamed[2];             /* a total, or jobs, without a target */
};

static scast_status check_one_unnamed(struct metered_dump *dump, const struct sample *sample,
                                      scast_error *err)
{
    bool is_of_jobs = sample->job_id || sample->kind == SAMPLE_LIST_END;
    if (sample->target || sample->origin || sample->kind == SAMPLE_SECOND)
        return SCAST_OK;
    if (dump->meter->has_unnamed[is_of_jobs] && !dump->has_unnamed[is_of_jobs])
        return FAIL(err, SCAST_EINPUT,
                    "neither it nor another dump of this poll names its target; take them with "
                    "lctl get_param, or for Ceph put a line 'osd.N:' first");
    dump->meter->has_unnamed[is_of_jobs] = dump->has_unnamed[is_of_jobs] = true;
    return SCAST_OK;
}

static scast_status take_sample(void *context, const struct sample *sample, scast_error *err)
{
    struct metered_dump *dump = context;
    if (dump->guard)
        TRY(dump->guard->enter(dump->guard->context, err));
    scast_status status = check_one_unnamed(dump, sample, err);
    if (status == SCAST_OK)
        status = meter_take(dump->meter, sample, dump->time, err);
    if (dump->guard)
        dump->guard->leave(dump->guard->context);
    return status;
}

/* Without memory it gives 0, and take_call then passes over what it has had. */
static uint64_t position_of(void *context, const char *origin)
{
    struct metered_dump *dump = context;
    struct sample call = sample_of(SAMPLE_CALL);
    call.origin = origin;
    struct reading reading = {.sample = &call, .time = dump->time, .heard = dump->time};
    if (dump->guard && dump->guard->enter(dump->guard->context, NULL) != SCAST_OK)
        return 0;
    uint64_t position = 0;
    if (place_reading(&reading, dump->meter, NULL) == SCAST_OK) {
        hear_stream(&reading.target->spans[1], dump->time);
        position = reading.feed->position;
    }
    if (dump->guard)
        dump->guard->leave(dump->guard->context);
    return position;
}

scast_status meter_read(struct dump_facts *facts, struct meter *meter,
                        const struct dump_source *source, double time, scast_error *err)
{
    return meter_read_guarded(facts, meter, source, time, NULL, err);
}

scast_status meter_read_guarded(struct dump_facts *facts, struct meter *meter,
                                const struct dump_source *source, double time,
                                const struct meter_guard *guard, scast_error *err)
{
    struct metered_dump dump = {.meter = meter, .time = time, .guard = guard};
    struct dump_request request = {
        .take = take_sample, .context = &dump, .needs_names = true, .position_of = position_of};
    return dump_read(facts, source, &request, err);
}

/* The end of a poll: from the bytes that were counted to the load. */
#include <stdlib.h>

#include "base/units.h"
#include "monitor/job_name.h"
#include "monitor/meter_state.h"

static double seconds_of(const struct span *span)
{
    return span->seconds > 0 ? span->seconds : span->until - span->from;
}

static bool is_news(const struct meter *meter, const struct span *span)
{
    return span->closed_in && span->closed_in == meter->polls;
}

/* A source may be slower than the polls, so a target keeps its last load for a while. */
static bool is_current(const struct meter *meter, const struct span *span)
{
    return span->closed_in && seconds_of(span) > 0 &&
           (is_news(meter, span) || meter->polled - span->heard <= meter->options.stale_after);
}

static void close_spans(struct meter *meter, double now)
{
    double news_at = 0;
    double longest = 0;
    meter->polls = meter->polls % UINT32_MAX + 1;
    meter->polled = now;
    meter->has_unnamed[0] = meter->has_unnamed[1] = false;
    for (size_t i = 0; i < meter->target_keys.count; i++)
        for (struct span *span = meter->targets[i].spans; span < meter->targets[i].spans + 2;
             span++) {
            /* A stream that was read and had no calls was idle until now. */
            if (target_key_at(meter, i).origin == ALL_CALLS && !span->closed_in &&
                span->heard > 0) {
                span->from = isnan(span->from) ? now : span->from;
                span->until = span->heard = now;
            }
            if (span->closed_in || !(seconds_of(span) > 0))
                continue;
            span->closed_in = meter->polls;
            news_at = larger(news_at, span->heard);
            longest = larger(longest, seconds_of(span));
        }
    if (news_at > 0) {
        meter->seconds =
            news_at > meter->news_at ? smaller(news_at - meter->news_at, longest) : longest;
        meter->news_at = news_at;
    }
}

/* Whether the counter has bytes in its span, and they are not another layer's over again. */
static bool has_gained(const struct meter *meter, size_t number)
{
    struct counter_key key = counter_key_at(meter, number);
    const struct counter *counter = &meter->counters[number];
    if (counter->span != span_of(meter, key)->number || !(counter->gained[0] || counter->gained[1]))
        return false;
    struct counter_key below = {key.target, key.job, LAYER_POSIX};
    uint32_t found;
    return target_key_at(meter, key.target).origin != ALL_CALLS || key.twin != LAYER_MPIIO ||
           !keyset_find(&meter->counter_keys, &below, &found);
}

bool meter_next_bytes(struct metered_bytes *out, const struct meter *meter, size_t *cursor)
{
    while (*cursor < meter->counter_keys.count) {
        size_t number = (*cursor)++;
        struct counter_key key = counter_key_at(meter, number);
        const uint64_t *gained = meter->counters[number].gained;
        if (!is_news(meter, span_of(meter, key)) || !has_gained(meter, number))
            continue;
        *out = (struct metered_bytes){
            text_set_at(&meter->names, target_key_at(meter, key.target).name),
            text_set_at(&meter->job_ids, key.job),
            {gained[0], gained[1]}};
        return true;
    }
    return false;
}

/* False if the target has no place in the load. */
static bool describe_target(struct target_load *out, const struct meter *meter, size_t number)
{
    const struct metered_target *target = &meter->targets[number];
    struct target_key key = target_key_at(meter, number);
    /* The total also has the requests that carry no job's id. */
    const struct span *span = &target->spans[!is_current(meter, &target->spans[0])];
    bool has_state = target->state_heard >= meter->polled - meter->options.stale_after;
    *out = (struct target_load){.index = target->index,
                                .name = key.name ? text_set_at(&meter->names, key.name) : "unnamed",
                                .calls = {NAN, NAN},
                                .busy_seconds = {NAN, NAN},
                                .peak_mib_s = NAN,
                                .slowness = NAN,
                                .health = has_state && target->down > 0 ? HEALTH_DOWN : HEALTH_GOOD,
                                .size = has_state ? target->size : 0,
                                .free = has_state && target->size > 0 ? target->free : 0};
    if (key.origin == ALL_CALLS || !is_current(meter, span))
        return has_state && target->index != NO_TARGET;
    /* An MDT is no peer of the OSTs, and is shown only while it serves data. */
    bool is_mdt = key.name && target->index == NO_TARGET && span->seconds == 0;
    double share = is_news(meter, span) && !is_mdt ? meter->seconds / seconds_of(span) : NAN;
    for (size_t operation = 0; operation < 2; operation++) {
        const uint64_t *gained = span->gained[operation];
        out->mib_s[operation] = (double)gained[AMOUNT_BYTES] / MIB / seconds_of(span);
        if (span->has[AMOUNT_CALLS])
            out->calls[operation] = (double)gained[AMOUNT_CALLS] * share;
        if (span->has[AMOUNT_MICROSECONDS])
            out->busy_seconds[operation] = (double)gained[AMOUNT_MICROSECONDS] / 1e6 * share;
    }
    return !is_mdt || both_operations(out->mib_s) > 0;
}

/* An id's batch job. */
struct named_job {
    int64_t user;
    uint32_t name; /* 0 until it is worked out */
};

struct job_key {
    int64_t user;
    uint32_t name, target;
};

struct joining {
    struct arena scratch;
    uint32_t *places;        /* of the targets in the load */
    struct named_job *named; /* by the ids' numbers */
    bool *has_targets;       /* by the names' numbers */
    struct text_set names;
    struct keyset keys;
    struct job_load *jobs;
    size_t capacity;
};

static bool join_counter(struct joining *joining, const struct meter *meter, size_t number)
{
    struct counter_key key = counter_key_at(meter, number);
    const struct counter *counter = &meter->counters[number];
    struct named_job *job = &joining->named[key.job];
    if (!job->name) {
        struct job_name name =
            job_name_of(text_set_at(&meter->job_ids, key.job), meter->options.jobid_name);
        job->user = name.user;
        if (!text_set_add(&joining->names, name.job, &job->name))
            return false;
    }
    struct job_key joined = {counter->user != NO_USER ? counter->user : job->user, job->name,
                             joining->places[key.target]};
    /* The calls of a job that the servers show too are the same bytes. */
    if (joined.target == NO_TARGET && joining->has_targets[job->name])
        return true;
    joining->has_targets[job->name] |= joined.target != NO_TARGET;
    size_t count = joining->keys.count;
    uint32_t row;
    if (!array_reserve(&joining->jobs, &joining->capacity, count + 1, sizeof *joining->jobs) ||
        !keyset_add(&joining->keys, &joined, &row))
        return false;
    if (row == count)
        joining->jobs[row] = (struct job_load){.user = joined.user, .target = joined.target};
    for (size_t operation = 0; operation < 2; operation++)
        joining->jobs[row].mib_s[operation] +=
            (double)counter->gained[operation] / MIB / seconds_of(span_of(meter, key));
    return true;
}

static bool join_jobs(struct joining *joining, const struct meter *meter)
{
    for (int takes_calls = 0; takes_calls < 2; takes_calls++)
        for (size_t i = 0; i < meter->counter_keys.count; i++) {
            struct counter_key key = counter_key_at(meter, i);
            if (key.job && (joining->places[key.target] == NO_TARGET) == takes_calls &&
                is_current(meter, span_of(meter, key)) && has_gained(meter, i) &&
                !join_counter(joining, meter, i))
                return false;
        }
    for (size_t i = 0; i < joining->keys.count; i++)
        joining->jobs[i].job_id =
            text_set_at(&joining->names, ((const struct job_key *)joining->keys.keys)[i].name);
    return true;
}

static int busiest_first(const void *left, const void *right)
{
    const struct job_load *a = left;
    const struct job_load *b = right;
    double difference = both_operations(b->mib_s) - both_operations(a->mib_s);
    if (difference != 0)
        return difference > 0 ? 1 : -1;
    if (a->job_id != b->job_id) /* they lie in one array, in the order that they came */
        return a->job_id < b->job_id ? -1 : 1;
    return (a->target > b->target) - (a->target < b->target);
}

static bool fill_load(struct load *load, struct arena *arena, struct joining *joining,
                      const struct meter *meter)
{
    size_t ids = text_set_size(&meter->job_ids);
    load->targets = ARENA_NEW(arena, struct target_load, meter->target_keys.count);
    joining->places = ARENA_NEW(&joining->scratch, uint32_t, meter->target_keys.count);
    joining->named = ARENA_NEW(&joining->scratch, struct named_job, ids);
    joining->has_targets = ARENA_NEW(&joining->scratch, bool, ids);
    if (arena->failed || joining->scratch.failed)
        return false;
    for (size_t i = 0; i < meter->target_keys.count; i++) {
        struct target_load *target = &load->targets[load->target_count];
        joining->places[i] = NO_TARGET;
        if (!describe_target(target, meter, i))
            continue;
        target->name = arena_text(arena, target->name);
        joining->places[i] = (uint32_t)load->target_count++;
    }
    return join_jobs(joining, meter);
}

scast_status meter_end_poll(struct load *load, struct arena *arena, struct meter *meter, double now,
                            scast_error *err)
{
    close_spans(meter, now);
    *load = (struct load){.time = meter->news_at,
                          .seconds = meter->seconds,
                          .stale_after = meter->options.stale_after};
    TRY(meter_forget(meter, err));
    struct joining joining = {.keys = {.key_size = sizeof(struct job_key)}};
    bool has_memory = fill_load(load, arena, &joining, meter);
    load->jobs = joining.jobs;
    load->job_count = joining.keys.count;
    has_memory &= !joining.jobs || arena_own(arena, joining.jobs);
    has_memory &= !joining.names.bytes || arena_own(arena, joining.names.bytes);
    joining.names.bytes = NULL;
    text_set_free(&joining.names);
    keyset_free(&joining.keys);
    arena_free(&joining.scratch);
    TRY_MEMORY(has_memory && !arena->failed, err);
    if (load->jobs)
        qsort(load->jobs, load->job_count, sizeof *load->jobs, busiest_first);
    return SCAST_OK;
}

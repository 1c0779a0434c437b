/* What the meter remembers. */
#pragma once

#include "monitor/meter.h"
#include "monitor/text_set.h"

enum { MAX_METER_FEEDS = 1000 * 1000, MAX_METER_COUNTERS = 20 * 1000 * 1000 };

enum { AMOUNT_BYTES, AMOUNT_CALLS, AMOUNT_MICROSECONDS, AMOUNTS };

/* The time over which a target's bytes were counted. Each target has its own, since a server that
 * missed some polls gives the bytes of all of them at once. */
struct span {
    double from, until; /* by the source's clock; NAN before the first reading */
    double heard;       /* the time of the dump that last moved `until` */
    double seconds;     /* that were seen, where the source shows only some; else 0 */
    uint32_t number;
    uint32_t closed_in; /* the poll's number, or 0 while it is open */
    uint64_t gained[2][AMOUNTS];
    bool has[AMOUNTS];
};

/* The key of the target that all calls of programs are counted under. */
#define ALL_CALLS UINT32_MAX

struct target_key {
    uint32_t name, origin; /* the origin only stands in for a name */
};

struct metered_target {
    uint32_t index;
    struct span spans[2]; /* of its total, and of its jobs */
    double first_read;
    double first_dated; /* the latest time in its first reading, by the server's clock; or NAN */
    double jobs_listed; /* by any feed that shows jobs */
    double down, size, free, state_heard;
};

/* One target as one origin shows it. */
struct feed_key {
    uint32_t target, origin;
};

struct feed {
    double began, heard; /* its latest stretch of readings */
    double listed;       /* when it last gave all of the target's jobs */
    bool has_jobs;
    uint64_t position; /* of a stream of calls */
};

struct counter_key {
    uint32_t target, job;
    uint32_t twin; /* tells apart entries whose ids print alike, or a job's layers of calls */
};

struct counter {
    uint64_t values[2][AMOUNTS];
    uint64_t gained[2]; /* in the span of that number */
    double seen[2], started;
    int64_t user;
    uint32_t span, feed, server;
    uint32_t active; /* whole seconds since 1970, or 0 */
};

struct meter {
    struct meter_options options;
    struct text_set names, job_ids;
    struct keyset target_keys, feed_keys, counter_keys;
    struct metered_target *targets; /* these three by their keys' numbers */
    struct feed *feeds;
    struct counter *counters;
    size_t target_capacity, feed_capacity, counter_capacity;
    bool has_unnamed[2];    /* in this poll: a total, or jobs, without a target */
    uint32_t polls;         /* that have ended */
    double polled, news_at; /* when the last one ended, and the last with news; or 0 */
    double seconds;         /* of the last load */
};

static inline struct target_key target_key_at(const struct meter *meter, size_t number)
{
    return ((const struct target_key *)meter->target_keys.keys)[number];
}

static inline struct counter_key counter_key_at(const struct meter *meter, size_t number)
{
    return ((const struct counter_key *)meter->counter_keys.keys)[number];
}

static inline struct span *span_of(const struct meter *meter, struct counter_key key)
{
    return &meter->targets[key.target].spans[key.job != 0];
}

static inline double last_seen(const struct counter *counter)
{
    return larger(counter->seen[0], counter->seen[1]);
}

/* These find a record, or add one that knows nothing yet. */
scast_status meter_target(uint32_t *number, struct meter *meter, struct target_key key,
                          scast_error *err);
scast_status meter_feed(uint32_t *number, struct meter *meter, struct feed_key key,
                        scast_error *err);
scast_status meter_counter(uint32_t *number, struct meter *meter, struct counter_key key,
                           scast_error *err);

/* Drops the counters of jobs that are long gone, once they are many. */
scast_status meter_forget(struct meter *meter, scast_error *err);

/* Drives a meter for the tests, and adds up the bytes that it gives. */
#ifndef TESTS_MONITOR_POLLS_H
#define TESTS_MONITOR_POLLS_H

#include <stdlib.h>
#include <string.h>

#include "monitor/meter.h"
#include "monitor/text_set.h"
#include "output/buffer.h"
#include "support/support.h"

#define T0 1798520000.0

enum { MAX_PAIRS = 4096 };

struct polls {
    struct meter_options options;
    struct meter *meter;
    struct arena arena;
    struct load load;
    struct text_set pairs; /* of a target and a job */
    uint64_t bytes[MAX_PAIRS][2];
};

static inline struct polls *polls_new(struct meter_options options)
{
    struct polls *polls = calloc(1, sizeof *polls);
    REQUIRE(polls);
    polls->options = options;
    polls->meter = meter_new(&options);
    REQUIRE(polls->meter);
    return polls;
}

static inline void polls_free(struct polls *polls)
{
    meter_free(polls->meter);
    arena_free(&polls->arena);
    text_set_free(&polls->pairs);
    free(polls);
}

/* By operation. */
static inline uint64_t *bytes_of(struct polls *polls, const char *target, const char *job_id)
{
    uint32_t number;
    struct phrase pair = phrase_of("%s\n%s", target ? target : "\t", job_id ? job_id : "\t");
    REQUIRE(text_set_add(&polls->pairs, pair.text, &number) && number < MAX_PAIRS);
    return polls->bytes[number];
}

/* The meter is also saved and loaded, as by a collector that runs from cron. */
static inline void end_poll(struct polls *polls, double now)
{
    scast_error error;
    arena_free(&polls->arena);
    REQUIRE_OK(meter_end_poll(&polls->load, &polls->arena, polls->meter, now, &error));
    struct metered_bytes more;
    for (size_t cursor = 0; meter_next_bytes(&more, polls->meter, &cursor);)
        for (size_t operation = 0; operation < 2; operation++)
            bytes_of(polls, more.target, more.job_id)[operation] += more.bytes[operation];
    struct codec out = {0};
    meter_codec(&out, polls->meter);
    meter_free(polls->meter);
    polls->meter = meter_new(&polls->options);
    REQUIRE(polls->meter && codec_ok(&out));
    struct codec in = {.arena = &polls->arena, .input = out.output, .input_left = out.output_size};
    meter_codec(&in, polls->meter);
    REQUIRE(codec_ok(&in) && in.input_left == 0);
    free(out.output);
}

static inline void poll_source(struct polls *polls, struct dump_source source, double now)
{
    scast_error error;
    struct dump_facts facts;
    REQUIRE_OK(meter_read(&facts, polls->meter, &source, now, &error));
    end_poll(polls, now);
}

static inline void poll_text(struct polls *polls, const char *text, double now)
{
    poll_source(polls, (struct dump_source){.bytes = text, .size = strlen(text)}, now);
}

#endif

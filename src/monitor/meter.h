/* From polls of counters to the bytes of each job and target, and to their load. A poll is
 * meter_read for each dump, and then meter_end_poll. README.md has the rules. */
#pragma once

#include "base/codec.h"
#include "monitor/dump.h"
#include "monitor/load.h"

/* The texts are borrowed for the meter's life, and may be NULL. */
struct meter_options {
    const char *filesystem; /* Lustre's name for it; needed where the dumps show several */
    const char *jobid_name; /* see job_name.h */
    double stale_after;     /* seconds for which a target that gives no news keeps its load */
};

struct meter;

/* NULL without memory. */
struct meter *meter_new(const struct meter_options *options);
void meter_free(struct meter *meter);

/* `time` is when the dump was made, since 1970: when its command ran, or its file was last changed.
 * Reading a dump again, or one that has grown, counts nothing twice. After a failure the meter is
 * still right, and the poll can go on. */
scast_status meter_read(struct dump_facts *facts, struct meter *meter,
                        const struct dump_source *source, double time, scast_error *err);

/* For threads that share a meter: it is touched only between `enter` and `leave`, and never while a
 * dump is waited for. If `enter` fails, the reading ends, and `leave` is not called. */
struct meter_guard {
    scast_status (*enter)(void *context, scast_error *err);
    void (*leave)(void *context);
    void *context;
};

scast_status meter_read_guarded(struct dump_facts *facts, struct meter *meter,
                                const struct dump_source *source, double time,
                                const struct meter_guard *guard, scast_error *err);

/* What meter_read does with each sample. */
scast_status meter_take(struct meter *meter, const struct sample *sample, double time,
                        scast_error *err);

/* A target is in the load once it was read twice, or has a state. `load->time` is that of the last
 * poll with news, so a source that stands still goes stale; it is 0 before there is any load. */
scast_status meter_end_poll(struct load *load, struct arena *arena, struct meter *meter, double now,
                            scast_error *err);

struct metered_bytes {
    const char *target; /* or NULL */
    const char *job_id; /* as in the dump; NULL for the target's total, which includes its jobs */
    uint64_t bytes[2];
};

/* Goes through the bytes that the poll just ended has added. `*cursor` starts as 0. */
bool meter_next_bytes(struct metered_bytes *out, const struct meter *meter, size_t *cursor);

/* Between polls. It reads into a new meter, and the codec's arena may then be freed. */
void meter_codec(struct codec *codec, struct meter *meter);

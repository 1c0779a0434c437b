/* Benchmark runs, from any number of files. */
#pragma once

#include "base/keyset.h"
#include "data/layout.h"
#include "data/pattern.h"

enum { MAX_RUNS = 10000000 };

/* Runs that differ in one of these do not belong in one model. */
enum origin_part { ORIGIN_FILESYSTEM, ORIGIN_POOL, ORIGIN_MECHANISM, ORIGIN_PARTS };

/* What all runs of a set have in common. A model keeps it. */
struct platform {
    struct schema schema;
    enum resource resource;
    /* Run times came without data sizes. Every "mib_s" is then 1 / seconds: right for comparing
     * counts, but no bandwidth. */
    bool runtime_only;
    char origin[ORIGIN_PARTS][NAME_SIZE]; /* "" if not recorded */
};

struct run {
    struct striping striping;
    double mib_s;
    uint32_t pattern; /* its number in `patterns` */
};

struct failed_run {
    struct pattern pattern;
    uint64_t count;
};

struct measurements {
    struct platform platform;
    struct keyset patterns;
    struct run *runs;
    size_t run_count, run_capacity;
    size_t failed_runs;     /* not among `runs` */
    size_t cached_runs;     /* among `runs`, marked as served by a cache */
    struct keyset failures; /* the pattern and count of failed runs, where known */
};

const char *origin_name(enum origin_part part);

void measurements_init(struct measurements *set);
void measurements_free(struct measurements *set);
scast_status measurements_add(struct measurements *set, const struct pattern *pattern,
                              struct striping striping, double mib_s, scast_error *err);

scast_status measurements_add_failure(struct measurements *set, const struct pattern *pattern,
                                      uint32_t count, scast_error *err);

static inline const struct pattern *measurements_pattern(const struct measurements *set,
                                                         size_t number)
{
    return (const struct pattern *)set->patterns.keys + number;
}

void platform_codec(struct codec *codec, struct platform *platform);

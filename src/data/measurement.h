/* Benchmark runs, from any number of files. */
#pragma once

#include "base/keyset.h"
#include "base/memory.h"
#include "data/layout.h"
#include "data/pattern.h"

enum { MAX_RUNS = 10000000 };

/* No copy from memory is slower, so a slower run is never taken for a cache's. */
enum { LEAST_CACHED_MIB_S = 1024 };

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

/* Why a run that has a result is left out. Models store a number for each, so add at the end. */
enum flaw { NO_FLAW, FLAW_COPY, FLAW_MISTYPED, FLAW_CACHED, FLAW_OUTDATED, FLAW_KINDS };

/* Runs that follow each other in a file, and were left out for the same flaw. */
struct flawed_lines {
    enum flaw flaw;
    const char *file;
    size_t first_line, last_line, runs;
};

struct measurements {
    struct platform platform;
    struct keyset patterns;
    struct run *runs;
    size_t run_count, run_capacity;
    size_t failed_runs;     /* not among `runs` */
    size_t cached_runs;     /* among `runs`, marked as served by a cache */
    struct keyset failures; /* the pattern and count of failed runs, where known */

    /* From the screening of tables. */
    size_t left_out[FLAW_KINDS];
    size_t rescaled_runs; /* among `runs`: from before a change, and brought to the present speed */
    struct flawed_lines *flawed;
    size_t flawed_count;
    const char *directory; /* that IOR tested first; or NULL */
    struct arena names;    /* holds the texts above */
};

/* As --keep and JSON name it, such as "cached". */
const char *flaw_name(enum flaw flaw);

/* The MiB/s that no storage gives a pattern at that count, which may be NAN; HUGE_VAL if too little
 * is known. */
double hardware_limit(const struct pattern *pattern, double count);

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

#include "data/measurement.h"

#include <stdlib.h>

const char *origin_name(enum origin_part part)
{
    static const char *const names[ORIGIN_PARTS] = {"filesystem", "pool", "mechanism"};
    return names[part];
}

void measurements_init(struct measurements *set)
{
    *set = (struct measurements){.patterns.key_size = sizeof(struct pattern),
                                 .failures.key_size = sizeof(struct failed_run)};
    schema_init(&set->platform.schema);
}

void measurements_free(struct measurements *set)
{
    keyset_free(&set->patterns);
    keyset_free(&set->failures);
    free(set->runs);
    set->runs = NULL;
    set->run_count = set->run_capacity = 0;
}

scast_status measurements_add(struct measurements *set, const struct pattern *pattern,
                              struct striping striping, double mib_s, scast_error *err)
{
    if (set->run_count == MAX_RUNS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d runs in all", MAX_RUNS);
    struct run run = {.striping = striping, .mib_s = mib_s};
    if (!keyset_add(&set->patterns, pattern, &run.pattern) ||
        !array_reserve(&set->runs, &set->run_capacity, set->run_count + 1, sizeof run))
        return FAIL_MEMORY(err);
    set->runs[set->run_count++] = run;
    return SCAST_OK;
}

scast_status measurements_add_failure(struct measurements *set, const struct pattern *pattern,
                                      uint32_t count, scast_error *err)
{
    uint32_t number;
    return keyset_add(&set->failures, &(struct failed_run){*pattern, count}, &number)
               ? SCAST_OK
               : FAIL_MEMORY(err);
}

void platform_codec(struct codec *codec, struct platform *platform)
{
    schema_codec(codec, &platform->schema);
    platform->resource = codec_enum(codec, platform->resource, RESOURCE_IO_NODES);
    codec_bool(codec, &platform->runtime_only);
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        codec_text(codec, platform->origin[part], NAME_SIZE);
}

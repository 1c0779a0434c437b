#include "data/measurement.h"

#include <stdlib.h>

#include "base/units.h"

/* Well past the fastest targets and network cards that are sold. */
static const double MAX_MIB_S_OF_TARGET = 40 * KIB;
static const double MAX_MIB_S_OF_NODE = 200 * KIB;

const char *origin_name(enum origin_part part)
{
    static const char *const names[ORIGIN_PARTS] = {"filesystem", "pool", "mechanism"};
    return names[part];
}

const char *flaw_name(enum flaw flaw)
{
    static const char *const names[FLAW_KINDS] = {"", "copied", "mistyped", "cached", "outdated"};
    return names[flaw];
}

double hardware_limit(const struct pattern *pattern, double count)
{
    const double *value = pattern->value;
    double files = value[FEATURE_FILESTRATEGY] == SHARED_FILE ? 1 : value[FEATURE_PROCS];
    double of_targets = count > 0 ? MAX_MIB_S_OF_TARGET * count * files : NAN;
    return fmin(fmin(of_targets, MAX_MIB_S_OF_NODE * value[FEATURE_NODES]), HUGE_VAL);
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
    free(set->flawed);
    set->flawed = NULL;
    arena_free(&set->names);
    set->run_count = set->run_capacity = set->flawed_count = 0;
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

#include "diagnose/rules.h"

#define SMALL_CALLS (CODE(TINY_REQUESTS) | CODE(RANDOM_ACCESS) | CODE(MISALIGNED))
#define AGGREGATION (CODE(FEW_WRITERS) | CODE(COLLECTIVE_OVERHEAD))
#define UNEVEN (CODE(STRAGGLERS) | CODE(RANK_IMBALANCE))

_Static_assert(CAUSE_COUNT <= 32, "each cause has a bit in `explains`");

const struct rule RULES[] = {
    {FINDING_PYTHON_IMPORTS, true, find_python_imports, 0},
    {FINDING_MANY_FILES, true, find_many_files, 0},
    {FINDING_METADATA, true, find_metadata, 0},
    {FINDING_STDIO, true, find_standard_streams, 0},
    {FINDING_CACHED, false, find_cached, UINT32_MAX},
    {FINDING_SLOW_TARGET, false, find_slow_target, UNEVEN},
    {FINDING_DATA_SIEVING, false, find_data_sieving,
     SMALL_CALLS | UNEVEN | CODE(INDEPENDENT_IO) | CODE(REDUNDANT_READS)},
    {FINDING_SPARSE_WRITES, false, find_sparse_writes, SMALL_CALLS | AGGREGATION},
    {FINDING_INDEPENDENT_IO, false, find_independent_io,
     SMALL_CALLS | AGGREGATION | CODE(STRAGGLERS) | CODE(FREQUENT_SYNC)},
    {FINDING_REDUNDANT_READS, false, find_redundant_reads, CODE(STRAGGLERS) | CODE(STDIO)},
    {FINDING_RANDOM_ACCESS, false, find_random_access,
     SMALL_CALLS | CODE(STRAGGLERS) | CODE(FREQUENT_SYNC)},
    {FINDING_TINY_REQUESTS, false, find_tiny_requests,
     SMALL_CALLS | AGGREGATION | CODE(STRAGGLERS) | CODE(FREQUENT_SYNC)},
    {FINDING_FREQUENT_SYNC, false, find_frequent_sync,
     CODE(STDIO) | CODE(MISALIGNED) | CODE(STRAGGLERS) | CODE(COLLECTIVE_OVERHEAD)},
    {FINDING_STDIO, false, find_stdio, CODE(STRAGGLERS)},
    {FINDING_RANK_IMBALANCE, false, find_rank_imbalance,
     CODE(STRAGGLERS) | AGGREGATION | CODE(MISALIGNED)},
    {FINDING_SINGLE_PROCESS, false, find_single_process, 0},
    {FINDING_STRAGGLERS, false, find_stragglers, 0},
    {FINDING_ONE_STRIPE, false, find_one_stripe, AGGREGATION | CODE(MISALIGNED)},
    {FINDING_FEW_WRITERS, false, find_few_writers, CODE(COLLECTIVE_OVERHEAD)},
    {FINDING_COLLECTIVE_OVERHEAD, false, find_collective_overhead, CODE(MISALIGNED)},
    {FINDING_MISALIGNED, false, find_misaligned, 0},
    {FINDING_FEW_STRIPES, false, find_few_stripes, 0},
};

const size_t RULE_COUNT = COUNT_OF(RULES);

static struct symptom *examine(struct arena *arena, const struct subject *subject)
{
    struct symptom *first = NULL;
    struct symptom **end = &first;
    for (const struct rule *rule = RULES; rule < RULES + RULE_COUNT; rule++) {
        if (rule->is_of_job != (subject->group == NULL))
            continue;
        struct symptom symptom = {.code = rule->code};
        if (rule->find(&symptom, subject) &&
            (*end = arena_copy(arena, &symptom, 1, sizeof symptom)))
            end = &(*end)->next;
    }
    return first;
}

scast_status apply_rules(struct job_profile *profile, struct arena *scratch, scast_error *err)
{
    profile->symptoms =
        examine(&profile->arena, &(struct subject){.profile = profile, .scratch = scratch});
    for (struct file_group *g = profile->groups; g < profile->groups + profile->group_count; g++) {
        /* All the time of imports is put down to them, however they read. */
        if (g->is_python)
            continue;
        struct subject subject = {.profile = profile,
                                  .scratch = scratch,
                                  .group = g,
                                  .seconds = g->seconds - g->open_seconds,
                                  .procs = g->pattern.value[FEATURE_PROCS],
                                  .is_write =
                                      g->pattern.value[FEATURE_OPERATION] == OPERATION_WRITE,
                                  .is_shared = g->ranks_per_file > 1};
        g->symptoms = examine(&profile->arena, &subject);
    }
    TRY_MEMORY(!profile->arena.failed && !scratch->failed, err);
    return SCAST_OK;
}

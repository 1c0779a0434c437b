#include "model/rules.h"

#include "base/units.h"

#define GIB (1024 * MIB)

static double archer2(const struct pattern *pattern, double all)
{
    double strategy = pattern->value[FEATURE_FILESTRATEGY];
    return !is_known(strategy) ? NAN : strategy == SHARED_FILE ? all : 1;
}

static double nersc(const struct pattern *pattern, double all)
{
    (void)all;
    double gib = pattern_file_size(pattern) / GIB;
    if (!is_known(gib))
        return NAN;
    if (pattern->value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS)
        return gib > 1024 ? 72 : 1;
    return gib < 1 ? 1 : gib <= 10 ? 8 : gib <= 100 ? 24 : 72;
}

static double square_root(const struct pattern *pattern, double all)
{
    (void)all;
    return floor(sqrt(floor(pattern_file_size(pattern) / GIB))) + 1;
}

static double square_root_128(const struct pattern *pattern, double all)
{
    (void)all;
    return floor(sqrt(pattern_file_size(pattern) / (128 * MIB))) + 1;
}

static double nodes(const struct pattern *pattern, double all)
{
    (void)all;
    return pattern->value[FEATURE_NODES];
}

static double half_the_nodes(const struct pattern *pattern, double all)
{
    double half = floor(nodes(pattern, all) / 2);
    return half > 128 ? 128 : half;
}

static double procs(const struct pattern *pattern, double all)
{
    (void)all;
    return pattern->value[FEATURE_PROCS];
}

static double tacc(const struct pattern *pattern, double all)
{
    double count = ceil(pattern_file_size(pattern) / (100 * GIB));
    return count > 0.75 * all ? floor(0.75 * all) : count;
}

static const char SIZE[] = FILE_SIZE_NEEDS;

/* clang-format off */
#define M(size) ((uint64_t)(size) << 20)
#define G(size) ((uint64_t)(size) << 30)
#define STEP(size, stripes) {.end = (size), .striping.count = (stripes)}
#define REST(count) STEP(TO_END_OF_FILE, count)

const struct published_rule RULES_OF_THUMB[PUBLISHED_RULES] = {
    {.name = "archer2", .needs = "filestrategy", .count = archer2,
     .summary = "all for a shared file, else 1"},
    {.name = "nersc", .needs = SIZE, .count = nersc,
     .summary = "1, 8, 24 or 72 by a shared file's size"},
    {.name = "sqrt", .needs = SIZE, .count = square_root,
     .summary = "the root of the file's GiB, plus 1"},
    {.name = "nodes", .needs = "nodes", .count = nodes, .summary = "one for each node"},
    {.name = "sqrt128", .needs = SIZE, .count = square_root_128,
     .summary = "the root of size / 128 MiB, plus 1"},
    {.name = "alcf-nekrs", .needs = "nodes", .count = half_the_nodes,
     .summary = "one for every two nodes"},
    {.name = "scorpio", .needs = "procs", .count = procs, .summary = "one for each process"},
    {.name = "tacc", .needs = SIZE, .count = tacc, .summary = "one for each 100 GiB"},
    {.name = "olcf-default", .needs = SIZE,
     .steps = {.count = 2, .components = {STEP(G(128), 1), REST(8)}}},
    {.name = "cscs", .needs = SIZE,
     .steps = {.count = 3, .components = {STEP(M(4), 1), STEP(M(64), 4), REST(32)}}},
    {.name = "pfl-man", .needs = SIZE,
     .steps = {.count = 3, .components = {STEP(M(4), 1), STEP(M(64), 4), REST(MAX_COUNT)}}},
    {.name = "fsx", .needs = SIZE,
     .steps = {.count = 4,
               .components = {STEP(M(100), 1), STEP(G(10), 8), STEP(G(100), 16), REST(32)}}},
    {.name = "cleps", .needs = SIZE,
     .steps = {.count = 3, .components = {STEP(M(512), 1), STEP(G(40), 4), REST(MAX_COUNT)}}},
};
/* clang-format on */

bool rule_count(uint32_t *out, const struct published_rule *rule, const struct pattern *pattern,
                uint32_t all)
{
    double count = rule->count(pattern, all);
    if (is_known(count))
        *out = (uint32_t)larger(smaller(count, all), 1);
    return is_known(count);
}

#include "model/rules.h"

#include "base/units.h"

#define GIB (1024 * MIB)

/* NaN if the pattern lacks a needed feature. `all` is the number of targets. */
static double apply_formula(enum rule_formula formula, const struct pattern *pattern, double all)
{
    double strategy = pattern->value[FEATURE_FILESTRATEGY];
    double nodes = pattern->value[FEATURE_NODES];
    double gib = pattern_file_size(pattern) / GIB;
    switch (formula) {
    case FORMULA_ARCHER2:
        return !is_known(strategy) ? NAN : strategy == SHARED_FILE ? all : 1;
    case FORMULA_NERSC:
        if (!is_known(gib))
            return NAN;
        if (strategy == FILE_PER_PROCESS)
            return gib > 1024 ? 72 : 1;
        return gib < 1 ? 1 : gib <= 10 ? 8 : gib <= 100 ? 24 : 72;
    case FORMULA_ROOT_OF_GIB:
        return floor(sqrt(floor(gib))) + 1;
    case FORMULA_ROOT_OF_128_MIB:
        return floor(sqrt(8 * gib)) + 1;
    case FORMULA_NODES:
        return nodes;
    case FORMULA_HALF_THE_NODES:
        return nodes / 2 > 128 ? 128 : floor(nodes / 2);
    case FORMULA_PROCS:
        return pattern->value[FEATURE_PROCS];
    case FORMULA_TACC:
        return ceil(gib / 100) > 0.75 * all ? floor(0.75 * all) : ceil(gib / 100);
    default:
        return NAN;
    }
}

static const char SIZE[] = FILE_SIZE_NEEDS;

/* clang-format off */
#define M(size) ((uint64_t)(size) << 20)
#define G(size) ((uint64_t)(size) << 30)
#define STEP(size, stripes) {.end = (size), .striping.count = (stripes)}
#define REST(count) STEP(TO_END_OF_FILE, count)

const struct published_rule RULES_OF_THUMB[PUBLISHED_RULES] = {
    {.name = "archer2", .needs = "filestrategy", .formula = FORMULA_ARCHER2,
     .summary = "all for a shared file, else 1"},
    {.name = "nersc", .needs = SIZE, .formula = FORMULA_NERSC,
     .summary = "1, 8, 24 or 72 by a shared file's size"},
    {.name = "sqrt", .needs = SIZE, .formula = FORMULA_ROOT_OF_GIB,
     .summary = "the root of the file's GiB, plus 1"},
    {.name = "nodes", .needs = "nodes", .formula = FORMULA_NODES, .summary = "one for each node"},
    {.name = "sqrt128", .needs = SIZE, .formula = FORMULA_ROOT_OF_128_MIB,
     .summary = "the root of size / 128 MiB, plus 1"},
    {.name = "alcf-nekrs", .needs = "nodes", .formula = FORMULA_HALF_THE_NODES,
     .summary = "one for every two nodes"},
    {.name = "scorpio", .needs = "procs", .formula = FORMULA_PROCS,
     .summary = "one for each process"},
    {.name = "tacc", .needs = SIZE, .formula = FORMULA_TACC, .summary = "one for each 100 GiB"},
    {.name = "olcf-default", .needs = SIZE,
     .steps = {.count = 2, .components = {STEP(G(128), 1), REST(8)}}},
    {.name = "cscs", .needs = SIZE,
     .steps = {.count = 3, .components = {STEP(M(4), 1), STEP(M(64), 4), REST(32)}}},
    {.name = "pfl-man", .needs = SIZE,
     .steps = {.count = 3, .components = {STEP(M(4), 1), STEP(M(64), 4), REST(EVERY_TARGET)}}},
    {.name = "fsx", .needs = SIZE,
     .steps = {.count = 4,
               .components = {STEP(M(100), 1), STEP(G(10), 8), STEP(G(100), 16), REST(32)}}},
    {.name = "cleps", .needs = SIZE,
     .steps = {.count = 3, .components = {STEP(M(512), 1), STEP(G(40), 4), REST(EVERY_TARGET)}}},
};
/* clang-format on */

bool rule_count(uint32_t *out, const struct published_rule *rule, const struct pattern *pattern,
                uint32_t all)
{
    double count = apply_formula(rule->formula, pattern, all);
    if (is_known(count))
        *out = (uint32_t)larger(smaller(count, all), 1);
    return is_known(count);
}

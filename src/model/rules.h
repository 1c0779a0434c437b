/* The rules of thumb that sites and tools publish. docs/study.md gives their sources. */
#pragma once

#include "data/layout.h"
#include "data/pattern.h"

enum rule_formula {
    FORMULA_NONE,
    FORMULA_ARCHER2,
    FORMULA_NERSC,
    FORMULA_ROOT_OF_GIB,
    FORMULA_ROOT_OF_128_MIB,
    FORMULA_NODES,
    FORMULA_HALF_THE_NODES,
    FORMULA_PROCS,
    FORMULA_TACC
};

struct published_rule {
    const char *name, *summary; /* a rule with `steps` has no summary */
    const char *needs;          /* the features, for a message */
    enum rule_formula formula;
    struct layout steps; /* instead of a formula: a progressive layout */
};

#define FILE_SIZE_NEEDS "totaldata, filestrategy and procs"

enum { PUBLISHED_RULES = 13 };

/* Models store a rule by its number, so the list may only grow at the end. */
extern const struct published_rule RULES_OF_THUMB[PUBLISHED_RULES];

/* The count, from 1 to `all`, of a rule that has a formula. False if a feature is missing. */
bool rule_count(uint32_t *out, const struct published_rule *rule, const struct pattern *pattern,
                uint32_t all);

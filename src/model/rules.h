/* The rules of thumb that sites and tools publish. docs/study.md gives their sources. */
#pragma once

#include "data/layout.h"
#include "data/pattern.h"

struct published_rule {
    const char *name, *summary; /* a rule with `steps` has no summary */
    const char *needs;          /* the features, for a message */
    /* NaN if the pattern lacks a needed feature. `all` is the number of targets. */
    double (*count)(const struct pattern *pattern, double all);
    struct layout steps; /* instead of a function: a progressive layout */
};

#define FILE_SIZE_NEEDS "totaldata, filestrategy and procs"

enum { PUBLISHED_RULES = 13 };

extern const struct published_rule RULES_OF_THUMB[PUBLISHED_RULES];

/* The count, from 1 to `all`, of a rule that has a function. False if a feature is missing. */
bool rule_count(uint32_t *out, const struct published_rule *rule, const struct pattern *pattern,
                uint32_t all);

/* What a table's column can be for, and the headings by which each role is known. */
#pragma once

#include "base/units.h"
#include "data/pattern.h"
#include "table/transform.h"

/* A role below MAX_FEATURES is the feature of that number. */
enum {
    ROLE_PPN = MAX_FEATURES,
    ROLE_STRIPE_SIZE,
    ROLE_FILESYSTEM, /* it, pool and mechanism are in the order of enum origin_part */
    ROLE_POOL,
    ROLE_MECHANISM,
    ROLE_TIME,
    ROLE_TARGETS,
    ROLE_IO_NODES,
    ROLE_BANDWIDTH,
    ROLE_RUNTIME,
    ROLE_COUNT,
    NO_ROLE = ROLE_COUNT
};

/* Of two columns for one role, the one with the surer heading is used. */
enum certainty {
    NOT_KNOWN,
    DERIVED_NAME, /* of a logarithm, a maximum, or a setting as a benchmark echoes it */
    LOOSE_NAME,
    OTHER_NAME,
    OWN_NAME,
    NAMED_BY_FLAG
};

struct heading {
    size_t role;
    enum certainty certainty;
    char unit[NAME_SIZE];  /* as written, valid or not */
    const char *yes, *no;  /* what 1 and 0 mean under a heading such as "fpp"; else NULL */
    const char *operation; /* what a heading such as "read_bw" implies; else NULL */
    enum transform transform;
    bool is_record; /* of IOPS's own bookkeeping, which is neither a setting nor a result */
};

/* "read" or "write" if a word of the heading is one of them, as in "maxRead"; else NULL. */
const char *heading_operation(const char *text);

/* A heading without the groups before it: "nodes" of "vars.nodes". */
const char *heading_leaf(const char *text);

struct heading heading_read(const char *text, const struct schema *schema);

/* A role as a flag names it. */
scast_status role_parse(size_t *out, const char *name, const struct schema *schema,
                        scast_error *err);

const char *role_name(size_t role, const struct schema *schema);
enum quantity role_quantity(size_t role);

static inline bool role_is_size(size_t role)
{
    return role == FEATURE_REQSIZE || role == FEATURE_TOTALDATA || role == ROLE_STRIPE_SIZE;
}

static inline bool role_is_result(size_t role)
{
    return role == ROLE_BANDWIDTH || role == ROLE_RUNTIME;
}

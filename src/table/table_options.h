/* What a user says about tables, where a table does not say it itself. */
#pragma once

#include "base/number.h"
#include "table/role.h"

enum { MAX_TABLE_RULES = 256 };

enum rule_kind {
    RULE_COLUMN,  /* ROLE=NAME[:UNIT] */
    RULE_VALUE,   /* ROLE:TEXT=MEANING */
    RULE_SET,     /* ROLE=VALUE, where a file has no such column or an empty cell */
    RULE_FEATURE, /* NAME */
    RULE_IGNORE,  /* NAME */
    RULE_ONLY,    /* NAME=TEXT */
};

/* Starts as {0}. The strings are borrowed. */
struct table_options {
    size_t rule_count;
    struct {
        enum rule_kind kind;
        const char *text;
    } rules[MAX_TABLE_RULES];
    const char *encoding;     /* a name that iconv knows; NULL for UTF-8 */
    const char *header;       /* headings with commas between, for files that have none */
    const char *path_pattern; /* {ROLE} stands for a value, * for all but a slash; or NULL */
    enum decimal_mark decimal;
    size_t all_targets;        /* what a count of -1 stands for; 0 if not known */
    size_t max_rows;           /* 0 for the usual limit */
    unsigned kept;             /* a bit for each enum flaw whose runs are not left out */
    bool mix;                  /* accept runs of several file systems, pools or mechanisms */
    const char *command;       /* as it was typed, for a refusal to add its flags to; or NULL */
    struct remedies *remedies; /* collects those flags; set by attempt_with_remedies */
};

const char *rule_flag(enum rule_kind kind);

scast_status table_options_add(struct table_options *options, enum rule_kind kind, const char *text,
                               scast_error *err);

/* A rule taken apart. */
struct rule {
    enum rule_kind kind;
    size_t role;
    struct phrase name;       /* of a column; for RULE_VALUE, the cell's text */
    struct phrase value;      /* for RULE_COLUMN, the unit */
    enum transform transform; /* that RULE_COLUMN names with the unit, as in log10(B/s) */
};

struct rules {
    struct rule *list;
    size_t count;
    const char *path_pattern;
};

/* Adds the features of RULE_FEATURE to the schema. Their kind is settled by the first table. */
scast_status rules_parse(struct rules *out, struct arena *arena,
                         const struct table_options *options, struct schema *schema,
                         scast_error *err);

/* The last rule of that kind for that role, or NULL. */
const struct rule *rules_find(const struct rules *rules, enum rule_kind kind, size_t role);

/* Gives roles their values from --set, and then from the last parts of `path`, which may be NULL.
 * `*matched` is false if there is a path pattern, and it does not match. */
scast_status rules_find_presets(const char *preset[ROLE_COUNT], bool *matched, struct arena *arena,
                                const struct rules *rules, const char *path,
                                const struct schema *schema, scast_error *err);

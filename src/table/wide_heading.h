/* The headings of a wide table, each of which gives a setting a value: "4 OSTs", "np=64", "1M". */
#pragma once

#include "table/role.h"

/* What a heading or a title says that the results are. */
struct result_claim {
    size_t role;          /* ROLE_BANDWIDTH, ROLE_RUNTIME or NO_ROLE */
    char unit[NAME_SIZE]; /* or "" */
    bool is_doubtful;     /* it speaks of something else, or contradicts itself */
};

#define NO_CLAIM ((struct result_claim){.role = NO_ROLE})

struct result_claim claim_in(const char *text);

/* Of two lines of one title. A unit outweighs a mere word. */
struct result_claim claims_joined(struct result_claim a, struct result_claim b);

struct wide_heading {
    char value[NAME_SIZE];
    struct heading setting; /* with NO_ROLE if the heading does not name it */
    bool is_repeat;         /* as "run 2" is */
    const char *operation;  /* or NULL */
    struct result_claim claim;
};

/* False if the text is no such heading. */
bool wide_heading_read(struct wide_heading *out, const char *text, const struct schema *schema);

/* The headings of a wide table, each of which gives a setting a value: "4 OSTs", "np=64", "1M". */
#pragma once

#include "table/role.h"

struct wide_heading {
    char value[NAME_SIZE];
    size_t role;           /* of the setting; NO_ROLE if the heading does not name it */
    bool is_repeat;        /* as "run 2" is */
    const char *operation; /* or NULL */
};

/* False if the text is no such heading. */
bool wide_heading_read(struct wide_heading *out, const char *text, const struct schema *schema);

/* The heading for the results of which a title speaks, such as "bandwidth (MB/s)"; or "". */
struct phrase result_named_in(const char *title);

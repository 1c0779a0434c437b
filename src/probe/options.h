/* The command line of stripecast-probe. stripecast-probe(1) describes the program. */
#pragma once

#include "data/pattern.h"

enum { MAX_PROBE_HINTS = 64 };

struct probe_options {
    const char *path, *trace, *gate;
    const struct io_api *api;
    struct schema schema;
    struct pattern pattern;
    uint64_t request, total, chunk, align_threshold, align_boundary; /* bytes */
    size_t seed;
    bool is_shared, is_read, is_collective, is_direct, verifies, keeps, reuses;
    double deadline, settle; /* seconds; no deadline if 0 */
    size_t hint_count;
    const char *hints[MAX_PROBE_HINTS]; /* KEY=VALUE */
    bool wants_help, wants_version;
};

scast_status probe_options_parse(struct probe_options *out, char **argv, scast_error *err);

/* Returns the exit status. */
int probe_print_help(void);

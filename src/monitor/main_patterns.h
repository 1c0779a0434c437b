/* The patterns that run most, with their names and some of their runs, for people to look at. */
#pragma once

#include "monitor/levels.h"

enum { MAIN_PATTERNS = 12, SHOWN_RUNS = 400 };

struct main_pattern {
    uint64_t key;             /* of its level */
    uint32_t runs;            /* all that it has had */
    struct finished_run last; /* without its targets */
    size_t shown_count;
    struct shown_run {
        double time, mib_s;
        struct bandwidth_range predicted;
    } shown[SHOWN_RUNS]; /* the oldest first, and some hours apart */
};

/* Starts as {0}. */
struct main_patterns {
    size_t count;
    struct main_pattern items[MAIN_PATTERNS];
};

/* `level` has taken the run. */
void main_patterns_add(struct main_patterns *list, const struct pattern_level *level,
                       const struct finished_run *run, struct bandwidth_range predicted);

void main_patterns_codec(struct codec *codec, struct main_patterns *list,
                         const struct schema *schema);

/* The patterns that run most, with their names and some of their runs, for people to look at. */
#pragma once

#include "data/finished_run.h"

enum { MAIN_CANDIDATES = 64, MAIN_PATTERNS = 12, SHOWN_RUNS = 400 };

struct main_pattern {
    uint64_t key;             /* of its level */
    double weight, inherited; /* runs, which count less as they age; and those not its own */
    struct finished_run last; /* without its targets */
    size_t run_count;
    struct shown_run {
        double time, mib_s;
        struct bandwidth_range predicted;
    } runs[SHOWN_RUNS]; /* the oldest first, and some hours apart */
};

/* Starts as {0}. */
struct main_patterns {
    size_t count;
    double faded; /* when the weights last were */
    struct main_pattern items[MAIN_CANDIDATES];
};

void main_patterns_add(struct main_patterns *main, uint64_t key, const struct finished_run *run,
                       struct bandwidth_range predicted);

/* Those that ran more than once, the busiest first. Returns how many. */
size_t main_patterns_list(const struct main_pattern *out[MAIN_PATTERNS],
                          const struct main_patterns *main);

void main_patterns_codec(struct codec *codec, struct main_patterns *main,
                         const struct schema *schema);

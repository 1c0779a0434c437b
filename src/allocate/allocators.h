/* Ways to give a set of applications their counts and their targets. */
#pragma once

#include "allocate/sharing.h"
#include "base/random.h"
#include "model/advice.h"

enum allocator {
    ALLOCATOR_ONE,
    ALLOCATOR_ALL,
    ALLOCATOR_STATIC,
    ALLOCATOR_BBA,
    ALLOCATOR_DEFINITION_1,
    ALLOCATOR_RF, /* this and all after it need predictions */
    ALLOCATOR_KNN,
    ALLOCATOR_CURVE,
    ALLOCATOR_AWARE_COUNTS,
    ALLOCATOR_AWARE_ONLINE, /* this and all after it choose the targets too */
    ALLOCATOR_AWARE,
    ALLOCATOR_AWARE_MEASURED,
    ALLOCATORS
};

enum placement { PLACEMENT_RANDOM, PLACEMENT_GREEDY, PLACEMENT_LOAD, PLACEMENT_AWARE, PLACEMENTS };

struct strategy {
    enum allocator allocator;
    enum placement placement;
};

extern const char *const ALLOCATOR_NAMES[ALLOCATORS], *const PLACEMENT_NAMES[PLACEMENTS];

/* An application's I/O pattern, with the predictions of models that were trained without it. */
struct app_profile {
    struct curve curve;                   /* as measured: each count that fits, at its best size */
    const struct advice_point *predicted; /* at each point, by the curve model */
    size_t advised[ALGORITHM_COUNT];      /* the point that each model advises */
};

struct simulated_app {
    const struct app_profile *app_profile;
    size_t phases;
    double io_share; /* the share of its time in I/O, when alone on its smallest count */
    struct candidate_list
        candidates; /* as the allocator knows them, from the curve's first point */

    size_t point;      /* the point of the curve that allocate_targets chose */
    uint32_t *targets; /* the targets that it chose; the array fits the largest count */
    struct target_usage usage;
};

/* The application's nodes, or 1 if its pattern does not give them. */
double simulated_app_nodes(const struct simulated_app *app);

struct allocation {
    struct simulated_app *apps;
    size_t count;
    struct sharing sharing;
    double tolerance;
    struct random random;
    uint32_t *order; /* any permutation of the targets, for drawing them at random */
};

void allocate_targets(struct allocation *allocation, struct strategy strategy);

/* Ways to give a set of applications their counts and their targets. */
#ifndef ALLOCATE_ALLOCATORS_H
#define ALLOCATE_ALLOCATORS_H

#include "allocate/app_profiles.h"
#include "base/random.h"

enum allocator {
    ALLOCATOR_ONE,
    ALLOCATOR_ALL,
    ALLOCATOR_STATIC,
    ALLOCATOR_BBA,
    ALLOCATOR_DEFINITION_1,
    ALLOCATOR_RF, /* this and the rest need predictions */
    ALLOCATOR_KNN,
    ALLOCATOR_CURVE,
    ALLOCATOR_AWARE_COUNTS,
    ALLOCATOR_AWARE_ONLINE, /* this and the next choose the targets too */
    ALLOCATOR_AWARE,
    ALLOCATORS
};

enum placement { PLACEMENT_RANDOM, PLACEMENT_GREEDY, PLACEMENT_LOAD, PLACEMENT_AWARE, PLACEMENTS };

struct strategy {
    enum allocator allocator;
    enum placement placement;
};

const char *allocator_name(enum allocator allocator);
const char *placement_name(enum placement placement);

struct applicant {
    const struct app_profile *app_profile;
    size_t phases;
    double io_share;      /* of its time, alone on its smallest count */
    struct demand demand; /* as predicted, with an offer for each point of the curve */

    size_t point;   /* the result: which of those it gets, */
    uint32_t *room; /* and its targets. There is room for the largest count */
    struct claim claim;
};

/* 1 if the pattern does not say. */
double applicant_nodes(const struct applicant *applicant);

struct allocation {
    struct applicant *applicants;
    size_t count;
    struct sharing sharing;
    double tolerance;
    struct random random;
    uint32_t *order; /* of the targets; any permutation */
};

void allocate(struct allocation *allocation, struct strategy strategy);

#endif

/* Ways to divide a table's patterns into some to train on and some to test on. */
#pragma once

#include "data/curve.h"

/* Of a larger table, a random sample of this many patterns is scored. */
enum { MAX_SCORED_PATTERNS = 2000 };

/* The parts of a study that train many models stop once they have made this many tests. */
enum { ENOUGH_TESTS = 600 };

enum protocol {
    PROTOCOL_HELD_OUT, /* a tested pattern is never trained on */
    PROTOCOL_PAPER,    /* section II-C of Bandet et al.: a tested pattern is often trained on */
};

/* Split s is fold s % folds of repeat s / folds. Only sweeps are scored. */
struct splits {
    const struct curve_set *set;
    enum protocol protocol;
    uint64_t seed;
    size_t folds, repeats, scored_count;
    uint32_t *scored;  /* the indexes of the scored curves in the set */
    uint32_t *fold_of; /* repeats × scored; `folds` or more where that repeat does not test it */
};

const char *protocol_name(enum protocol protocol);

/* Whether there are two patterns to score. */
static inline bool splits_are_possible(const struct curve_set *set)
{
    return curves_count_sweeps(set) >= 2;
}

/* Assigns the patterns to folds, of which there are fewer if the patterns are few. The paper's
 * protocol has one fold, which tests a tenth of them. */
scast_status splits_assign(struct splits *s, struct arena *arena, const struct curve_set *set,
                           enum protocol protocol, uint64_t seed, size_t folds, size_t repeats,
                           scast_error *err);

/* One split that tests the sweeps marked in `held`, or all sweeps if it is NULL. */
scast_status splits_single(struct splits *s, struct arena *arena, const struct curve_set *set,
                           uint64_t seed, const bool *held, scast_error *err);

/* How many of the first splits make ENOUGH_TESTS; or all of them. */
size_t splits_for_enough_tests(const struct splits *s);

static inline const struct curve *scored_curve(const struct splits *splits, size_t scored)
{
    return &splits->set->curves[splits->scored[scored]];
}

static inline bool split_tests(const struct splits *splits, size_t split, size_t scored)
{
    return splits->fold_of[split / splits->folds * splits->scored_count + scored] ==
           split % splits->folds;
}

/* Sets how many training rows each curve gives to a split. `excluded`, if not NULL, marks curves
 * that give none. Of the remaining rows, a random `share` is kept. */
void split_rows(uint32_t *rows, const struct splits *splits, size_t split, const bool *excluded,
                double share);

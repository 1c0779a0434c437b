/* Ways to divide a table's patterns into some to train on and some to test on. */
#ifndef STUDY_SPLITS_H
#define STUDY_SPLITS_H

#include "data/curve.h"

/* Of a larger table, a random sample of this many patterns is scored. */
enum { MAX_SCORED_PATTERNS = 2000 };

enum protocol {
    PROTOCOL_HELD_OUT, /* a tested pattern is never trained on */
    PROTOCOL_PAPER,    /* section II-C of Bandet et al., in which it often is */
};

/* Split s is fold s % folds of repeat s / folds. Only sweeps are scored. */
struct splits {
    const struct curve_set *set;
    enum protocol protocol;
    uint64_t seed;
    size_t folds, repeats, scored_count;
    uint32_t *scored;  /* the numbers of their curves */
    uint32_t *fold_of; /* repeats × scored; `folds` or more where that repeat does not test it */
};

const char *protocol_name(enum protocol protocol);

/* Whether there are two patterns to score. */
static inline bool splits_are_possible(const struct curve_set *set)
{
    return count_sweeps(set) >= 2;
}

/* The caller sets all up to `repeats`. The folds become fewer where there are few patterns, and
 * the paper's protocol has one, of a tenth. */
scast_status splits_deal(struct splits *splits, struct arena *arena, scast_error *err);

/* One split that tests the sweeps among the curves that are `held`. The caller sets the set and
 * the seed. */
scast_status splits_single(struct splits *splits, struct arena *arena, const bool *held,
                           scast_error *err);

static inline const struct curve *scored_curve(const struct splits *splits, size_t scored)
{
    return &splits->set->curves[splits->scored[scored]];
}

static inline bool split_tests(const struct splits *splits, size_t split, size_t scored)
{
    return splits->fold_of[split / splits->folds * splits->scored_count + scored] ==
           split % splits->folds;
}

/* How many training rows each curve gives. `excluded`, if not NULL, marks curves that give none,
 * and of the others only about that `share` is kept. */
void split_rows(uint32_t *rows, const struct splits *splits, size_t split, const bool *excluded,
                double share);

#endif

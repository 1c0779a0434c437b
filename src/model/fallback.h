/* The simple rule that did best on the measurements, which a model leaves only for a gain that its
 * own record supports. */
#pragma once

#include "model/grid.h"
#include "model/rules.h"

/* The doublings by which a count passes the best one, from their count_position. Direct access is
 * another data path and no count, so any use of I/O nodes is one step from it. */
static inline double excess_doublings(double position, double best)
{
    return best < 0 ? smaller(position - best, 1) : position - best;
}

struct fallback {
    uint32_t count; /* for every job; or with `is_formula`, the most that there are */
    bool is_formula;
    size_t rule; /* among RULES_OF_THUMB */
    /* The regret that another count must save. It is 0 where the model clearly beat the rule. */
    double margin;
};

/* `held_out[i]` has the logarithms that were predicted at the knots for curve i, without it. */
void fallback_choose(struct fallback *out, const struct curve_set *set, const struct grid *grid,
                     const double *const *held_out, double tolerance);

/* False if the rule needs a feature that the pattern lacks. */
bool fallback_count(uint32_t *out, const struct fallback *fallback, const struct pattern *pattern);

void fallback_codec(struct codec *codec, struct fallback *fallback);

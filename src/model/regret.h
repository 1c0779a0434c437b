/* Every allowed layout, weighed for every guess at the pattern. Advice is read from this. */
#ifndef MODEL_REGRET_H
#define MODEL_REGRET_H

#include "model/advice.h"
#include "model/guess.h"
#include "model/prediction.h"

struct regret_table {
    size_t guess_count, layout_count;
    struct guess *guesses;
    struct striping *stripings;
    struct curve_prediction *predictions; /* one a guess; NULL for a classifier */
    double *regret, *chance;              /* guesses × layouts */
};

scast_status regret_table_make(struct regret_table *out, struct arena *arena,
                               const struct model *model, const struct question *question,
                               double tolerance, scast_error *err);

/* Of the layouts from `begin` to `end`, the first with the least mean regret. With a `feature`
 * below MAX_FEATURES, only the guesses count in which it has that `value`. */
size_t regret_table_choose(const struct regret_table *w, size_t begin, size_t end, size_t feature,
                           double value);

/* The bandwidth at a layout over all guesses. The chance is left NAN. */
struct advice_point regret_table_point(const struct regret_table *w, struct striping striping);

/* The factor by which an 80% range of the ratio of two layouts' bandwidths reaches to each side. */
double regret_table_ratio_spread(const struct regret_table *w, struct striping a,
                                 struct striping b);

#endif

/* The regret of each allowed layout for one question, from which advice is read. Features that the
 * question leaves out are imputed several times, and the regret is averaged over the imputations.
 */
#pragma once

#include "model/advice.h"
#include "model/prediction.h"

enum { MAX_IMPUTATIONS = 48 };

struct imputation {
    struct pattern pattern;
    double weight; /* they add up to 1 */
};

struct regret_table {
    size_t imputation_count, layout_count;
    size_t useful_layouts; /* the first so many may be chosen: see question_useful_count */
    struct imputation *imputations;
    struct striping *stripings;
    struct curve_prediction *predictions; /* one an imputation; NULL for a classifier */
    struct point_prediction *points;      /* imputations × layouts, with `predictions` */
    double *regret, *chance;              /* imputations × layouts */
};

scast_status regret_table_make(struct regret_table *out, struct arena *arena,
                               const struct model *model, const struct question *question,
                               double tolerance, scast_error *err);

/* Of the layouts from `begin` to `end`, the first with the least mean regret. With a `feature`
 * below MAX_FEATURES, only the imputations count in which it has that `value`. */
size_t regret_table_choose(const struct regret_table *table, size_t begin, size_t end,
                           size_t feature, double value);

/* The bandwidth at a layout over all imputations. The chance is left NAN. */
struct advice_point regret_table_point(const struct regret_table *table, struct striping striping);

/* The factor by which an 80% range of the ratio of two layouts' bandwidths reaches to each side. */
double regret_table_ratio_spread(const struct regret_table *table, struct striping a,
                                 struct striping b);

/* The share by which the mean of that ratio exceeds its median. Each held-out error counts in both
 * directions, so it is the same whichever point is divided by the other. */
double regret_table_ratio_doubt(const struct regret_table *table, const struct advice_point *a,
                                const struct advice_point *b);

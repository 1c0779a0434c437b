/* Which runs the planner repeats: only those where noise may have decided the best count. */
#ifndef CAMPAIGN_REPEAT_H
#define CAMPAIGN_REPEAT_H

#include "campaign/planner.h"

/* Finds the pattern whose runs and whose fit disagree most about the best count. `*out` is one of
 * the two cells in dispute and the planner's `pending` the other; NULL if none disagrees by much.
 */
scast_status repeat_find_outlier(struct plan_cell **out, struct planner *planner,
                                 const struct model *model, struct arena *scratch,
                                 scast_error *err);

/* The open cell at which noise is likeliest to decide the best count, or NULL. */
struct plan_cell *repeat_most_uncertain(const struct planner *planner);

#endif

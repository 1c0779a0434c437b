/* Which unmeasured pattern the planner sweeps next.
 *
 * Each candidate is weighted by the regret that the model expects of its own advice there. A sweep
 * scores the weighted sum of how much nearer it brings the candidates to a measured pattern,
 * divided by its cost. That favours the middle of many uncertain patterns over a far corner. */
#pragma once

#include "campaign/planner.h"

/* `*out` is the first cell of the sweep, or NULL. `model` is NULL if there is none yet. */
scast_status explore_next_sweep(struct plan_cell **out, const struct planner *planner,
                                const struct model *model, struct arena *scratch, scast_error *err);

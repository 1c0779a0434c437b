/* Under --more, a campaign measures its oldest cells again, so that its table follows a file system
 * that changes. */
#pragma once

#include "campaign/campaign.h"

/* Whether only earlier starts have measured the cell, and it may be run again. */
bool revisit_is_possible(const struct campaign *campaign, const struct plan_cell *cell);

/* Of those, the one that was measured longest ago; or NULL. */
struct plan_cell *revisit_next(const struct campaign *campaign);

/* Whether it is the turn of such a cell, although the planner may have another. */
bool revisit_is_due(const struct campaign *campaign);

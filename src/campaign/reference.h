/* The reference run: one simple write that is repeated throughout, and so shows when the file
 * system is busy. README.md has the rules. */
#pragma once

#include "campaign/campaign.h"

/* NULL if there is room for none of the cells. */
struct plan_cell *reference_choose(const struct campaign *campaign);

/* Whether it is a successful run of the campaign's reference. */
bool is_reference_result(const struct campaign *campaign, const struct trial *trial);

/* The last of those in the journal, or NULL. */
const struct trial *reference_last_result(const struct campaign *campaign);

bool reference_is_due(const struct campaign *campaign);

/* Sets `is_busy` and `withdraws` of a trial that has ended and is not yet in the journal. */
void reference_judge(struct trial *trial, const struct campaign *campaign);

/* If the last run found the file system busy, it waits, or sets the `stop_reason`. */
scast_status reference_back_off(struct campaign *campaign, scast_error *err);

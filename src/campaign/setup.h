/* Gets ready to run the probe on a live file system, with defaults for what the user left open. */
#pragma once

#include "campaign/campaign.h"

/* Finds the directory's site and file system. The campaign's time counts from here. */
scast_status campaign_open(struct campaign *campaign, const char *path, scast_error *err);

/* Lists the targets and finds the launcher, for campaign_start or collection_start. */
scast_status campaign_prepare(struct campaign *campaign, scast_error *err);

struct budget budget_requested(const struct campaign_request *request);

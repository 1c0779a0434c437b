/* How many runs, bytes and seconds a campaign has ahead of it. */
#pragma once

#include "campaign/campaign.h"

/* The time until the first limit, extrapolated from the runs so far. NAN if there are none. */
double campaign_seconds_left(const struct campaign *campaign);

/* What an estimate assumes until there are runs to go by. */
#define ASSUMED_TARGET_MIB_S 500.0
#define ASSUMED_NODE_MIB_S 2000.0

struct campaign_estimate {
    double runs, bytes, seconds;             /* estimated */
    double max_runs, max_bytes, max_seconds; /* upper bounds */
    double max_objects;                      /* of one run */
    bool is_from_runs; /* the time of a run is that of the earlier ones, and not assumed */
};

/* What the campaign would still do, after campaign_start. */
struct campaign_estimate campaign_estimate(const struct campaign *campaign);

/* The options of the commands that run the probe on a live file system. */
#pragma once

#include "campaign/setup.h"
#include "cli/command.h"

/* Each fills a struct campaign_request, which starts as CAMPAIGN_REQUEST_INIT. */
extern const struct option_row BUDGET_OPTIONS[], LIVE_OPTIONS[];
enum { LAUNCH_ROWS = 6 };

#define CAMPAIGN_REQUEST_INIT                                                                      \
    {                                                                                              \
        .min_free = NAN, .tolerance = DEFAULT_TOLERANCE                                            \
    }
#define OPTIONS_FOR_BUDGET(at)                                                                     \
    {                                                                                              \
        .title = "Options", .rows = BUDGET_OPTIONS, .offset = (at)                                 \
    }
#define LIVE_OPTIONS_FROM(at, first)                                                               \
    {                                                                                              \
        .title = "On the file system", .rows = LIVE_OPTIONS + (first), .offset = (at)              \
    }
#define OPTIONS_FOR_CAMPAIGN(at) LIVE_OPTIONS_FROM(at, 0)
#define OPTIONS_FOR_LAUNCH(at) LIVE_OPTIONS_FROM(at, LAUNCH_ROWS)

/* Opens the directory that is the one operand. */
scast_status open_live_directory(struct campaign_setup *setup, const struct context *context,
                                 const struct site_request *site, scast_error *err);

/* campaign_prepare with the context's seed and notes. From then on, signals stop the campaign. */
scast_status prepare_campaign(struct campaign *out, struct campaign_setup *setup,
                              struct context *context, const struct campaign_request *request,
                              scast_error *err);

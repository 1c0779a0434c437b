/* The options and the signal handling of the commands that run the probe on a live file system. */
#pragma once

#include "campaign/campaign.h"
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

static inline bool has_limit(const struct campaign_request *request)
{
    return request->max_runs || request->seconds > 0 || request->more > 0 || request->max_bytes;
}

/* Opens the directory that is the one operand. */
scast_status open_campaign(struct campaign *out, struct campaign_request *request,
                           const struct context *context, scast_error *err);

/* From now on, signals that would end the program stop the campaign instead. A minute after one,
 * the program exits whatever it waits for. */
void catch_signals(struct campaign *campaign);

/* Says how many of `what` are resumed from, and has the program exit a minute after the end of the
 * budget, whatever it waits for. */
void begin_campaign(const struct campaign *campaign, const char *what);

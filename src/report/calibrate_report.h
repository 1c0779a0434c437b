/* What calibrate shows before, during and after a campaign. */
#pragma once

#include "campaign/run_table.h"
#include "campaign/staleness.h"

/* A line on the last trial, without a newline. */
void write_progress(struct buffer *buffer, const struct campaign *campaign);

/* `table` is the file that the campaign wrote. */
void report_campaign(struct buffer *buffer, enum format format, const struct campaign *campaign,
                     const char *table);

/* For --dry-run. `space` is the text of a built-in parameter space, or NULL. */
void report_campaign_estimate(struct buffer *buffer, enum format format,
                              const struct campaign *campaign, const char *space);

/* For --check. */
void report_staleness(struct buffer *buffer, enum format format, const struct staleness *staleness,
                      const struct campaign *campaign);

/* For --replay. */
void report_replay(struct buffer *buffer, enum format format, const struct replay *replay,
                   const struct measurements *recording);

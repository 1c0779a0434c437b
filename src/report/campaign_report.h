/* A campaign on a live file system: before, during and after. */
#ifndef REPORT_CAMPAIGN_REPORT_H
#define REPORT_CAMPAIGN_REPORT_H

#include "campaign/staleness.h"
#include "output/buffer.h"

/* The measurement table. Rows are only ever added at its end. */
void write_campaign_table(struct buffer *buffer, const struct journal *journal);

/* A line on the last trial. */
void write_progress(struct buffer *buffer, const struct campaign *campaign);

/* Why it ended, to follow "until". */
struct phrase stop_shown(const struct campaign *campaign);

struct campaign_report {
    const struct campaign *campaign;
    const struct scan *scan;
    const struct reference_drift *drift;
    const char *table;
};

void report_campaign(struct buffer *buffer, enum format format,
                     const struct campaign_report *report);

/* outline_report.c. `space` is the text of a built-in one, or NULL. */
void report_outline(struct buffer *buffer, enum format format, const struct campaign *campaign,
                    const char *space);

/* staleness_report.c */
void report_staleness(struct buffer *buffer, enum format format, const struct staleness *staleness,
                      const struct campaign *campaign);

#endif

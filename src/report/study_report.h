/* A study as tables, and as a page. */
#ifndef REPORT_STUDY_REPORT_H
#define REPORT_STUDY_REPORT_H

#include "output/document.h"
#include "study/transfer.h"

/* `parts` has a bit for each to show, the scorecard's included. */
void report_study(struct buffer *buffer, enum format format, const struct study *study,
                  unsigned parts);
void report_verdict(struct buffer *buffer, const struct study *study);

/* transfer_report.c */
void report_transfer(struct buffer *buffer, enum format format,
                     const struct transfer_study *transfer, const struct study *study);

/* site_page.c. The study has all parts, or only its survey. */
void report_site_page(struct buffer *buffer, const struct study *study, const char *sources,
                      const char *release);

#endif

/* What `evaluate` and `report` show: a study as tables, and as an HTML page. */
#pragma once

#include "output/buffer.h"
#include "study/transfer.h"

/* `parts` has a bit for each to show, the scorecard's included. */
void report_study(struct buffer *buffer, enum format format, const struct study *study,
                  unsigned parts);
void report_verdict(struct buffer *buffer, const struct study *study);

/* The study must have all parts, or else only its survey. */
void report_site_page(struct buffer *buffer, const struct study *study, const char *sources,
                      const char *release);

/* For `evaluate --test`: models of one table, tried on another. */
void report_transfer(struct buffer *buffer, enum format format,
                     const struct transfer_study *transfer, const struct study *study);

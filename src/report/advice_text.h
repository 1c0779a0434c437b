/* Advice for people: the answer first, then every reason to doubt it, then the evidence. */
#pragma once

#include "report/advice_report.h"

/* The full text, for a single pattern. */
void write_advice(struct buffer *buffer, const struct advice_report *report,
                  const struct advice *advice);

/* A few lines, for one pattern of many. */
void write_brief_advice(struct buffer *buffer, const struct advice_report *report,
                        const struct advice *advice);

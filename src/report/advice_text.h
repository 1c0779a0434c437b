/* The advice for a pattern, as text. */
#pragma once

#include "report/advice_report.h"

/* The full text, for a single pattern: the answer, every reason to doubt it, then the evidence. */
void write_advice(struct buffer *buffer, const struct advice_report *report,
                  const struct advice *advice);

/* A few lines, for one pattern of many. */
void write_brief_advice(struct buffer *buffer, const struct advice_report *report,
                        const struct advice *advice);

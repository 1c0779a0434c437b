/* The advice for a pattern, as JSON. */
#pragma once

#include "report/advice_report.h"

json_t *json_advice(const struct advice_report *report, const struct advice *advice);

/* The part of that which has CSV columns. The rest would only slow a long table down. */
json_t *json_advice_row(const struct advice_report *report, const struct advice *advice);

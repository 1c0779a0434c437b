/* When a run was made, as people and programs write it. */
#pragma once

#include <stdbool.h>

/* What the dates of a table show together, such as which number of 01/02/2026 is the month. Starts
 * as {0}. */
struct date_order {
    bool proves_day_first, proves_month_first;
    bool is_needed;     /* some date could be read either way */
    bool has_durations; /* some number is no day as spreadsheets count them */
};

void date_order_observe(struct date_order *order, const char *text);

static inline bool date_order_is_open(const struct date_order *order)
{
    return order->is_needed && order->proves_day_first == order->proves_month_first;
}

/* Seconds since 1970, or NAN. A time without a zone is taken for UTC. */
double date_parse(const char *text, const struct date_order *order);

/* The two ends of a period, as people type them. */
#pragma once

#include "base/error.h"

/* What a text such as "2026-03-01" names: from `first` to just before `after`, in seconds since
 * 1970. The two are equal for an instant. */
struct period {
    double first, after;
};

/* Reads a year, a month, a date with or without a time, a time of today, "now", "today",
 * "yesterday", or an age such as "7d" or "2 weeks ago". A time without a zone is local. */
scast_status period_parse(struct period *out, const char *text, double now, scast_error *err);

/* Time, in seconds. */
#pragma once

#include <time.h>

#include "base/text.h"

static inline double timespec_seconds(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* For durations: it never jumps. */
double clock_steady(void);

/* Since 1970. */
double clock_wall(void);

void clock_sleep(double seconds);

/* Such as "2026-03-01T14:05:09Z". */
struct phrase time_shown(double wall);

/* Such as "45 s", "12 min" or "3 h 20 min". */
struct phrase duration_shown(double seconds);

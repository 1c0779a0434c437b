#include "base/clock.h"

#include <errno.h>
#include <math.h>
#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? timespec_seconds(time) : 0;
}

double clock_steady(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

void clock_sleep(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (seconds > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

struct phrase time_shown(double wall)
{
    struct phrase text;
    struct tm parts;
    time_t time = wall > 0 && wall < 1e11 ? (time_t)wall : 0;
    if (!gmtime_r(&time, &parts) ||
        !strftime(text.text, sizeof text.text, "%Y-%m-%dT%H:%M:%SZ", &parts))
        text.text[0] = '\0';
    return text;
}

struct phrase duration_shown(double seconds)
{
    double minutes = round(seconds / 60);
    if (seconds < 119.5)
        return phrase_of("%.*f s", seconds < 9.95 && seconds != round(seconds), seconds);
    if (minutes < 120)
        return phrase_of("%.0f min", minutes);
    return phrase_of("%.0f h %.0f min", floor(minutes / 60), fmod(minutes, 60));
}

/* The free space that a campaign may use. */
#include <sys/statvfs.h>

#include "campaign/scratch_dir.h"

static double room_above_floor(double least_free, double size, double free)
{
    return free - (isnan(least_free) ? size / 20 : least_free);
}

double space_above_floor(const char *directory, const struct targets *targets, double least_free)
{
    struct statvfs facts;
    if (statvfs(directory, &facts) != 0 || facts.f_blocks == 0)
        return isnan(least_free) ? HUGE_VAL : 0;
    double block = (double)facts.f_frsize;
    double room = room_above_floor(least_free, (double)facts.f_blocks * block,
                                   (double)facts.f_bavail * block);
    double size = 0;
    double free = 0;
    for (size_t i = 0; i < targets->count; i++)
        if (targets->list[i].is_usable) {
            size += targets->list[i].size;
            free += targets->list[i].free;
        }
    return size > 0 ? smaller(room, room_above_floor(least_free, size, free)) : room;
}

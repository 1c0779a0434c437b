#include "campaign/free_space.h"

#include <sys/statvfs.h>

static double free_above_floor(double min_free, double size, double free)
{
    return free - (isnan(min_free) ? size / 20 : min_free);
}

double free_space_above_floor(const char *directory, const struct targets *targets, double min_free)
{
    struct statvfs info;
    if (statvfs(directory, &info) != 0 || info.f_blocks == 0)
        return isnan(min_free) ? HUGE_VAL : 0;
    double block = (double)info.f_frsize;
    double available =
        free_above_floor(min_free, (double)info.f_blocks * block, (double)info.f_bavail * block);
    double size = 0;
    double free = 0;
    for (size_t i = 0; i < targets->count; i++)
        if (targets->list[i].is_usable) {
            size += targets->list[i].size;
            free += targets->list[i].free;
        }
    return size > 0 ? smaller(available, free_above_floor(min_free, size, free)) : available;
}

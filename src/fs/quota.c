#include "fs/quota.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

scast_status fs_quota(struct quota *out, struct filesystem *fs, const char *directory,
                      const struct component *component, scast_error *err)
{
    out->bytes = out->files = out->objects = (struct allowance){HUGE_VAL, ""};
    return fs->driver->read_quota ? fs->driver->read_quota(out, fs, directory, component, err)
                                  : SCAST_OK;
}

void allowance_narrow(struct allowance *allowance, const char *owner, double used, double limit)
{
    if (limit > 0 && limit - used < allowance->left)
        *allowance = (struct allowance){fmax(limit - used, 0), owner};
}

gid_t group_of_new_files(const char *directory)
{
    struct stat info;
    return stat(directory, &info) == 0 && (info.st_mode & S_ISGID) ? info.st_gid : getegid();
}

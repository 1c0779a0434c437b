/* What quotas leave to this user's new files in a directory. */
#pragma once

#include <sys/types.h>

#include "fs/driver.h"

/* The tightest of all quotas that apply, for each thing that is counted. */
struct quota {
    struct allowance {
        double left;       /* infinite if there is no limit */
        const char *owner; /* "user", "group", "project" or "directory"; static */
    } bytes, files, objects;
};

/* After a failure, `out` still has the quotas that could be read. `component` names the pool. */
scast_status fs_quota(struct quota *out, struct filesystem *fs, const char *directory,
                      const struct component *component, scast_error *err);

/* For drivers. A limit of 0 is none. */
void allowance_narrow(struct allowance *allowance, const char *owner, double used, double limit);

/* The group that a new file in the directory gets. */
gid_t group_of_new_files(const char *directory);

/* The `read_quota` of their drivers. */
scast_status lustre_read_quota(struct quota *out, struct filesystem *fs, const char *directory,
                               const struct component *component, scast_error *err);
scast_status beegfs_read_quota(struct quota *out, struct filesystem *fs, const char *directory,
                               const struct component *component, scast_error *err);

/* Sorts a job's files into groups that behave alike, and finds the features of each. */
#pragma once

#include "diagnose/profile.h"

/* Sets the groups and the bytes of a profile that has its log and nodes. README.md says which files
 * are alike. The caller frees `scratch`. */
scast_status profile_find_groups(struct job_profile *profile, struct arena *scratch,
                                 scast_error *err);

/* The mount that a path lies under, or NULL. */
const struct mount *log_mount_of(const struct darshan_log *log, const char *path);

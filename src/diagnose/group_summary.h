/* The features, names and times of one group of files. */
#pragma once

#include "diagnose/profile.h"

/* The files whose lowest rank is the same, which are taken to be used one after another. */
struct file_sequence {
    double ranks, seconds;
};

/* There is at least one use. `sequences` is scratch space with one for each rank. The names live in
 * the profile's arena. */
scast_status group_summarize(struct file_group *out, struct job_profile *profile,
                             struct file_sequence *sequences, const struct file_use *const *uses,
                             size_t count, scast_error *err);

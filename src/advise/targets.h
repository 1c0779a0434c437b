/* How many targets a job's files can lie on, where neither a flag nor stripecast.conf says. */
#pragma once

#include "advise/advisors.h"
#include "diagnose/profile.h"

/* Whether a directory could tell more than the advisor knows, for files in that component. */
bool directory_may_tell(const struct advisor *advisor, const struct filesystem *fs,
                        const struct component *component);

/* For advice that changes nothing. It asks about `directory`, or if that is NULL and there is no
 * model, about the section's path. It is no failure if the file system does not tell. */
scast_status advisor_look_at_directory(struct advisor *advisor, struct arena *arena,
                                       const struct site *site, const char *directory,
                                       scast_error *err);

/* The fewest targets that the log shows there to be, for files in that pool (or ""); else 0. */
uint32_t targets_in_log(const struct job_profile *profile, const char *pool);

/* "flag", "config", "directory" or "log"; NULL if it is not known. */
const char *targets_source_key(enum targets_source source);

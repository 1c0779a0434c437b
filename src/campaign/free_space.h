/* The free space that a campaign may use. */
#pragma once

#include "campaign/scratch_dir.h"

/* The bytes that may be written before only `min_free` are left, in the file system as it is now
 * and on the targets as they were listed. A `min_free` of NAN means a twentieth of the size. */
double free_space_above_floor(const char *directory, const struct targets *targets,
                              double min_free);

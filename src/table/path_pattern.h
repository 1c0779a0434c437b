/* Settings that only a file's path tells, such as the count in "runs/stripes-8/ior.txt". */
#pragma once

#include "base/memory.h"
#include "table/role.h"

/* In `pattern`, {ROLE} stands for a value and * for anything but a slash. It is matched against the
 * last parts of the path. The values go to `found`, by role, and live in `arena`. */
scast_status path_pattern_match(const char *found[ROLE_COUNT], bool *matched, struct arena *arena,
                                const char *pattern, const char *path, const struct schema *schema,
                                scast_error *err);

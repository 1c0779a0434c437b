/* Reads what the tools of BeeGFS 7 and 8 print. Each function takes the forms of both. */
#pragma once

#include "fs/driver.h"

/* `out` starts as {0}. */
scast_status beegfs_entry_parse(struct found_layout *out, const char *text, scast_error *err);

/* The list of version 8 shows pools, so there it keeps to `pool`, unless that is "". */
scast_status beegfs_targets_parse(struct targets *out, const char *text, const char *pool,
                                  scast_error *err);

/* Keeps the targets that a list of storage pools puts in `pool`. */
void beegfs_pools_narrow(struct targets *targets, const char *text, const char *pool);

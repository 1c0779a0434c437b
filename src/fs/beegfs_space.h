/* The free space of BeeGFS's targets. It is asked for apart from their list, since version 7 asks
 * each server for it. */
#pragma once

#include "fs/driver.h"

/* The drivers' `read_space`. */
scast_status beegfs_read_space(struct targets *targets, struct filesystem *fs,
                               const char *directory, const struct component *component,
                               scast_error *err);

/* The commands for patterns and targets, in the words of version 7 and of version 8. */
#pragma once

#include "fs/driver.h"

scast_status beegfs_check_pattern(struct striping striping, scast_error *err);
scast_status beegfs7_add_options(struct words *words, const struct layout *layout,
                                 scast_error *err);
scast_status beegfs8_add_options(struct words *words, const struct layout *layout,
                                 scast_error *err);

/* As a driver's `list_targets`. */
scast_status beegfs_list_by_tool(struct targets *out, struct filesystem *fs, const char *directory,
                                 const struct component *component, scast_error *err);

/* `name` is an entry of the directory, or "." for itself. */
scast_status beegfs_read_by_tool(struct found_layout *out, struct filesystem *fs,
                                 const char *directory, const char *name, scast_error *err);

/* Reads what the tools of BeeGFS 7 and 8, and its client, print. */
#pragma once

#include "fs/driver.h"

/* An entry, in the form of either version. `out` starts as {0}. */
scast_status beegfs_entry_parse(struct found_layout *out, const char *text, scast_error *err);

/* Gives `found` the recipe of its layout. */
void beegfs_write_recipe(struct found_layout *found);

/* A list of targets of either version. Version 8's shows pools, so there it keeps to `pool`, unless
 * that is "". Version 7's list of buddy groups gives each group with its primary target's state. */
scast_status beegfs_targets_parse(struct targets *out, const char *text, const char *pool,
                                  scast_error *err);

/* Version 8's buddy groups whose primary is one of `targets`, each with that one's state. */
scast_status beegfs_groups_parse(struct targets *out, const char *text,
                                 const struct targets *targets, scast_error *err);

/* The client's storage_target_state. */
scast_status beegfs_states_parse(struct targets *out, const char *text, scast_error *err);

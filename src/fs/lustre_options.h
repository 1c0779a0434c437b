/* A layout as the options of lfs setstripe, and back. */
#pragma once

#include "fs/driver.h"

/* Adds the options, with sizes as people type them, or says why Lustre would refuse them. */
scast_status lfs_add_options(struct words *words, const struct layout *layout, scast_error *err);

/* The recipe of a layout: the same options, with sizes in bytes. `is_composite` keeps the -E of a
 * layout that has only one component. */
void lfs_recipe_write(char recipe[RECIPE_SIZE], const struct layout *layout, bool is_composite);

/* Adds the options of a stored recipe, after checking that they are only such. `*names_pool` says
 * whether one is -p. */
scast_status lfs_recipe_read(struct words *words, bool *names_pool, const char *recipe,
                             scast_error *err);

/* A layout as the options of lfs setstripe, and back. */
#pragma once

#include "fs/driver.h"

/* Adds the options, with sizes as people type them, or says why Lustre would refuse them. */
scast_status lfs_add_options(struct words *words, const struct layout *layout, scast_error *err);

/* Reads names such as "init,prefer". False if one is not known. */
bool lfs_flags_parse(uint32_t *out, const char *text);

/* The recipe of a layout: the same options, with sizes in bytes. */
scast_status lfs_recipe_write(char recipe[RECIPE_SIZE], const struct layout *layout,
                              scast_error *err);

/* Adds the options of a stored recipe, after checking that they are only such. */
scast_status lfs_recipe_read(struct words *words, const char *recipe, scast_error *err);

/* Reads what lfs and lctl print. Any run of blanks separates words. */
#pragma once

#include "fs/driver.h"

/* `out` starts as {0}. */
scast_status lfs_getstripe_parse(struct found_layout *out, const char *text, bool is_directory,
                                 scast_error *err);
scast_status lfs_df_parse(struct targets *out, const char *text, scast_error *err);

/* These two pass over other file systems than `name`. */
scast_status lfs_osts_parse(struct targets *out, const char *text, const char *name,
                            scast_error *err);
void lctl_servers_parse(struct targets *targets, const char *text, const char *name);

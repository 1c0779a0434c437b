/* Whether a model was measured on the file system, pool and mechanism at hand. */
#pragma once

#include "fs/guard.h"
#include "site/site.h"

/* What runs in a directory of this file system, with the component's pool and mirroring, are
 * recorded under. The site's section or the user's name for the file system counts before its own.
 */
void platform_here(struct platform *out, const struct filesystem *fs,
                   const struct component *component, const struct site *site, bool is_placed);

/* Refuses a model of other resources, and guards against one that was measured elsewhere or
 * otherwise. */
scast_status check_model_fits(const struct platform *platform, const struct platform *here,
                              const struct filesystem *fs, const struct site *site,
                              struct guards *guards, scast_error *err);

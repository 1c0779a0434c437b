/* A proposed default layout, put where the site's present one keeps its data. */
#pragma once

#include "data/layout.h"

/* The pool whose counts a proposal may change: the one that was measured if `present` uses it, and
 * else that of its last component. */
const char *pool_to_restripe(const struct layout *present, const char *measured_pool);

/* `present`, with the stripings of `proposed` over the ranges that lie in that pool. Data-on-MDT
 * and other pools were not measured, so their components stay. Every component ends between two of
 * its stripes, as Lustre demands. `present` may have no components. */
struct layout layout_placed(const struct layout *proposed, const struct layout *present,
                            const char *pool);

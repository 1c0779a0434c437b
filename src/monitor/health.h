/* Which targets are down, full or slow. docs/monitor.md and README.md state the rules. */
#pragma once

#include "fs/driver.h"
#include "monitor/load.h"

/* Call it after each poll, before load_save. It sets each target's health, slowness and peak. A
 * target that comes as HEALTH_DOWN or HEALTH_FULL, because its source says so, stays so.
 *
 * All that it remembers is in `former`, the load of the poll before. At a start that is what
 * load_read gives, or NULL. Nothing of `load` points into it afterwards.
 *
 * `listed` is the latest answer of fs_targets, with the space if the driver reads it, or NULL if
 * there is none. Listed targets that the load lacks are appended to it, in `arena`. */
scast_status health_judge(struct load *load, struct arena *arena, const struct load *former,
                          const struct targets *listed, scast_error *err);

/* The stored load, summed into the cells of a chart. */
#pragma once

#include "collector/store.h"
#include "report/monitor_page.h"

/* The `seconds` up to the load's time, or as much of them as was stored. It has no columns if
 * nothing was. The cells live in `arena`. */
scast_status load_grid_read(struct load_chart *out, struct arena *arena, struct store *store,
                            const struct load *load, double seconds, scast_error *err);

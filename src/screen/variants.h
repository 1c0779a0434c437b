/* Keeps runs with different options from being taken for repeats.
 *
 * A reader gives each run its options in a column `options`, as words with blanks between:
 *
 *   fsync, setalignment=1m   an option, which always counts. Leave out those at their default
 *   file:/scratch/f          a name, which counts only where the results under it differ
 *   unknown                  the run may have options that are not listed
 *
 * It need not compare runs: words that tell no runs of a pattern apart have no effect. */
#pragma once

#include "screen/screening.h"

#define VARIANT_FEATURE "variant"

/* Adds that feature to the runs' schema, if any pattern needs it, and drops unwanted variants. */
scast_status split_variants(struct screening *s, struct arena *arena, scast_error *err);

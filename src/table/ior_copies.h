/* IOR runs that were given more than once: in a job's log and in a file of their own, in two
 * formats, or as rows and again as a summary. */
#pragma once

#include "table/ior_table.h"

/* Gives each copy its `original`, which is the entry that tells most about the run. */
scast_status ior_table_find_copies(struct ior_table *table, scast_error *err);

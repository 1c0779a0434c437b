/* Finds the columns that have no role, but tell of a run: its status, time, options and owner. */
#pragma once

#include "table/table_reader.h"

/* Binds the columns of finished jobs, or refuses such jobs among benchmark runs. It comes before
 * the count is bound, since "targets" may be a list of them. */
void columns_bind_source(struct table_reader *r);

/* Of the columns that no role has taken. */
void columns_bind_records(struct table_reader *r);

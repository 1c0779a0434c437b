/* What a row says of its run beyond the pattern, layout and result, for the screening. */
#pragma once

#include "screen/screening.h"
#include "table/table_reader.h"

/* Of the current row. If its run was planned with more data than it moved, `pattern` gets the
 * planned size, so that it is a repeat of the others that were planned so. */
struct run_record run_record_read(struct pattern *pattern, double mib_s, struct table_reader *r);

/* The table that `import` makes of IOR output. */
#pragma once

#include "output/buffer.h"
#include "table/ior_table.h"

/* Its text is CSV too, since the table is for `train` to read. */
void report_import(struct buffer *buffer, enum format format, const struct ior_table *table);

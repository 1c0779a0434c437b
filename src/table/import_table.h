/* For `import`: the runs of IOR, of other tools and of tables, as one measurement table. */
#pragma once

#include "table/ior_table.h"

/* `out` starts as {0}, and the caller frees it even on failure. It owns its rules and schema. */
scast_status table_import(struct ior_table *out, const char *const *paths, size_t path_count,
                          const struct table_options *options, const struct notes *notes,
                          scast_error *err);

/* Reads back what audit_file.h writes, in any version of the format. */
#pragma once

#include "audit/totals.h"

/* Adds up the JSON files of all shards of one audit. */
scast_status audit_merge(struct audit_totals *totals, const char *const *paths, size_t path_count,
                         scast_error *err);

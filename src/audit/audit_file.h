/* An audit's JSON: a stored format, because the shards of a large audit are merged from it. */
#pragma once

#include "audit/totals.h"
#include "output/buffer.h"

/* Writes ranked totals as JSON, or their applications as CSV. */
void audit_write(struct buffer *buffer, enum format format, const struct audit_totals *totals);

/* Adds up the JSON files of all shards of one audit. */
scast_status audit_merge(struct audit_totals *totals, const char *const *paths, size_t path_count,
                         scast_error *err);

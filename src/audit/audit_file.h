/* An audit's JSON. It is a stored format, because the shards of a large audit are merged from it.
 */
#pragma once

#include "audit/ranking.h"
#include "output/buffer.h"

/* Writes the JSON, or the CSV table of its applications. */
void audit_write(struct buffer *buffer, enum format format, const struct audit_ranking *ranking);

/* Adds up the JSON files of all shards of one audit. */
scast_status audit_merge(struct audit_totals *totals, const char *const *paths, size_t path_count,
                         scast_error *err);

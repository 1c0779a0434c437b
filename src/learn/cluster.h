/* Groups of rows that lie close together. */
#pragma once

#include "base/error.h"
#include "learn/matrix.h"

/* Halves groups across their widest column until there are `max_groups`. With no more rows than
 * that, each row is its own group. */
scast_status cluster_rows(uint32_t *group_of_row, size_t *groups, const struct matrix *x,
                          size_t max_groups, scast_error *err);

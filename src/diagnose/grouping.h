/* Sorts a job's files into groups that behave alike. */
#pragma once

#include "diagnose/file_use.h"

/* Gives each use the number of its group, below `*group_count`. Uses are alike if they agree in
 * operation, API, sharing, stripe count and (where each file shows it) spatiality, if their
 * directories differ only in digits, and if no gap of eightfold separates their requests or sizes.
 */
scast_status group_uses(uint32_t *group_of, size_t *group_count, const struct file_use *uses,
                        size_t use_count, const struct darshan_log *log, scast_error *err);

/* The mount that a path lies under, or NULL. */
const struct mount *log_mount_of(const struct darshan_log *log, const char *path);

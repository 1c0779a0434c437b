/* Telling a copy of a log from another log, whatever the two are named. */
#pragma once

#include "darshan/jobs.h"

/* The same for each copy, even one that was packed differently. */
uint64_t log_digest(const struct darshan_log *log);

/* Takes the copies out of the marks of one-process logs, and leaves them in no set order. Two
 * processes may well do just the same, so logs whose names give different pids are no copies. */
scast_status drop_copies(struct log_mark *marks, size_t *count, size_t threads, scast_error *err);

/* The records of POSIX, MPI-IO and STDIO, summed for each file. */
#pragma once

#include "darshan/log_reader.h"

void log_read_counters(struct log_reader *r, enum module level);

/* Completes the totals, once all records are read. */
void log_add_slowest_ranks(struct log_reader *r);

/* The records of POSIX, MPI-IO and STDIO, summed for each file. */
#ifndef DARSHAN_COUNTERS_H
#define DARSHAN_COUNTERS_H

#include "darshan/log_reader.h"

void log_read_counters(struct log_reader *r, enum module level);

#endif

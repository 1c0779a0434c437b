/* The names that darshan-parser prints for the counters of POSIX, MPI-IO and STDIO. */
#pragma once

#include "darshan/darshan.h"

/* Without the prefix of the module, between blanks, in the order of its newest record. Those that
 * begin with F_ are floating-point numbers. */
const char *counter_names(enum module level);

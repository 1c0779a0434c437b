/* The regions that add to the files that the counters made: names, layouts, HDF5, hosts and DXT
 * traces. */
#pragma once

#include "darshan/log_reader.h"

void log_read_names(struct log_reader *r);
void log_read_lustre(struct log_reader *r, enum module module);
void log_read_hdf5_files(struct log_reader *r, enum module module);
void log_read_hdf5_datasets(struct log_reader *r, enum module module);
void log_read_apmpi(struct log_reader *r, enum module module);
void log_read_trace(struct log_reader *r, enum module module);

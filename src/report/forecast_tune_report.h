/* The view of `forecast tune`: the proposed settings, and how to set the chosen ones. */
#pragma once

#include "forecast/tuning.h"
#include "output/buffer.h"

/* `fs_types` has a bit for each file system whose layout command is to be shown. */
void report_tuning(struct buffer *buffer, enum format format, const struct tuning *tuning,
                   const char *directory, unsigned fs_types);

/* The job's MPI-IO hints, as a file for $ROMIO_HINTS. */
void write_hint_file(struct buffer *buffer, const struct io_job *job);

/* The header, which locates the regions, and the job's own region. */
#pragma once

#include "darshan/log_reader.h"

/* Whether the first bytes of a file have Darshan's magic number, in either byte order. */
bool darshan_has_mark(const char *start, size_t size);

scast_status log_read_header(struct log_reader *r, scast_error *err);

/* The bytes of a log. It is read in place, unless it is a pipe or an archive gzipped it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* A log is in memory if `bytes` is not NULL, else in an open file. */
struct log_source {
    int fd;
    uint8_t *bytes;
    uint64_t size;
};

/* The caller closes the source even on failure. */
scast_status log_source_open(struct log_source *out, const char *path, scast_error *err);
void log_source_close(struct log_source *source);

scast_status log_source_read_at(const struct log_source *source, void *out, size_t size,
                                uint64_t offset, scast_error *err);

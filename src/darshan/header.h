/* The header, which locates the regions, and the job's own region. */
#pragma once

#include "darshan/log_reader.h"

/* Whether the first bytes of a file have Darshan's magic number, in either byte order. */
bool darshan_has_mark(const char *start, size_t size);

/* Adds what one file has of a module to the job's list. */
void log_list_module(struct darshan_log *log, enum module module, const struct module_entry *entry);

/* Splits `command`, which has the command line and then a line "type<tab>path" for each mount. */
void log_split_mounts(struct darshan_log *log);

scast_status log_read_header(struct log_reader *r, scast_error *err);

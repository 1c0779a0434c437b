/* Reads what OrangeFS and its tools tell. A server is one target. Servers have no numbers, so they
 * get their places in the list. */
#pragma once

#include "fs/driver.h"

scast_status pvfs2_statfs_parse(struct targets *out, const char *text, scast_error *err);

/* The first server that a tool's errors name as not answering, or "". */
struct phrase pvfs2_silent_server(const char *errors);

/* The data servers of the configuration. Those that `errors` name in that way are down. */
scast_status pvfs2_ping_parse(struct targets *out, const char *text, const char *errors,
                              scast_error *err);

/* `out` starts as {0}. */
scast_status pvfs2_viewdist_parse(struct found_layout *out, const char *text, scast_error *err);

/* From a file's encoded distribution; 0 if that has no one strip size. */
uint64_t pvfs2_strip_size(const unsigned char *distribution, size_t size);

/* The binary form of a Lustre layout, as in the attribute lustre.lov. It is in the host's byte
 * order. */
#pragma once

#include "fs/driver.h"

enum { LOV_PLAIN_SIZE = 48 };

/* The bytes that a directory's layout at the start of a buffer takes, by its own account. */
size_t lov_size(const unsigned char *bytes, size_t available);

/* `out` starts as {0}. */
scast_status lov_parse(struct found_layout *out, const unsigned char *bytes, size_t size,
                       bool is_directory, scast_error *err);

/* A plain layout with the count and the pool of that component. */
void lov_write_plain(unsigned char out[LOV_PLAIN_SIZE], const struct component *component);

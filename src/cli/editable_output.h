/* Outputs that users go on to edit, such as tables. Being of the same kind is not enough for these
 * to be replaced, as they may hold lines that exist nowhere else. */
#pragma once

#include "base/error.h"
#include "output/buffer.h"

/* As save_buffer, for a path that has passed check_output. The file must be just as an earlier call
 * wrote it, or hold only lines of `source`, which is the text that the output was made from. */
scast_status save_editable(struct buffer *buffer, const struct buffer *source, const char *path,
                           scast_error *err);

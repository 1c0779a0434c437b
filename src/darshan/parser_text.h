/* The text of darshan-parser, as people paste it. It is turned back into records, which are then
 * read like those of any log. */
#pragma once

#include "darshan/log_reader.h"

/* Takes the place of log_read_header, and leaves the records as the reader's open file. */
scast_status log_read_text(struct log_reader *r, scast_error *err);

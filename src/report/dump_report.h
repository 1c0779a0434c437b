/* The view of `monitor read`. */
#pragma once

#include "monitor/dump_entries.h"
#include "output/buffer.h"

void report_dump(struct buffer *buffer, enum format format, const struct dump_entries *dump);

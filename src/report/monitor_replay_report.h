/* The result of `monitor replay`. */
#pragma once

#include "monitor/table_replay.h"
#include "output/buffer.h"

/* `flush` prints and empties the buffer, so that a long table's result is never held whole. */
scast_status report_monitor_replay(struct buffer *buffer, enum format format,
                                   const struct table_replay *replay,
                                   scast_status (*flush)(struct buffer *, scast_error *),
                                   scast_error *err);

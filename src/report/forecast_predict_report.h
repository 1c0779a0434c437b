/* The views of `forecast predict`. */
#pragma once

#include "forecast/stream.h"
#include "output/buffer.h"

/* A row for each step that lies wholly within its job. `flush` prints and empties the buffer, and
 * is called now and then for JSON and CSV. Text is kept to the end, to be aligned. */
scast_status report_forecasts(struct buffer *buffer, enum format format,
                              const struct timeline *timeline,
                              const struct step_forecast *forecasts,
                              scast_status (*flush)(struct buffer *, scast_error *),
                              scast_error *err);

/* One line of JSON. */
void report_stream_reply(struct buffer *buffer, const struct stream_reply *reply);

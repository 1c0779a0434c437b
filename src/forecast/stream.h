/* The events of `forecast predict --stream`: lines of UTF-8 JSON, as in docs/forecast.md. */
#pragma once

#include <stdio.h>

#include "forecast/predictor.h"

/* The answer to a "forecast" event, or to a line that was refused. */
struct stream_reply {
    size_t line;
    const char *error; /* printable; or NULL, and then the predictor's jobs have their forecasts */
    const struct predictor *predictor;
};

typedef scast_status stream_send(void *context, const struct stream_reply *reply, scast_error *err);

/* Reads to the end. A bad line stops nothing, because the reader depends on the later forecasts,
 * but it makes the result a failure. */
scast_status stream_serve(const struct forecaster *model, FILE *input, stream_send *send,
                          void *context, scast_error *err);

#ifndef TESTS_FUZZ_STREAM_H
#define TESTS_FUZZ_STREAM_H

#include "fuzz/fuzz.h"
#include "report/forecast_predict_report.h"

static inline scast_status keep_reply(void *buffer, const struct stream_reply *reply,
                                      scast_error *err)
{
    (void)err;
    report_stream_reply(buffer, reply);
    return SCAST_OK;
}

/* Any forecaster that loads must take any bytes as its events. */
static inline void stream_lines(const struct forecaster *model, const void *bytes, size_t size)
{
    struct buffer buffer = {0};
    FILE *input = fopen(input_as_file(bytes, size).text, "r");
    insist(input);
    scast_status status = stream_serve(model, input, keep_reply, &buffer, NULL);
    insist(fclose(input) == 0 && (status == SCAST_OK || status == SCAST_EINPUT));
    insist_on_plain_text(&buffer);
}

#endif

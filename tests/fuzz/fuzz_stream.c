/* Reads the input as the events of `forecast predict --stream`. */
#include "fuzz/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct forecaster *model;
    insist(model ||
           forecaster_load(&model, FIXTURES "/forecasters/v1-shared.model", NULL) == SCAST_OK);
    stream_lines(model, data, size);
    return 0;
}

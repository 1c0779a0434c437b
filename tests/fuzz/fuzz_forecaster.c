/* Loads the input as a forecaster. */
#include "fuzz/stream.h"
#include "report/forecast_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct forecaster *model = calloc(1, sizeof *model);
    insist(model);
    if (container_unpack(model, &model->arena, &FORECASTER_KIND, mended_container(data, size), size,
                         NULL) == SCAST_OK) {
        struct buffer buffer = {0};
        report_forecaster(&buffer, FORMAT_TEXT, model, NULL);
        insist_on_plain_text(&buffer);
        char lines[] = "{\"event\": \"start\", \"job\": 1, \"start_s\": 0, \"targets\": [0, 2]}\n"
                       "{\"event\": \"forecast\", \"time_s\": 0}\n";
        stream_lines(model, lines, strlen(lines));
    }
    forecaster_free(model);
    return 0;
}

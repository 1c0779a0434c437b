/* Loads the input as a model. */
#include "fuzz/fuzz.h"
#include "report/model_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned char *bytes = mended_container(data, size);
    struct model *model = calloc(1, sizeof *model);
    insist(model);
    if (container_unpack(model, &model->arena, &MODEL_KIND, bytes, size, NULL) == SCAST_OK) {
        struct buffer buffer = {0};
        report_model(&buffer, FORMAT_TEXT, model);
        buffer_free(&buffer);
        ask_and_print(model);
    }
    model_free(model);
    return 0;
}

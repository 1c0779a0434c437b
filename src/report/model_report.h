/* What a model is: its origin, the range of its measurements, and its held-out score. */
#pragma once

#include "model/model.h"
#include "report/fields.h"

void report_model(struct buffer *buffer, enum format format, const struct model *model);

/* A paragraph to follow advice: where the model came from, and its held-out score. */
void write_model_summary(struct buffer *buffer, const struct model *model);

json_t *json_model(const struct model *model);

/* "filesystem scratch, pool flash", or "". */
struct phrase origin_shown(const struct platform *platform);

/* The view of a forecaster, for `forecast train` and `describe`. */
#pragma once

#include "forecast/forecaster.h"
#include "output/document.h"

/* Such as "settings, targets". */
const char *knowledge_shown(unsigned knows);

/* `samples` is NULL for a model that was loaded, as by `describe`. */
void report_forecaster(struct buffer *buffer, enum format format, const struct forecaster *model,
                       const struct samples *samples);

/* How many samples there were, and what was left out. */
struct phrase samples_shown(const struct samples *samples);

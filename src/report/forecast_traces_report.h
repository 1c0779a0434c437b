/* The views of `forecast collect` and `forecast import`, which make traces. */
#pragma once

#include "campaign/collection.h"
#include "forecast/trace_import.h"
#include "output/buffer.h"

void report_collection(struct buffer *buffer, enum format format,
                       const struct collection *collection);

/* A dry run. `space` is the text of a preset, or NULL. */
void report_collection_estimate(struct buffer *buffer, enum format format,
                                const struct collection *collection,
                                const struct campaign_estimate *outline, const char *space);
void report_trace_import(struct buffer *buffer, enum format format,
                         const struct trace_import *import, const char *folder);

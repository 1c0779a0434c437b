/* The views of `forecast evaluate`. All evaluations in a `list` are of the same samples. */
#pragma once

#include "forecast/evaluation.h"
#include "output/buffer.h"

/* Table II of He et al., with our model and the baselines beside theirs. */
void report_evaluations(struct buffer *buffer, enum format format,
                        const struct forecast_evaluation *list, size_t count);

/* An HTML page with those tables, and with the paper's Figures 7 and 8. */
void write_forecast_page(struct buffer *buffer, const struct forecast_evaluation *list,
                         size_t count, const char *sources);

/* Fits the weights, the range and the mean of a mixture to the experts' held-out forecasts. */
#pragma once

#include "forecast/combination.h"

/* One sample, as forecast by experts that were not trained on it. All in logarithms. */
struct held_out_row {
    float measured;
    float experts[EXPERTS], penalties[EXPERTS];
    float forecast, below, above;   /* combined, with the two halves of its range */
    struct residual_pair residuals; /* `now` is NAN unless a rate came in this step */
    uint8_t knows, placement, situation;
};

struct held_out_rows {
    const struct held_out_row **list;
    size_t count;
};

/* Sets the weights, bias and width for the least relative error. The weights start from `prior`,
 * and stay near it while the rows are few; one that is 0 there stays 0. `*error` gets the sum of
 * the rows' errors. */
scast_status mixture_fit_weights(struct mixture *out, double *error, const double prior[EXPERTS],
                                 struct held_out_rows rows, double learning_rate, scast_error *err);

/* Calibrates the range and the mean, from rows that were forecast with `below` and `above` at 1. */
scast_status mixture_fit_range(struct mixture *out, struct held_out_rows rows, scast_error *err);

/* A chart's axis, with a range and ticks that suit the data. */
#pragma once

#include "output/chart.h"

enum { MAX_TICKS = 24 };

#define LETTER_WIDTH 6.6 /* the mean, in pixels, at the size of a chart's text */

struct fitted_axis {
    enum scale scale;
    double low, high;  /* after the scale's transformation */
    double start, end; /* the pixels of low and high */
    size_t tick_count;
    double ticks[MAX_TICKS];
};

struct fitted_axis axis_fit(const struct chart *chart, bool of_x, double start, double end);
double axis_pixel(const struct fitted_axis *fitted, double value);
struct phrase axis_tick_shown(const struct fitted_axis *fitted, double value);

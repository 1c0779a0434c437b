/* What every kind of chart is drawn with: axes, lines, text and the frame of a figure. */
#pragma once

#include "output/chart.h"

/* In pixels: the size of a plot and the edges of its frame, then the parts of a bar chart. */
enum { CANVAS_WIDTH = 350, HEIGHT = 240, TOP = 10, BOTTOM = HEIGHT - 40, LEFT = 56 };
enum { RIGHT = CANVAS_WIDTH - 16, ROW = 17, HEADING = 21, VALUES_WIDTH = 50 };

enum { MAX_LABELS = 24, MAX_LETTERS = 22, MAX_TICKS = 24 };

#define RING_STYLE "fill=\"none\" stroke=\"%s\" stroke-width=\"2\""
#define LETTER_WIDTH 6.6 /* the mean, in pixels, at the size of a chart's text */

/* An axis with a range and ticks that suit the data. */
struct fitted_axis {
    enum scale scale;
    double low, high;  /* after the scale's transformation */
    double start, end; /* the pixels of low and high */
    double time_step;  /* between the ticks of SCALE_TIME */
    size_t tick_count;
    double ticks[MAX_TICKS];
};

extern const char *const COLOUR_CODES[COLOURS];

double axis_pixel(const struct fitted_axis *fitted, double value);

/* For the data of a chart, between two pixels. */
struct fitted_axis axis_fit(const struct chart *chart, bool of_x, double start, double end);
struct phrase axis_tick_shown(const struct fitted_axis *fitted, double value);
void canvas_line(struct buffer *buffer, double x1, double y1, double x2, double y2,
                 const char *colour);
void canvas_symbol(struct buffer *buffer, enum colour colour, double x, double y);

/* `anchor` is start, middle or end. Text of more than `most` letters is cut short. */
void canvas_text(struct buffer *buffer, double x, double y, const char *anchor, const char *text,
                 size_t most);

/* The ticks and the title of a horizontal axis, with grid lines that run up to `top`. */
void canvas_bottom_axis(struct buffer *buffer, const struct fitted_axis *fitted, const char *title,
                        double top, double bottom);
void canvas_side_title(struct buffer *buffer, const char *title);

/* If there is nothing to draw, frees the chart and returns false. */
bool canvas_begin(struct buffer *buffer, struct chart *chart, double height);
void canvas_end(struct buffer *buffer, struct chart *chart);

/* In place of canvas_end, for a caller that has ended the SVG and written a legend of its own. */
void canvas_close(struct buffer *buffer, struct chart *chart);

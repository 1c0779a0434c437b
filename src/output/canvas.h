/* What plots and bar charts share. Private to them. */
#ifndef OUTPUT_CANVAS_H
#define OUTPUT_CANVAS_H

#include "output/chart.h"

enum { CANVAS_WIDTH = 350, MAX_TICKS = 24 };

#define LETTER_WIDTH 6.6 /* about, at the size of a chart's text */

/* An axis, fitted to the data and laid between two pixels. */
struct ruler {
    enum scale scale;
    double low, high; /* after the scale's transformation */
    double start, end;
    size_t tick_count;
    double ticks[MAX_TICKS];
};

struct ruler ruler_make(const struct chart *chart, bool of_x, double start, double end);
double ruler_place(const struct ruler *ruler, double value);
struct phrase tick_shown(const struct ruler *ruler, double value);

const char *colour_code(enum colour colour);

/* False if there is nothing to draw, and then the chart is freed. */
bool canvas_begin(struct buffer *buffer, struct chart *chart, double height);
void canvas_end(struct buffer *buffer, struct chart *chart);

void canvas_line(struct buffer *buffer, double x1, double y1, double x2, double y2,
                 const char *colour);
void canvas_symbol(struct buffer *buffer, enum colour colour, double x, double y);

/* `anchor` is start, middle or end. Text of more than `most` letters is cut short. */
void canvas_text(struct buffer *buffer, double x, double y, const char *anchor, const char *text,
                 size_t most);

/* The ticks and the title of a horizontal axis, with lines that run up to `top`. */
void canvas_bottom_axis(struct buffer *buffer, const struct ruler *ruler, const char *title,
                        double top, double bottom);

#endif

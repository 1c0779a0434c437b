/* Charts, as inline SVG. All have one width, so that their text has one size on any screen. */
#pragma once

#include "output/html.h"

/* After Okabe and Ito, for readers who are colour-blind. Each also has a shape of its own. */
enum colour { BLUE, ORANGE, GREEN, PURPLE, VERMILLION, SKY, GREY, BLACK, COLOURS };

enum scale {
    SCALE_LINEAR,  /* always includes 0 */
    SCALE_PERCENT, /* linear, with shares shown as percentages */
    SCALE_LOG,
    SCALE_COUNTS, /* logarithmic, with a tick at each count in the data */
    SCALE_TIME,   /* seconds since 1970, shown in UTC; only for x */
};

enum mark {
    MARK_LINE,   /* with a symbol at each point, and a whisker from low to high */
    MARK_STROKE, /* a bare line */
    MARK_DASHES,
    MARK_STEPS,
    MARK_SYMBOLS,
    MARK_SPECKS, /* for hundreds of points */
    MARK_RING,   /* to point at a symbol */
    MARK_BAND,   /* from low to high */
    MARK_BOXES,  /* a box from low to high, a line at y, and whiskers to least and most */
    MARK_ARROWS, /* from the origin, with a label */
    MARK_BARS,   /* only in a bar chart; from 0 to y, of which `part` is pale */
};

enum { MAX_SERIES = 32 };

struct chart_axis {
    struct phrase title; /* with the unit */
    enum scale scale;
    double low, high; /* a range to cover besides the data, unless they are equal */
};

struct datum {
    double x, y;
    double low, high; /* an interval, unless they are equal */
    double least, most, part;
    const char *label;   /* copied */
    const char *heading; /* of a group of bars that starts here; or NULL */
    size_t series;       /* set by chart_add */
};

/* The caller sets the titles, the axes and the legend, and leaves the rest at zero. */
struct chart {
    struct phrase title, subtitle;
    struct chart_axis x, y;
    enum { LEGEND_OWN, LEGEND_SHARED, LEGEND_NONE } legend; /* a shared one stands above its row */

    struct arena arena;
    size_t series_count, count, capacity;
    struct series {
        const char *name; /* NULL keeps it out of the legend */
        enum mark mark;
        enum colour colour;
    } series[MAX_SERIES];
    struct datum *data;
};

struct chart_axis axis_of(const char *title, enum scale scale);
struct chart plot_chart(const char *title, const char *subtitle, struct chart_axis x,
                        struct chart_axis y);
struct chart bar_chart(const char *title, const char *subtitle, struct chart_axis axis);

/* Data goes to the last series. A datum without a finite x and y is dropped. */
void chart_series(struct chart *chart, const char *name, enum mark mark, enum colour colour);
void chart_add(struct chart *chart, struct datum datum);
void chart_add_point(struct chart *chart, double x, double y);
void chart_add_range(struct chart *chart, double x, double y, double low, double high);
void chart_add_box(struct chart *chart, double x, struct quartiles q);

/* A bar in a colour of its own, with no entry in the legend. */
void chart_add_bar(struct chart *chart, enum colour colour, struct datum datum);

/* Draws the chart with two axes, or as horizontal bars along the axis y. Either call frees the
 * chart, and writes nothing if it has no data. */
void draw_plot(struct buffer *buffer, struct chart *chart);
void draw_bars(struct buffer *buffer, struct chart *chart, enum style of_values);

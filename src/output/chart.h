/* Charts, as inline SVG. All have one width, so that their text has one size on any screen. */
#ifndef OUTPUT_CHART_H
#define OUTPUT_CHART_H

#include "output/html.h"

/* After Okabe and Ito, for readers who are colour-blind. Each also has a shape of its own. */
enum colour { BLUE, ORANGE, GREEN, PURPLE, VERMILLION, SKY, GREY, BLACK, COLOURS };

enum scale {
    SCALE_LINEAR,  /* always with 0 */
    SCALE_PERCENT, /* the same, of shares */
    SCALE_LOG,
    SCALE_COUNTS, /* by ratio, with a tick at each count in the data */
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
    double low, high; /* it covers these too, if they differ */
};

struct datum {
    double x, y;
    double low, high; /* none if they are equal */
    double least, most, part;
    const char *label;   /* copied */
    const char *heading; /* of a group of bars that starts here; or NULL */
    size_t series;       /* set by chart_add */
};

/* Starts with the first four set. */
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

/* Data goes to the last series. A datum without a finite x and y is dropped. */
void chart_series(struct chart *chart, const char *name, enum mark mark, enum colour colour);
void chart_add(struct chart *chart, struct datum datum);

/* A bar in a colour of its own, with no entry in the legend. */
void chart_add_bar(struct chart *chart, enum colour colour, struct datum datum);

/* plot.c, and bars.c for horizontal bars, which use the axis y. Both free the chart, and write
 * nothing if it has no data. */
void draw_plot(struct buffer *buffer, struct chart *chart);
void draw_bars(struct buffer *buffer, struct chart *chart, enum style of_values);

#endif

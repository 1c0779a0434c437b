/* Horizontal bars, which leave room for names. Each has its value in a column on the right. */
#include <string.h>

#include "output/canvas.h"

enum { ROW = 17, HEADING = 21, MAX_LETTERS = 22, VALUES_WIDTH = 50 };

static void draw_bar(struct buffer *buffer, const struct ruler *ruler, const char *colour,
                     const struct datum *d, double top)
{
    double zero = ruler_place(ruler, 0);
    double solid = ruler_place(ruler, d->y - d->part);
    buffer_add(buffer, "<path d=\"M%.1f %.1fH%.1fv11H%.1fz\" fill=\"%s\"/>", zero, top + 3, solid,
               zero, colour);
    if (d->part > 0)
        buffer_add(buffer, "<path d=\"M%.1f %.1fH%.1fv11H%.1fz\" fill=\"%s\" opacity=\".4\"/>",
                   solid, top + 3, ruler_place(ruler, d->y), solid, colour);
    if (d->low != d->high)
        canvas_line(buffer, ruler_place(ruler, d->low), top + 8.5, ruler_place(ruler, d->high),
                    top + 8.5, colour_code(BLACK));
}

void draw_bars(struct buffer *buffer, struct chart *chart, enum style of_values)
{
    double bottom = 2;
    size_t letters = 0;
    for (const struct datum *d = chart->data; d < chart->data + chart->count; d++) {
        bottom += ROW + (d->heading ? HEADING : 0);
        letters = size_max(letters, d->label ? size_min(strlen(d->label), MAX_LETTERS) : 0);
    }
    if (!canvas_begin(buffer, chart, bottom + 42))
        return;
    double left = larger(LETTER_WIDTH * (double)letters + 12, 20);
    struct ruler ruler = ruler_make(chart, false, left, CANVAS_WIDTH - VALUES_WIDTH);
    canvas_bottom_axis(buffer, &ruler, chart->y.title.text, 0, bottom + 2);
    double top = 2;
    for (const struct datum *d = chart->data; d < chart->data + chart->count; d++) {
        if (d->heading) {
            buffer_add(buffer,
                       "<path d=\"M0 %.1fh%dv%dH0z\" fill=\"#fff\"/><g font-weight=\"700\">",
                       top - 2, CANVAS_WIDTH, HEADING);
            canvas_text(buffer, 0, top + HEADING - 5, "start", d->heading, 44);
            buffer_add(buffer, "</g>");
            top += HEADING;
        }
        draw_bar(buffer, &ruler, colour_code(chart->series[d->series].colour), d, top);
        canvas_text(buffer, left - 6, top + 13, "end", d->label ? d->label : "", MAX_LETTERS);
        canvas_text(buffer, CANVAS_WIDTH - 2, top + 13, "end", number_shown(of_values, d->y).text,
                    8);
        top += ROW;
    }
    canvas_end(buffer, chart);
}

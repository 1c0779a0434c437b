/* Charts with two axes. */
#include <string.h>

#include "output/canvas.h"

enum {
    HEIGHT = 240,
    TOP = 10,
    BOTTOM = HEIGHT - 40,
    LEFT = 56,
    RIGHT = CANVAS_WIDTH - 16,
    MAX_LABELS = 24
};

struct plot {
    struct buffer *buffer;
    struct ruler x, y;
    size_t label_count;
    struct label {
        double left, right, y;
    } labels[MAX_LABELS];
};

static void add_point(const struct plot *p, char command, double x, double y)
{
    buffer_add(p->buffer, "%c%.1f %.1f", command, ruler_place(&p->x, x), ruler_place(&p->y, y));
}

static void draw_path(const struct plot *p, const struct series *s, const struct datum *first,
                      const struct datum *end)
{
    bool is_band = s->mark == MARK_BAND;
    buffer_add(p->buffer, "<path d=\"");
    for (const struct datum *d = first; d < end; d++) {
        if (s->mark == MARK_STEPS && d > first)
            add_point(p, 'L', d->x, d[-1].y);
        add_point(p, d > first ? 'L' : 'M', d->x, is_band && d->low != d->high ? d->high : d->y);
    }
    for (const struct datum *d = end; is_band && d-- > first;)
        add_point(p, 'L', d->x, d->low != d->high ? d->low : d->y);
    if (is_band)
        buffer_add(p->buffer, "\" fill=\"%s\" opacity=\".25\"/>", colour_code(s->colour));
    else
        buffer_add(p->buffer, "\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.8\"%s/>",
                   colour_code(s->colour),
                   s->mark == MARK_DASHES ? " stroke-dasharray=\"5 3\"" : "");
}

static void draw_box(const struct plot *p, const char *colour, const struct datum *d, double half)
{
    double x = ruler_place(&p->x, d->x);
    canvas_line(p->buffer, x, ruler_place(&p->y, d->least), x, ruler_place(&p->y, d->most), colour);
    buffer_add(p->buffer,
               "<path d=\"M%.1f %.1fh%.1fV%.1fh%.1fz\" fill=\"#dbe9f3\" stroke=\"%s\"/>"
               "<path d=\"M%.1f %.1fh%.1f\" stroke=\"%s\" stroke-width=\"3\"/>",
               x - half, ruler_place(&p->y, d->low), 2 * half, ruler_place(&p->y, d->high),
               -2 * half, colour, x - half, ruler_place(&p->y, d->y), 2 * half, colour);
}

static bool is_taken(const struct plot *p, struct label label)
{
    for (const struct label *other = p->labels; other < p->labels + p->label_count; other++)
        if (label.left < other->right && other->left < label.right && fabs(label.y - other->y) < 13)
            return true;
    return false;
}

/* Its label takes the nearest free line. */
static void draw_arrow(struct plot *p, enum colour colour, const struct datum *d)
{
    double x = ruler_place(&p->x, d->x);
    double y = ruler_place(&p->y, d->y);
    canvas_line(p->buffer, ruler_place(&p->x, 0), ruler_place(&p->y, 0), x, y, colour_code(colour));
    canvas_symbol(p->buffer, colour, x, y);
    double width = LETTER_WIDTH * (double)size_min(strlen(d->label), 20);
    bool is_steep = fabs(d->y) > 2 * fabs(d->x);
    double left = larger(smaller(is_steep ? x + 7 : x - width / 2, CANVAS_WIDTH - width), LEFT + 2);
    for (int step = 0; step < 16 && p->label_count < MAX_LABELS; step++) {
        int lines = (step + 1) / 2 * (step % 2 ? 1 : -1);
        struct label label = {left, left + width,
                              y +
                                  (is_steep   ? 4
                                   : d->y < 0 ? 15
                                              : -7) +
                                  13 * lines};
        if (label.y > TOP + 2 && label.y < BOTTOM - 1 && !is_taken(p, label)) {
            p->labels[p->label_count++] = label;
            canvas_text(p->buffer, left + width / 2, label.y, "middle", d->label, 20);
            return;
        }
    }
}

static void draw_series(struct plot *p, const struct series *s, const struct datum *first,
                        const struct datum *end)
{
    const char *colour = colour_code(s->colour);
    if (s->mark <= MARK_STEPS || s->mark == MARK_BAND)
        draw_path(p, s, first, end);
    double half = 9;
    for (const struct datum *d = first + 1; d < end; d++)
        half = larger(
            smaller(half, 0.38 * (ruler_place(&p->x, d->x) - ruler_place(&p->x, d[-1].x))), 1);
    for (const struct datum *d = first; d < end; d++) {
        double x = ruler_place(&p->x, d->x);
        double y = ruler_place(&p->y, d->y);
        if (s->mark == MARK_LINE && d->low != d->high)
            canvas_line(p->buffer, x, ruler_place(&p->y, d->low), x, ruler_place(&p->y, d->high),
                        colour);
        if (s->mark == MARK_LINE || s->mark == MARK_SYMBOLS || s->mark == MARK_STEPS)
            canvas_symbol(p->buffer, s->colour, x, y);
        else if (s->mark == MARK_SPECKS)
            buffer_add(p->buffer,
                       "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"1.7\" fill=\"%s\" opacity=\".5\"/>", x,
                       y, colour);
        else if (s->mark == MARK_RING)
            buffer_add(p->buffer,
                       "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"7\" fill=\"none\" stroke=\"%s\" "
                       "stroke-width=\"2\"/>",
                       x, y, colour);
        else if (s->mark == MARK_BOXES)
            draw_box(p, colour, d, half);
        else if (s->mark == MARK_ARROWS)
            draw_arrow(p, s->colour, d);
    }
}

void draw_plot(struct buffer *buffer, struct chart *chart)
{
    if (!canvas_begin(buffer, chart, HEIGHT))
        return;
    struct plot p = {buffer, ruler_make(chart, true, LEFT, RIGHT),
                     ruler_make(chart, false, BOTTOM, TOP)};
    canvas_bottom_axis(buffer, &p.x, chart->x.title.text, TOP, BOTTOM);
    for (size_t i = 0; i < p.y.tick_count; i++) {
        double y = ruler_place(&p.y, p.y.ticks[i]);
        canvas_line(buffer, LEFT - 3, y, RIGHT, y, p.y.ticks[i] == 0 ? "#8994a0" : "#e6eaee");
        canvas_text(buffer, LEFT - 6, y + 4, "end", tick_shown(&p.y, p.y.ticks[i]).text, 7);
    }
    buffer_add(buffer, "<g transform=\"translate(12 %d) rotate(-90)\">", (TOP + BOTTOM) / 2);
    canvas_text(buffer, 0, 0, "middle", chart->y.title.text, 33);
    buffer_add(buffer, "</g>");
    const struct datum *last = chart->data + chart->count;
    for (const struct datum *first = chart->data, *end = first; first < last; first = end) {
        while (end < last && end->series == first->series)
            end++;
        draw_series(&p, &chart->series[first->series], first, end);
    }
    canvas_end(buffer, chart);
}

#include "output/chart.h"

#include <string.h>

#include "output/canvas.h"

struct chart_axis axis_of(const char *title, enum scale scale)
{
    return (struct chart_axis){.title = phrase_of("%s", title), .scale = scale};
}

struct chart plot_chart(const char *title, const char *subtitle, struct chart_axis x,
                        struct chart_axis y)
{
    return (struct chart){
        .title = phrase_of("%s", title), .subtitle = phrase_of("%s", subtitle), .x = x, .y = y};
}

struct chart bar_chart(const char *title, const char *subtitle, struct chart_axis axis)
{
    return plot_chart(title, subtitle, axis_of("", SCALE_LINEAR), axis);
}

void chart_series(struct chart *chart, const char *name, enum mark mark, enum colour colour)
{
    if (chart->series_count < MAX_SERIES)
        chart->series[chart->series_count++] = (struct series){
            .name = name ? arena_text(&chart->arena, name) : NULL, .mark = mark, .colour = colour};
}

static void add_to(struct chart *chart, size_t series, struct datum datum)
{
    if (!isfinite(datum.x) || !isfinite(datum.y))
        return;
    if (!isfinite(datum.low) || !isfinite(datum.high))
        datum.low = datum.high = 0;
    datum.series = series;
    datum.label = datum.label ? arena_text(&chart->arena, datum.label) : NULL;
    datum.heading = datum.heading ? arena_text(&chart->arena, datum.heading) : NULL;
    if (array_reserve(&chart->data, &chart->capacity, chart->count + 1, sizeof datum))
        chart->data[chart->count++] = datum;
    else
        chart->arena.failed = true;
}

void chart_add(struct chart *chart, struct datum datum)
{
    add_to(chart, chart->series_count - 1, datum);
}

void chart_add_bar(struct chart *chart, enum colour colour, struct datum datum)
{
    size_t at = 0;
    while (at < chart->series_count && chart->series[at].colour != colour)
        at++;
    if (at == chart->series_count)
        chart_series(chart, NULL, MARK_BARS, colour);
    add_to(chart, at, datum);
}

void chart_add_point(struct chart *chart, double x, double y)
{
    chart_add(chart, (struct datum){.x = x, .y = y});
}

void chart_add_range(struct chart *chart, double x, double y, double low, double high)
{
    chart_add(chart, (struct datum){.x = x, .y = y, .low = low, .high = high});
}

void chart_add_box(struct chart *chart, double x, struct quartiles q)
{
    struct datum box = {
        .x = x, .y = q.median, .low = q.lower, .high = q.upper, .least = q.least, .most = q.most};
    chart_add(chart, box);
}

struct plot {
    struct buffer *buffer;
    struct fitted_axis x, y;
    size_t label_count;
    struct label_box {
        double left, right, y;
    } labels[MAX_LABELS];
};

static void add_point(const struct plot *p, char command, double x, double y)
{
    buffer_add(p->buffer, "%c%.1f %.1f", command, axis_pixel(&p->x, x), axis_pixel(&p->y, y));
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
        buffer_add(p->buffer, "\" fill=\"%s\" opacity=\".25\"/>", COLOUR_CODES[s->colour]);
    else
        buffer_add(p->buffer, "\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.8\"%s/>",
                   COLOUR_CODES[s->colour],
                   s->mark == MARK_DASHES ? " stroke-dasharray=\"5 3\"" : "");
}

static void draw_box(const struct plot *p, const char *colour, const struct datum *d, double half)
{
    double x = axis_pixel(&p->x, d->x);
    canvas_line(p->buffer, x, axis_pixel(&p->y, d->least), x, axis_pixel(&p->y, d->most), colour);
    buffer_add(p->buffer,
               "<path d=\"M%.1f %.1fh%.1fV%.1fh%.1fz\" fill=\"#dbe9f3\" stroke=\"%s\"/>"
               "<path d=\"M%.1f %.1fh%.1f\" stroke=\"%s\" stroke-width=\"3\"/>",
               x - half, axis_pixel(&p->y, d->low), 2 * half, axis_pixel(&p->y, d->high), -2 * half,
               colour, x - half, axis_pixel(&p->y, d->y), 2 * half, colour);
}

static bool is_taken(const struct plot *p, struct label_box label)
{
    for (const struct label_box *other = p->labels; other < p->labels + p->label_count; other++)
        if (label.left < other->right && other->left < label.right && fabs(label.y - other->y) < 13)
            return true;
    return false;
}

/* The label goes on the nearest line of text where it covers no other label. */
static void draw_arrow(struct plot *p, enum colour colour, const struct datum *d)
{
    double x = axis_pixel(&p->x, d->x);
    double y = axis_pixel(&p->y, d->y);
    canvas_line(p->buffer, axis_pixel(&p->x, 0), axis_pixel(&p->y, 0), x, y, COLOUR_CODES[colour]);
    canvas_symbol(p->buffer, colour, x, y);
    double width = LETTER_WIDTH * (double)size_min(strlen(d->label), 20);
    bool is_steep = fabs(d->y) > 2 * fabs(d->x);
    double left = larger(smaller(is_steep ? x + 7 : x - width / 2, CANVAS_WIDTH - width), LEFT + 2);
    double offset = is_steep ? 4 : d->y < 0 ? 15 : -7;
    for (int step = 0; step < 16 && p->label_count < MAX_LABELS; step++) {
        int lines = (step + 1) / 2 * (step % 2 ? 1 : -1);
        struct label_box label = {
            .left = left, .right = left + width, .y = y + offset + 13 * lines};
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
    const char *colour = COLOUR_CODES[s->colour];
    if (s->mark <= MARK_STEPS || s->mark == MARK_BAND)
        draw_path(p, s, first, end);
    double half = 9;
    for (const struct datum *d = first + 1; d < end; d++)
        half =
            larger(smaller(half, 0.38 * (axis_pixel(&p->x, d->x) - axis_pixel(&p->x, d[-1].x))), 1);
    for (const struct datum *d = first; d < end; d++) {
        double x = axis_pixel(&p->x, d->x);
        double y = axis_pixel(&p->y, d->y);
        if (s->mark == MARK_LINE && d->low != d->high)
            canvas_line(p->buffer, x, axis_pixel(&p->y, d->low), x, axis_pixel(&p->y, d->high),
                        colour);
        if (s->mark == MARK_LINE || s->mark == MARK_SYMBOLS || s->mark == MARK_STEPS)
            canvas_symbol(p->buffer, s->colour, x, y);
        else if (s->mark == MARK_SPECKS)
            buffer_add(p->buffer,
                       "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"1.7\" fill=\"%s\" opacity=\".5\"/>", x,
                       y, colour);
        else if (s->mark == MARK_RING)
            buffer_add(p->buffer, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"7\" " RING_STYLE "/>", x, y,
                       colour);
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
    struct plot p = {.buffer = buffer,
                     .x = axis_fit(chart, true, LEFT, RIGHT),
                     .y = axis_fit(chart, false, BOTTOM, TOP)};
    canvas_bottom_axis(buffer, &p.x, chart->x.title.text, TOP, BOTTOM);
    for (size_t i = 0; i < p.y.tick_count; i++) {
        double y = axis_pixel(&p.y, p.y.ticks[i]);
        canvas_line(buffer, LEFT - 3, y, RIGHT, y, p.y.ticks[i] == 0 ? "#8994a0" : "#e6eaee");
        canvas_text(buffer, LEFT - 6, y + 4, "end", axis_tick_shown(&p.y, p.y.ticks[i]).text, 7);
    }
    canvas_side_title(buffer, chart->y.title.text);
    const struct datum *last = chart->data + chart->count;
    for (const struct datum *first = chart->data, *end = first; first < last; first = end) {
        while (end < last && end->series == first->series)
            end++;
        draw_series(&p, &chart->series[first->series], first, end);
    }
    canvas_end(buffer, chart);
}

static void draw_bar(struct buffer *buffer, const struct fitted_axis *fitted, const char *colour,
                     const struct datum *d, double top)
{
    double zero = axis_pixel(fitted, 0);
    double solid = axis_pixel(fitted, d->y - d->part);
    buffer_add(buffer, "<path d=\"M%.1f %.1fH%.1fv11H%.1fz\" fill=\"%s\"/>", zero, top + 3, solid,
               zero, colour);
    if (d->part > 0)
        buffer_add(buffer, "<path d=\"M%.1f %.1fH%.1fv11H%.1fz\" fill=\"%s\" opacity=\".4\"/>",
                   solid, top + 3, axis_pixel(fitted, d->y), solid, colour);
    if (d->low != d->high)
        canvas_line(buffer, axis_pixel(fitted, d->low), top + 8.5, axis_pixel(fitted, d->high),
                    top + 8.5, COLOUR_CODES[BLACK]);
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
    struct fitted_axis fitted = axis_fit(chart, false, left, CANVAS_WIDTH - VALUES_WIDTH);
    canvas_bottom_axis(buffer, &fitted, chart->y.title.text, 0, bottom + 2);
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
        draw_bar(buffer, &fitted, COLOUR_CODES[chart->series[d->series].colour], d, top);
        canvas_text(buffer, left - 6, top + 13, "end", d->label ? d->label : "", MAX_LETTERS);
        canvas_text(buffer, CANVAS_WIDTH - 2, top + 13, "end", number_shown(of_values, d->y).text,
                    8);
        top += ROW;
    }
    canvas_end(buffer, chart);
}

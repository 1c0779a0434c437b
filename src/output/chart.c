#include "output/chart.h"

#include <stdlib.h>
#include <string.h>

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
    size_t tick_count;
    double ticks[MAX_TICKS];
};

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

static double transformed(enum scale scale, double value)
{
    if (scale == SCALE_COUNTS)
        return value < 1 ? -1 : log2(value);
    return scale == SCALE_LOG ? log10(larger(value, 1e-300)) : value;
}

static double axis_pixel(const struct fitted_axis *fitted, double value)
{
    double share = (transformed(fitted->scale, value) - fitted->low) / (fitted->high - fitted->low);
    return fitted->start + share * (fitted->end - fitted->start);
}

static void cover(struct fitted_axis *fitted, double value)
{
    fitted->low = smaller(fitted->low, transformed(fitted->scale, value));
    fitted->high = larger(fitted->high, transformed(fitted->scale, value));
}

static void add_tick(struct fitted_axis *fitted, double value)
{
    if (fitted->tick_count < MAX_TICKS)
        fitted->ticks[fitted->tick_count++] = value;
}

static void tick_evenly(struct fitted_axis *fitted, double steps)
{
    if (!(fitted->high - fitted->low > 1e-12))
        fitted->high = fitted->low + (fitted->scale == SCALE_PERCENT ? 0.1 : 1);
    double least = (fitted->high - fitted->low) / steps;
    double power = pow(10, floor(log10(least)));
    double ratio = least / power - 1e-9;
    double step = power * (ratio <= 1                                    ? 1
                           : ratio <= 2                                  ? 2
                           : ratio <= 2.5 && fitted->end > fitted->start ? 2.5
                           : ratio <= 5                                  ? 5
                                                                         : 10);
    long first = lround(floor(fitted->low / step + 1e-9));
    long last = lround(ceil(fitted->high / step - 1e-9));
    fitted->low = (double)first * step;
    fitted->high = (double)last * step;
    for (long i = first; i <= last; i++)
        add_tick(fitted, (double)i * step);
}

static void tick_by_powers(struct fitted_axis *fitted)
{
    double margin =
        larger(0.04 * (fitted->high - fitted->low), (0.75 - (fitted->high - fitted->low)) / 2);
    fitted->low -= margin;
    fitted->high += margin;
    double decades = fitted->high - fitted->low;
    static const double factors[] = {1, 2, 5};
    for (long power = lround(floor(fitted->low)); (double)power <= fitted->high;
         power += 1 + (long)(decades / 6))
        for (size_t i = 0; i < (decades > 2.2 ? 1 : COUNT_OF(factors)); i++) {
            double at = (double)power + log10(factors[i]);
            if (at >= fitted->low && at <= fitted->high)
                add_tick(fitted, factors[i] * pow(10, (double)power));
        }
}

/* Puts a tick at each count in the data, unless its label would touch the one before. */
static void tick_counts(struct fitted_axis *fitted, const struct chart *chart)
{
    double margin = larger(0.07 * (fitted->high - fitted->low), 0.1);
    fitted->low -= margin;
    fitted->high += margin;
    double last = -1;
    double free_from = -HUGE_VAL;
    for (;;) {
        double next = HUGE_VAL;
        for (const struct datum *d = chart->data; d < chart->data + chart->count; d++)
            next = d->x > last && d->x < next ? d->x : next;
        if (next == HUGE_VAL)
            return;
        last = next;
        double half = LETTER_WIDTH * (1 + floor(log10(larger(next, 1)))) / 2 + 2;
        if (axis_pixel(fitted, next) - half >= free_from) {
            add_tick(fitted, next);
            free_from = axis_pixel(fitted, next) + half;
        }
    }
}

/* Counts that lie close together, such as 1 to 8, are easier to read evenly spaced. */
static bool counts_are_dense(const struct chart *chart)
{
    uint32_t seen = 0;
    double most = 0;
    for (const struct datum *d = chart->data; d < chart->data + chart->count; d++) {
        most = larger(most, d->x);
        seen |= d->x < 32 ? 1U << (unsigned)d->x : 0;
    }
    return most < 1.5 * __builtin_popcount(seen);
}

static struct fitted_axis axis_fit(const struct chart *chart, bool of_x, double start, double end)
{
    const struct chart_axis *axis = of_x ? &chart->x : &chart->y;
    struct fitted_axis fitted = {
        .scale = axis->scale, .low = HUGE_VAL, .high = -HUGE_VAL, .start = start, .end = end};
    if (axis->scale <= SCALE_PERCENT)
        cover(&fitted, 0);
    if (axis->scale == SCALE_COUNTS && counts_are_dense(chart))
        fitted.scale = SCALE_LINEAR;
    if (axis->low != axis->high) {
        cover(&fitted, axis->low);
        cover(&fitted, axis->high);
    }
    for (const struct datum *d = chart->data; d < chart->data + chart->count; d++) {
        cover(&fitted, of_x ? d->x : d->y);
        if (!of_x && d->low != d->high) {
            cover(&fitted, d->low);
            cover(&fitted, d->high);
        }
        if (!of_x && chart->series[d->series].mark == MARK_BOXES)
            cover(&fitted, d->most);
    }
    if (axis->scale == SCALE_COUNTS)
        tick_counts(&fitted, chart);
    else if (axis->scale == SCALE_LOG)
        tick_by_powers(&fitted);
    else
        tick_evenly(&fitted, end > start && end - start < 220 ? 4 : 5);
    return fitted;
}

static struct phrase axis_tick_shown(const struct fitted_axis *fitted, double value)
{
    if (fitted->scale == SCALE_PERCENT)
        return phrase_of("%.4g%%", 100 * value + 0.0);
    if (fitted->scale != SCALE_COUNTS && fabs(value) >= 1e4 && fabs(value) < 1e9)
        return fabs(value) < 1e6 ? phrase_of("%.4gk", value / 1e3)
                                 : phrase_of("%.4gM", value / 1e6);
    return phrase_of("%.6g", value + 0.0);
}

static const char *const COLOUR_CODES[COLOURS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                  "#d55e00", "#56b4e9", "#8994a0", "#1c2530"};

static void canvas_line(struct buffer *buffer, double x1, double y1, double x2, double y2,
                        const char *colour)
{
    buffer_add(buffer, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>", x1, y1, x2, y2, colour);
}

static void canvas_symbol(struct buffer *buffer, enum colour colour, double x, double y)
{
    static const char circle[] = "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0";
    static const char *const shapes[COLOURS] = {
        circle,         "m-3-3h6v6h-6z", "m0-4l4 7h-8z", "m0-4l4 4l-4 4l-4-4z",
        "m0 4l4-7h-8z", "m-4 0l7-4v8z",  "m4 0l-7-4v8z", circle};
    buffer_add(buffer, "<path d=\"M%.1f %.1f%s\" fill=\"%s\"/>", x, y, shapes[colour],
               COLOUR_CODES[colour]);
}

/* `anchor` is start, middle or end. Text of more than `most` letters is cut short. */
static void canvas_text(struct buffer *buffer, double x, double y, const char *anchor,
                        const char *text, size_t most)
{
    size_t size = 0;
    size_t kept = 0;
    size_t letters = 0;
    for (; text[size] && letters <= most; letters++) {
        kept = letters < most ? size : kept;
        size += size_max(utf8_length(text + size), 1);
    }
    bool is_cut = letters > most;
    html_element(buffer,
                 phrase_of("text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"", x, y, anchor).text,
                 "%.*s%s", (int)(is_cut ? kept : size), text, is_cut ? "\xE2\x80\xA6" : "");
}

/* The ticks and the title of a horizontal axis, with grid lines that run up to `top`. */
static void canvas_bottom_axis(struct buffer *buffer, const struct fitted_axis *fitted,
                               const char *title, double top, double bottom)
{
    double free_from = -HUGE_VAL;
    for (size_t i = 0; i < fitted->tick_count; i++) {
        double x = axis_pixel(fitted, fitted->ticks[i]);
        bool is_origin = fitted->ticks[i] == 0 && fitted->scale <= SCALE_PERCENT;
        canvas_line(buffer, x, top, x, bottom + 4, is_origin ? "#8994a0" : "#e6eaee");
        struct phrase label = axis_tick_shown(fitted, fitted->ticks[i]);
        double reach = (LETTER_WIDTH + 1.2) * (double)strlen(label.text) / 2; /* digits are wide */
        if (x - reach >= free_from) {
            canvas_text(buffer, x, bottom + 17, "middle", label.text, 12);
            free_from = x + reach + (fitted->scale == SCALE_PERCENT ? 4 : 0);
        }
    }
    double half = LETTER_WIDTH * (double)size_min(strlen(title), 52) / 2;
    canvas_text(buffer, smaller((fitted->start + fitted->end) / 2, CANVAS_WIDTH - half),
                bottom + 34, "middle", title, 52);
}

static void write_swatch(struct buffer *buffer, const struct series *s)
{
    const char *colour = COLOUR_CODES[s->colour];
    buffer_add(buffer, "<svg width=\"22\" height=\"14\" aria-hidden=\"true\">");
    if (s->mark <= MARK_STEPS)
        buffer_add(buffer, "<path d=\"M0 7h22\" stroke=\"%s\" stroke-width=\"2\"%s/>", colour,
                   s->mark == MARK_DASHES ? " stroke-dasharray=\"5 3\"" : "");
    if (s->mark == MARK_LINE || s->mark == MARK_SYMBOLS || s->mark == MARK_SPECKS)
        canvas_symbol(buffer, s->colour, 11, 7);
    if (s->mark == MARK_RING)
        buffer_add(buffer, "<circle cx=\"11\" cy=\"7\" r=\"6\" " RING_STYLE "/>", colour);
    if (s->mark > MARK_RING)
        buffer_add(buffer, "<path d=\"M1 2h20v10H1z\" fill=\"%s\" opacity=\"%s\"/>", colour,
                   s->mark == MARK_BARS ? "1" : ".3");
    buffer_add(buffer, "</svg>");
}

static void write_legend(struct buffer *buffer, const struct chart *chart)
{
    size_t named = 0;
    for (const struct series *s = chart->series; s < chart->series + chart->series_count; s++) {
        if (!s->name)
            continue;
        buffer_add(buffer, "%s<span>", named++ == 0 ? "<div class=\"legend\">" : "");
        write_swatch(buffer, s);
        html_text(buffer, s->name);
        buffer_add(buffer, "</span>");
    }
    buffer_repeat(buffer, "</div>", named > 0);
}

static void chart_free(struct buffer *buffer, struct chart *chart)
{
    buffer->failed |= chart->arena.failed;
    arena_free(&chart->arena);
    free(chart->data);
    chart->data = NULL;
    chart->count = 0;
}

/* If there is nothing to draw, frees the chart and returns false. */
static bool canvas_begin(struct buffer *buffer, struct chart *chart, double height)
{
    if (chart->count == 0 || chart->arena.failed) {
        chart_free(buffer, chart);
        return false;
    }
    if (chart->legend == LEGEND_SHARED)
        write_legend(buffer, chart);
    buffer_add(buffer, "\n<figure><figcaption>");
    html_text(buffer, chart->title.text);
    html_element(buffer, "span", "%s", chart->subtitle.text);
    buffer_add(buffer, "</figcaption><svg viewBox=\"0 0 %d %.0f\" role=\"img\" aria-label=\"",
               CANVAS_WIDTH, height);
    html_text(buffer, chart->title.text);
    buffer_add(buffer, "\">");
    return true;
}

static void canvas_end(struct buffer *buffer, struct chart *chart)
{
    buffer_add(buffer, "</svg>");
    if (chart->legend == LEGEND_OWN)
        write_legend(buffer, chart);
    buffer_add(buffer, "</figure>");
    chart_free(buffer, chart);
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

#include "output/canvas.h"

#include <stdlib.h>
#include <string.h>

const char *colour_code(enum colour colour)
{
    static const char *const codes[COLOURS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                               "#d55e00", "#56b4e9", "#8994a0", "#1c2530"};
    return codes[colour];
}

void canvas_line(struct buffer *buffer, double x1, double y1, double x2, double y2,
                 const char *colour)
{
    buffer_add(buffer, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>", x1, y1, x2, y2, colour);
}

void canvas_symbol(struct buffer *buffer, enum colour colour, double x, double y)
{
    static const char circle[] = "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0";
    static const char *const shapes[COLOURS] = {
        circle,         "m-3-3h6v6h-6z", "m0-4l4 7h-8z", "m0-4l4 4l-4 4l-4-4z",
        "m0 4l4-7h-8z", "m-4 0l7-4v8z",  "m4 0l-7-4v8z", circle};
    buffer_add(buffer, "<path d=\"M%.1f %.1f%s\" fill=\"%s\"/>", x, y, shapes[colour],
               colour_code(colour));
}

void canvas_text(struct buffer *buffer, double x, double y, const char *anchor, const char *text,
                 size_t most)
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

void canvas_bottom_axis(struct buffer *buffer, const struct ruler *ruler, const char *title,
                        double top, double bottom)
{
    double free_from = -HUGE_VAL;
    for (size_t i = 0; i < ruler->tick_count; i++) {
        double x = ruler_place(ruler, ruler->ticks[i]);
        bool is_origin = ruler->ticks[i] == 0 && ruler->scale <= SCALE_PERCENT;
        canvas_line(buffer, x, top, x, bottom + 4, is_origin ? "#8994a0" : "#e6eaee");
        struct phrase label = tick_shown(ruler, ruler->ticks[i]);
        double reach = (LETTER_WIDTH + 1.2) * (double)strlen(label.text) / 2; /* digits are wide */
        if (x - reach >= free_from) {
            canvas_text(buffer, x, bottom + 17, "middle", label.text, 12);
            free_from = x + reach + (ruler->scale == SCALE_PERCENT ? 4 : 0);
        }
    }
    double half = LETTER_WIDTH * (double)size_min(strlen(title), 52) / 2;
    canvas_text(buffer, smaller((ruler->start + ruler->end) / 2, CANVAS_WIDTH - half), bottom + 34,
                "middle", title, 52);
}

static void write_swatch(struct buffer *buffer, const struct series *s)
{
    const char *colour = colour_code(s->colour);
    buffer_add(buffer, "<svg width=\"22\" height=\"14\" aria-hidden=\"true\">");
    if (s->mark <= MARK_STEPS)
        buffer_add(buffer, "<path d=\"M0 7h22\" stroke=\"%s\" stroke-width=\"2\"%s/>", colour,
                   s->mark == MARK_DASHES ? " stroke-dasharray=\"5 3\"" : "");
    if (s->mark == MARK_LINE || s->mark == MARK_SYMBOLS || s->mark == MARK_SPECKS)
        canvas_symbol(buffer, s->colour, 11, 7);
    if (s->mark == MARK_RING)
        buffer_add(
            buffer,
            "<circle cx=\"11\" cy=\"7\" r=\"6\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\"/>",
            colour);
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

bool canvas_begin(struct buffer *buffer, struct chart *chart, double height)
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

void canvas_end(struct buffer *buffer, struct chart *chart)
{
    buffer_add(buffer, "</svg>");
    if (chart->legend == LEGEND_OWN)
        write_legend(buffer, chart);
    buffer_add(buffer, "</figure>");
    chart_free(buffer, chart);
}

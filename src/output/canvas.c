#include "output/canvas.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static double transformed(enum scale scale, double value)
{
    if (scale == SCALE_COUNTS)
        return value < 1 ? -1 : log2(value);
    return scale == SCALE_LOG ? log10(larger(value, 1e-300)) : value;
}

double axis_pixel(const struct fitted_axis *fitted, double value)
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

static const double DAY = 86400, MONTH = 30.44 * 86400;

static struct tm calendar_of(double time)
{
    struct tm parts = {0};
    gmtime_r(&(time_t){(time_t)smaller(larger(time, 0), 1e11)}, &parts);
    return parts;
}

static void tick_times(struct fitted_axis *fitted)
{
    const double steps[] = {5,    15,    30,    60,    120, 300,     900,     1800,    3600,
                            7200, 10800, 21600, 43200, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 14 * DAY};
    fitted->high = larger(fitted->high, fitted->low + 10);
    double least = (fitted->high - fitted->low) / 5;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i] < least)
            continue;
        fitted->time_step = steps[i];
        for (long n = lround(ceil(fitted->low / steps[i])); (double)n * steps[i] <= fitted->high;
             n++)
            add_tick(fitted, (double)n * steps[i]);
        return;
    }
    int months = (int)smaller(ceil(least / MONTH), 12000);
    fitted->time_step = months * MONTH;
    struct tm first = calendar_of(fitted->low);
    for (int n = 0; n < MAX_TICKS; n++) {
        double time = (double)timegm(&(struct tm){
            .tm_year = first.tm_year, .tm_mon = first.tm_mon + 1 + n * months, .tm_mday = 1});
        if (time <= fitted->high)
            add_tick(fitted, time);
    }
}

static struct phrase time_tick_shown(double step, double time)
{
    static const char MONTHS[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    struct tm t = calendar_of(time);
    if (step >= MONTH)
        return phrase_of("%s '%02d", MONTHS[t.tm_mon], t.tm_year % 100);
    if (fmod(time, DAY) == 0)
        return phrase_of("%d %s", t.tm_mday, MONTHS[t.tm_mon]);
    return step >= 60 ? phrase_of("%02d:%02d", t.tm_hour, t.tm_min)
                      : phrase_of("%02d:%02d:%02d", t.tm_hour, t.tm_min, t.tm_sec);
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

struct fitted_axis axis_fit(const struct chart *chart, bool of_x, double start, double end)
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
    else if (axis->scale == SCALE_TIME)
        tick_times(&fitted);
    else if (axis->scale == SCALE_LOG)
        tick_by_powers(&fitted);
    else
        tick_evenly(&fitted, end > start && end - start < 220 ? 4 : 5);
    return fitted;
}

struct phrase axis_tick_shown(const struct fitted_axis *fitted, double value)
{
    if (fitted->scale == SCALE_TIME)
        return time_tick_shown(fitted->time_step, value);
    if (fitted->scale == SCALE_PERCENT)
        return phrase_of("%.4g%%", 100 * value + 0.0);
    if (fitted->scale != SCALE_COUNTS && fabs(value) >= 1e4 && fabs(value) < 1e9)
        return fabs(value) < 1e6 ? phrase_of("%.4gk", value / 1e3)
                                 : phrase_of("%.4gM", value / 1e6);
    return phrase_of("%.6g", value + 0.0);
}

const char *const COLOUR_CODES[COLOURS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                           "#d55e00", "#56b4e9", "#8994a0", "#1c2530"};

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
               COLOUR_CODES[colour]);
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

void canvas_bottom_axis(struct buffer *buffer, const struct fitted_axis *fitted, const char *title,
                        double top, double bottom)
{
    double free_from = -HUGE_VAL;
    for (size_t i = 0; i < fitted->tick_count; i++) {
        double x = axis_pixel(fitted, fitted->ticks[i]);
        bool is_origin = fitted->ticks[i] == 0 && fitted->scale <= SCALE_PERCENT;
        canvas_line(buffer, x, top, x, bottom + 4, is_origin ? "#8994a0" : "#e6eaee");
        struct phrase label = axis_tick_shown(fitted, fitted->ticks[i]);
        double reach = (LETTER_WIDTH + 1.2) * (double)strlen(label.text) / 2; /* digits are wide */
        if (x - reach >= free_from && (fitted->scale != SCALE_TIME || x + reach < CANVAS_WIDTH)) {
            canvas_text(buffer, x, bottom + 17, "middle", label.text, 12);
            free_from = x + reach + (fitted->scale == SCALE_PERCENT ? 4 : 0);
        }
    }
    double half = LETTER_WIDTH * (double)size_min(strlen(title), 52) / 2;
    canvas_text(buffer, smaller((fitted->start + fitted->end) / 2, CANVAS_WIDTH - half),
                bottom + 34, "middle", title, 52);
}

void canvas_side_title(struct buffer *buffer, const char *title)
{
    buffer_add(buffer, "<g transform=\"translate(12 %d) rotate(-90)\">", (TOP + BOTTOM) / 2);
    canvas_text(buffer, 0, 0, "middle", title, 33);
    buffer_add(buffer, "</g>");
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

void canvas_close(struct buffer *buffer, struct chart *chart)
{
    buffer_add(buffer, "</figure>");
    chart_free(buffer, chart);
}

void canvas_end(struct buffer *buffer, struct chart *chart)
{
    buffer_add(buffer, "</svg>");
    if (chart->legend == LEGEND_OWN)
        write_legend(buffer, chart);
    canvas_close(buffer, chart);
}

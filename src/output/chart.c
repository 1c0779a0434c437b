/* Gathers a chart's data, and fits axes to it. */
#include <stdlib.h>

#include "output/canvas.h"

void chart_series(struct chart *chart, const char *name, enum mark mark, enum colour colour)
{
    if (chart->series_count < MAX_SERIES)
        chart->series[chart->series_count++] =
            (struct series){name ? arena_text(&chart->arena, name) : NULL, mark, colour};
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

static double transformed(enum scale scale, double value)
{
    if (scale == SCALE_COUNTS)
        return value < 1 ? -1 : log2(value);
    return scale == SCALE_LOG ? log10(larger(value, 1e-300)) : value;
}

static void cover(struct ruler *ruler, double value)
{
    ruler->low = smaller(ruler->low, transformed(ruler->scale, value));
    ruler->high = larger(ruler->high, transformed(ruler->scale, value));
}

static void add_tick(struct ruler *ruler, double value)
{
    if (ruler->tick_count < MAX_TICKS)
        ruler->ticks[ruler->tick_count++] = value;
}

static void tick_evenly(struct ruler *ruler, double steps)
{
    if (!(ruler->high - ruler->low > 1e-12))
        ruler->high = ruler->low + (ruler->scale == SCALE_PERCENT ? 0.1 : 1);
    double least = (ruler->high - ruler->low) / steps;
    double power = pow(10, floor(log10(least)));
    double ratio = least / power - 1e-9;
    double step = power * (ratio <= 1                                  ? 1
                           : ratio <= 2                                ? 2
                           : ratio <= 2.5 && ruler->end > ruler->start ? 2.5
                           : ratio <= 5                                ? 5
                                                                       : 10);
    long first = lround(floor(ruler->low / step + 1e-9));
    long last = lround(ceil(ruler->high / step - 1e-9));
    ruler->low = (double)first * step;
    ruler->high = (double)last * step;
    for (long i = first; i <= last; i++)
        add_tick(ruler, (double)i * step);
}

static void tick_by_powers(struct ruler *ruler)
{
    double margin =
        larger(0.04 * (ruler->high - ruler->low), (0.75 - (ruler->high - ruler->low)) / 2);
    ruler->low -= margin;
    ruler->high += margin;
    double decades = ruler->high - ruler->low;
    static const double factors[] = {1, 2, 5};
    for (long power = lround(floor(ruler->low)); (double)power <= ruler->high;
         power += 1 + (long)(decades / 6))
        for (size_t i = 0; i < (decades > 2.2 ? 1 : COUNT_OF(factors)); i++) {
            double at = (double)power + log10(factors[i]);
            if (at >= ruler->low && at <= ruler->high)
                add_tick(ruler, factors[i] * pow(10, (double)power));
        }
}

/* A count is passed over where its label would touch the one before. */
static void tick_counts(struct ruler *ruler, const struct chart *chart)
{
    double margin = larger(0.07 * (ruler->high - ruler->low), 0.1);
    ruler->low -= margin;
    ruler->high += margin;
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
        if (ruler_place(ruler, next) - half >= free_from) {
            add_tick(ruler, next);
            free_from = ruler_place(ruler, next) + half;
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

struct ruler ruler_make(const struct chart *chart, bool of_x, double start, double end)
{
    const struct chart_axis *axis = of_x ? &chart->x : &chart->y;
    struct ruler ruler = {axis->scale, HUGE_VAL, -HUGE_VAL, start, end};
    if (axis->scale <= SCALE_PERCENT)
        cover(&ruler, 0);
    if (axis->scale == SCALE_COUNTS && counts_are_dense(chart))
        ruler.scale = SCALE_LINEAR;
    if (axis->low != axis->high) {
        cover(&ruler, axis->low);
        cover(&ruler, axis->high);
    }
    for (const struct datum *d = chart->data; d < chart->data + chart->count; d++) {
        cover(&ruler, of_x ? d->x : d->y);
        if (!of_x && d->low != d->high) {
            cover(&ruler, d->low);
            cover(&ruler, d->high);
        }
        if (!of_x && chart->series[d->series].mark == MARK_BOXES)
            cover(&ruler, d->most);
    }
    if (chart->count == 0)
        ruler.low = ruler.high = 0;
    if (axis->scale == SCALE_COUNTS)
        tick_counts(&ruler, chart);
    else if (axis->scale == SCALE_LOG)
        tick_by_powers(&ruler);
    else
        tick_evenly(&ruler, end > start && end - start < 220 ? 4 : 5);
    return ruler;
}

double ruler_place(const struct ruler *ruler, double value)
{
    double share = (transformed(ruler->scale, value) - ruler->low) / (ruler->high - ruler->low);
    return ruler->start + share * (ruler->end - ruler->start);
}

struct phrase tick_shown(const struct ruler *ruler, double value)
{
    if (ruler->scale == SCALE_PERCENT)
        return phrase_of("%.4g%%", 100 * value + 0.0);
    if (ruler->scale != SCALE_COUNTS && fabs(value) >= 1e4 && fabs(value) < 1e9)
        return fabs(value) < 1e6 ? phrase_of("%.4gk", value / 1e3)
                                 : phrase_of("%.4gM", value / 1e6);
    return phrase_of("%.6g", value + 0.0);
}

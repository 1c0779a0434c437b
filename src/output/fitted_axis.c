#include "output/fitted_axis.h"

static double transformed(enum scale scale, double value)
{
    if (scale == SCALE_COUNTS)
        return value < 1 ? -1 : log2(value);
    return scale == SCALE_LOG ? log10(larger(value, 1e-300)) : value;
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
    if (chart->count == 0)
        fitted.low = fitted.high = 0;
    if (axis->scale == SCALE_COUNTS)
        tick_counts(&fitted, chart);
    else if (axis->scale == SCALE_LOG)
        tick_by_powers(&fitted);
    else
        tick_evenly(&fitted, end > start && end - start < 220 ? 4 : 5);
    return fitted;
}

double axis_pixel(const struct fitted_axis *fitted, double value)
{
    double share = (transformed(fitted->scale, value) - fitted->low) / (fitted->high - fitted->low);
    return fitted->start + share * (fitted->end - fitted->start);
}

struct phrase axis_tick_shown(const struct fitted_axis *fitted, double value)
{
    if (fitted->scale == SCALE_PERCENT)
        return phrase_of("%.4g%%", 100 * value + 0.0);
    if (fitted->scale != SCALE_COUNTS && fabs(value) >= 1e4 && fabs(value) < 1e9)
        return fabs(value) < 1e6 ? phrase_of("%.4gk", value / 1e3)
                                 : phrase_of("%.4gM", value / 1e6);
    return phrase_of("%.6g", value + 0.0);
}

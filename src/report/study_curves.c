#include "report/study_curves.h"

#include "report/fields.h"

enum { CURVES_SHOWN = 12, USUAL_SHOWN = 6, WORST_SHOWN = 3, EACH_BEHAVIOUR_SHOWN = 4 };
enum { MAX_SPECKS = 1500 };

static struct chart_axis result_axis(const struct study *s, const char *prefix, enum scale scale)
{
    const struct platform *platform = s->set->platform;
    return axis_of(phrase_of("%s%s (%s)", prefix, platform->runtime_only ? "run time" : "bandwidth",
                             result_unit(platform))
                       .text,
                   scale);
}

/* Plots each count's median at its best stripe size: as a share of `peak`, or in the user's unit if
 * `peak` is 0. */
static void add_medians(struct chart *chart, const struct study *s, const struct curve *curve,
                        double peak)
{
    for (size_t i = 0; i < curve->length;) {
        const struct curve_point *p = fastest_at_count(curve, &i);
        chart_add_point(chart, p->striping.count,
                        peak > 0 ? p->mib_s / peak : result_shown(s->set->platform, p->mib_s));
    }
}

/* A chart for one curve. Its subtitle leaves out the features that all patterns share. */
static struct chart curve_chart(const struct study *s, const struct curve *curve, size_t number)
{
    struct pattern pattern = curve->pattern;
    for (size_t f = 0; f < MAX_FEATURES && s->set->count > 1; f++)
        if (!domain_varies(&s->domain, f))
            pattern.value[f] = NAN;
    return (struct chart){.subtitle = pattern_shown(&s->set->platform->schema, &pattern),
                          .x = count_axis(s, ""),
                          .y = result_axis(s, "", SCALE_LINEAR),
                          .legend = number == 0 ? LEGEND_SHARED : LEGEND_NONE};
}

static void add_ring(struct chart *chart, const struct study *s, const char *name,
                     const struct curve_point *point)
{
    chart_series(chart, name, MARK_RING, VERMILLION);
    if (point)
        chart_add_point(chart, point->striping.count, result_shown(s->set->platform, point->mib_s));
}

void draw_measured_curves(struct buffer *buffer, const struct study *s)
{
    size_t drawn = 0;
    for (const struct curve *c = s->set->curves; c < s->set->curves + s->set->count; c++) {
        if (drawn == CURVES_SHOWN || (s->survey->sweeps > 0 && !curve_is_sweep(c)))
            continue;
        struct chart chart = curve_chart(s, c, drawn++);
        const struct curve_point *best = curve_best(c, s->options.training.tolerance);
        chart.title =
            curve_is_sweep(c)
                ? phrase_of("Best: %s", striping_shown(s->set->platform, best->striping).text)
                : phrase_of("Measured at one count");
        chart_series(&chart, "measured median", MARK_LINE, BLACK);
        add_medians(&chart, s, c, 0);
        if (curve_is_sweep(c))
            add_ring(&chart, s, "best count", best);
        draw_plot(buffer, &chart);
    }
}

static double loss_of(const struct study *s, const struct unseen_curve *u)
{
    return score_choice(u->measured, &u->choice->chosen, s->options.training.tolerance)
        .of[METRIC_BDW_LOST];
}

static void draw_unseen(struct buffer *buffer, const struct study *s, const struct unseen_curve *u,
                        size_t number, const char *prefix)
{
    const struct platform *platform = s->set->platform;
    struct chart chart = curve_chart(s, u->measured, number);
    chart.title = phrase_of("%s %u, best %u, %.0f%% lost", prefix, u->choice->chosen.striping.count,
                            curve_best(u->measured, s->options.training.tolerance)->striping.count,
                            100 * loss_of(s, u));
    const struct advice_point *points = u->choice->predicted;
    for (size_t pass = 0; pass < 2; pass++) {
        chart_series(&chart, pass ? "predicted" : "80% range", pass ? MARK_DASHES : MARK_BAND,
                     BLUE);
        for (const struct advice_point *p = points; p < points + u->choice->predicted_count; p++)
            chart_add_range(&chart, p->striping.count, result_shown(platform, p->mib_s),
                            result_shown(platform, p->low), result_shown(platform, p->high));
    }
    chart_series(&chart, "measured median", MARK_LINE, BLACK);
    add_medians(&chart, s, u->measured, 0);
    add_ring(&chart, s, "advised count", &u->choice->chosen);
    draw_plot(buffer, &chart);
}

/* The scored patterns are in random order, so the first few are a fair sample. */
void draw_unseen_curves(struct buffer *buffer, const struct study *s)
{
    size_t usual = size_min(USUAL_SHOWN, s->unseen_count);
    for (size_t i = 0; i < usual; i++)
        draw_unseen(buffer, s, &s->unseen[i], i, "Advised");
    size_t worst[WORST_SHOWN];
    for (size_t rank = 0; rank < WORST_SHOWN; rank++) {
        double most = 0.005;
        worst[rank] = SIZE_MAX;
        for (size_t i = usual; i < s->unseen_count; i++) {
            bool is_shown = false;
            for (size_t before = 0; before < rank; before++)
                is_shown |= worst[before] == i;
            if (!is_shown && loss_of(s, &s->unseen[i]) > most) {
                most = loss_of(s, &s->unseen[i]);
                worst[rank] = i;
            }
        }
        if (worst[rank] != SIZE_MAX)
            draw_unseen(buffer, s, &s->unseen[worst[rank]], 1, "Bad miss: advised");
    }
}

static void draw_behaviour(struct buffer *buffer, const struct study *s, enum behaviour behaviour,
                           double peak)
{
    struct chart chart =
        plot_chart(phrase_of("Figure 1. Some %s curves", behaviour_name(behaviour)).text,
                   phrase_of("Measured medians, from %zu of %zu patterns",
                             s->survey->behaviours[1 + behaviour].patterns, s->survey->sweeps)
                       .text,
                   count_axis(s, ""), axis_of("share of the table's peak", SCALE_PERCENT));
    for (size_t i = 0; i < s->splits.scored_count && chart.series_count < EACH_BEHAVIOUR_SHOWN;
         i++) {
        const struct curve *curve = scored_curve(&s->splits, i);
        if (behaviour_of(curve, s->options.training.tolerance) == behaviour) {
            chart_series(&chart, NULL, MARK_LINE, (enum colour)behaviour);
            add_medians(&chart, s, curve, peak);
        }
    }
    draw_plot(buffer, &chart);
}

void draw_normalized_curves(struct buffer *buffer, const struct study *s)
{
    double peak = 0;
    for (size_t i = 0; i < s->set->count; i++)
        peak = larger(peak, curve_peak(&s->set->curves[i])->mib_s);
    for (size_t b = 0; b < BEHAVIOURS; b++)
        draw_behaviour(buffer, s, (enum behaviour)b, peak);
}

void draw_predictions(struct buffer *buffer, const struct study *s)
{
    const struct platform *platform = s->set->platform;
    struct chart chart =
        plot_chart("Predicted against measured", "Medians of unseen patterns",
                   result_axis(s, "measured ", SCALE_LOG), result_axis(s, "predicted ", SCALE_LOG));
    double low = HUGE_VAL;
    double high = 0;
    chart_series(&chart, NULL, MARK_SPECKS, BLUE);
    for (const struct unseen_curve *u = s->unseen; u < s->unseen + s->unseen_count; u++)
        for (size_t i = 0; i < u->choice->predicted_count && chart.count < MAX_SPECKS; i++) {
            const struct advice_point *p = &u->choice->predicted[i];
            double measured =
                result_shown(platform, curve_nearest(u->measured, p->striping)->mib_s);
            chart_add_point(&chart, measured, result_shown(platform, p->mib_s));
            low = smaller(low, measured);
            high = larger(high, measured);
        }
    chart_series(&chart, "perfect prediction", MARK_DASHES, BLACK);
    for (size_t end = 0; end < 2 && high > 0; end++)
        chart_add_point(&chart, end ? high : low, end ? high : low);
    draw_plot(buffer, &chart);
}

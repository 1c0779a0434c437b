#include <string.h>

#include "report/study_charts.h"

void draw_best_counts(struct buffer *buffer, const struct study *s)
{
    const struct survey *survey = s->survey;
    struct chart chart = {phrase_of("Figure 2. Best counts"), phrase_of("Measured, cumulative"),
                          count_axis(s, ""), share_axis("patterns that need no more")};
    double total = 0;
    chart_series(&chart, NULL, MARK_STEPS, BLUE);
    for (size_t i = 0; i < survey->count_count && survey->sweeps > 0; i++) {
        total += (double)survey->counts[i].best;
        chart_add(&chart, (struct datum){survey->counts[i].count, total / (double)survey->sweeps});
    }
    draw_plot(buffer, &chart);
}

/* A level tells which way is up, and is shorter than its feature's name with it. */
static struct phrase short_name(struct phrase name)
{
    const char *level = strchr(name.text, '=');
    return level && is_letter(level[1]) ? phrase_of("%s", level + 1) : name;
}

void draw_correlations(struct buffer *buffer, const struct study *s)
{
    for (size_t b = 0; b <= BEHAVIOURS; b++) {
        const struct behaviour_facts *facts = &s->survey->behaviours[b];
        struct chart chart = {
            phrase_of("Figure 3. %s patterns", b ? behaviour_name((enum behaviour)(b - 1)) : "all"),
            phrase_of("The measured runs of %zu", facts->patterns),
            .y = {phrase_of("correlation with bandwidth"), SCALE_LINEAR, -1, 1}};
        char *initial = chart.title.text + strlen("Figure 3. ");
        *initial = (char)(*initial - 'a' + 'A');
        for (size_t v = 0; v <= MAX_FEATURES; v++)
            if (is_correlated(s, v))
                chart_add_bar(&chart, b ? (enum colour)(b - 1) : GREY,
                              (struct datum){0, correlation_of(&facts->with_bandwidth[v]),
                                             .label = short_name(variable_shown(s, v)).text});
        draw_bars(buffer, &chart, STYLE_DECIMAL);
    }
}

void draw_variability(struct buffer *buffer, const struct study *s)
{
    struct chart chart = {phrase_of("Figure 4. Variability of repeated runs"),
                          phrase_of("Measured quartiles; whiskers end at 1.5 boxes"),
                          count_axis(s, ""),
                          {phrase_of("deviation over median"), SCALE_PERCENT}};
    chart_series(&chart, NULL, MARK_BOXES, BLUE);
    for (size_t i = 0; i < s->survey->count_count; i++) {
        struct quartiles q = s->survey->counts[i].variability;
        double reach = 1.5 * (q.upper - q.lower);
        chart_add(&chart, (struct datum){s->survey->counts[i].count, q.median, q.lower, q.upper,
                                         larger(q.least, q.lower - reach),
                                         smaller(q.most, q.upper + reach)});
    }
    draw_plot(buffer, &chart);
}

static struct chart_axis component_axis(const struct survey *survey, size_t k)
{
    return (struct chart_axis){
        phrase_of("PC%zu (%.0f%% of the variance)", k + 1, 100 * survey->explained[k]),
        SCALE_LINEAR, -1, 1};
}

void draw_components(struct buffer *buffer, const struct study *s)
{
    const struct survey *survey = s->survey;
    for (size_t k = 0; k + 1 < survey->components; k++) {
        struct chart chart = {phrase_of("Figure 5. Components %zu and %zu", k + 1, k + 2),
                              phrase_of("Features with a part in either"),
                              component_axis(survey, k), component_axis(survey, k + 1)};
        chart_series(&chart, NULL, MARK_ARROWS, BLUE);
        for (size_t c = 0; c < survey->encoder.count; c++)
            if (hypot(survey->loadings[c][k], survey->loadings[c][k + 1]) > 0.1)
                chart_add(&chart, (struct datum){survey->loadings[c][k], survey->loadings[c][k + 1],
                                                 .label = short_name(column_shown(s, c)).text});
        draw_plot(buffer, &chart);
    }
}

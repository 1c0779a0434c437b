#include "report/study_survey.h"

#include <string.h>

void describe_best_counts(struct document *d, const struct study *s)
{
    const struct survey *survey = s->survey;
    struct doc_section *section = section_begin(d, "best_counts", "Best counts");
    section_say(section, REMARK_BEFORE,
                "How often each count is the best one, among %zu measured sweeps (Figure 2).",
                survey->sweeps);
    double total = 0;
    for (const struct count_facts *c = survey->counts;
         survey->sweeps > 0 && c < survey->counts + survey->count_count; c++) {
        total += (double)c->best;
        row_begin(section, false);
        put_whole(section, "count", "count", c->count);
        put_whole(section, "patterns", "patterns", (double)c->best);
        put_percent(section, "share", "share", (double)c->best / (double)survey->sweeps);
        put_percent(section, "cumulative", "cumulative", total / (double)survey->sweeps);
    }
}

/* Pearson's coefficient means nothing for a category of three levels or more. */
static bool is_correlated(const struct study *s, size_t variable)
{
    return variable == MAX_FEATURES || (domain_varies(&s->domain, variable) &&
                                        __builtin_popcount(s->domain.all[variable].levels) <= 2);
}

static struct phrase variable_shown(const struct study *s, size_t variable)
{
    if (variable == MAX_FEATURES)
        return phrase_of("count");
    if (!s->domain.all[variable].levels)
        return phrase_of("%s", feature_name(s, variable));
    return phrase_of(
        "%s=%s", feature_name(s, variable),
        feature_shown(&s->set->platform->schema, variable, s->domain.all[variable].high).text);
}

void describe_correlations(struct document *d, const struct study *s)
{
    struct doc_section *section =
        section_begin(d, "correlations", "Correlation with the bandwidth");
    section_say(
        section, REMARK_BEFORE,
        "Pearson's coefficient over the measured runs, in all and by class of behaviour (Figure "
        "3). A curve is neutral if its highest median is below 1.3 times its lowest. Otherwise it "
        "is named for which of its ends are near the peak: the last (rising), the first "
        "(falling), neither (peaked) or both (dipped).");
    char classes[256] = "";
    for (size_t v = 0; v <= MAX_FEATURES; v++) {
        if (!is_correlated(s, v)) {
            if (domain_varies(&s->domain, v))
                section_say(section, REMARK_AFTER, "%s has over two levels, and so no coefficient.",
                            feature_name(s, v));
            continue;
        }
        row_begin(section, false);
        put_text(section, "variable", "", variable_shown(s, v).text);
        for (size_t b = 0; b <= BEHAVIOURS; b++) {
            const struct behaviour_facts *facts = &s->survey->behaviours[b];
            const char *name = b ? behaviour_name((enum behaviour)(b - 1)) : "all";
            put_decimal(section, name, facts->patterns ? name : NULL,
                        correlation_of(&facts->with_bandwidth[v]));
            if (v == MAX_FEATURES && b > 0 && facts->patterns)
                text_list(classes, sizeof classes, phrase_of("%zu %s", facts->patterns, name).text);
        }
    }
    if (*classes)
        section_say(section, REMARK_AFTER, "Patterns: %s.", classes);
    section = section_begin(d, "behaviours", NULL);
    for (size_t b = 0; b < BEHAVIOURS; b++) {
        row_begin(section, false);
        put_text(section, "name", NULL, behaviour_name((enum behaviour)b));
        put_whole(section, "patterns", NULL, (double)s->survey->behaviours[1 + b].patterns);
    }
}

void describe_variability(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "variability", "Variability by count");
    section_say(section, REMARK_BEFORE,
                "The standard deviation of repeated runs over their median, measured (Figure 4).");
    for (const struct count_facts *c = s->survey->counts;
         c < s->survey->counts + s->survey->count_count; c++)
        if (c->repeated > 0) {
            row_begin(section, false);
            put_whole(section, "count", "count", c->count);
            put_whole(section, "patterns", "patterns", (double)c->repeated);
            put_quartiles(section, c->variability, true);
        }
}

static struct phrase column_shown(const struct study *s, size_t column)
{
    const struct encoded_column *c = &s->survey->encoder.columns[column];
    if (c->encoding != AS_LEVEL)
        return phrase_of("%s", feature_name(s, c->feature));
    return phrase_of("%s=%s", feature_name(s, c->feature),
                     feature_shown(&s->set->platform->schema, c->feature, (double)c->other).text);
}

void describe_pca(struct document *d, const struct study *s)
{
    const struct survey *survey = s->survey;
    struct doc_section *section = section_begin(d, "pca", "Principal components");
    section_say(
        section, REMARK_BEFORE,
        "Each feature's correlation with the main components of the measured patterns (Figure "
        "5). Features that point the same way carry much the same information.");
    for (size_t c = 0; c <= survey->encoder.count && survey->components > 0; c++) {
        bool is_total = c == survey->encoder.count;
        row_begin(section, is_total);
        put_text(section, "variable", "", is_total ? "share of variance" : column_shown(s, c).text);
        for (size_t k = 0; k < survey->components; k++)
            put_decimal(section, phrase_of("pc%zu", k + 1).text, phrase_of("PC%zu", k + 1).text,
                        is_total ? survey->explained[k] : survey->loadings[c][k]);
    }
}

void draw_best_counts(struct buffer *buffer, const struct study *s)
{
    const struct survey *survey = s->survey;
    struct chart chart = plot_chart("Figure 2. Best counts", "Measured, cumulative",
                                    count_axis(s, ""), share_axis("patterns that need no more"));
    double total = 0;
    chart_series(&chart, NULL, MARK_STEPS, BLUE);
    for (size_t i = 0; i < survey->count_count && survey->sweeps > 0; i++) {
        total += (double)survey->counts[i].best;
        chart_add_point(&chart, survey->counts[i].count, total / (double)survey->sweeps);
    }
    draw_plot(buffer, &chart);
}

/* Shortens "filestrategy=shared-file" to "shared-file", which fits a chart and says as much. */
static struct phrase short_name(struct phrase name)
{
    const char *level = strchr(name.text, '=');
    return level && is_letter(level[1]) ? phrase_of("%s", level + 1) : name;
}

static struct chart_axis correlation_axis(const char *title)
{
    return (struct chart_axis){.title = phrase_of("%s", title), .low = -1, .high = 1};
}

void draw_correlations(struct buffer *buffer, const struct study *s)
{
    for (size_t b = 0; b <= BEHAVIOURS; b++) {
        const struct behaviour_facts *facts = &s->survey->behaviours[b];
        struct chart chart = bar_chart(
            phrase_of("Figure 3. %s patterns", b ? behaviour_name((enum behaviour)(b - 1)) : "all")
                .text,
            phrase_of("The measured runs of %zu", facts->patterns).text,
            correlation_axis("correlation with bandwidth"));
        char *initial = chart.title.text + strlen("Figure 3. ");
        *initial = (char)(*initial - 'a' + 'A');
        for (size_t v = 0; v <= MAX_FEATURES; v++)
            if (is_correlated(s, v))
                chart_add_bar(&chart, b ? (enum colour)(b - 1) : GREY,
                              (struct datum){.y = correlation_of(&facts->with_bandwidth[v]),
                                             .label = short_name(variable_shown(s, v)).text});
        draw_bars(buffer, &chart, STYLE_DECIMAL);
    }
}

void draw_variability(struct buffer *buffer, const struct study *s)
{
    struct chart chart = plot_chart(
        "Figure 4. Variability of repeated runs", "Measured quartiles; whiskers end at 1.5 boxes",
        count_axis(s, ""), axis_of("deviation over median", SCALE_PERCENT));
    chart_series(&chart, NULL, MARK_BOXES, BLUE);
    for (size_t i = 0; i < s->survey->count_count; i++) {
        struct quartiles q = s->survey->counts[i].variability;
        double reach = 1.5 * (q.upper - q.lower);
        q.least = larger(q.least, q.lower - reach);
        q.most = smaller(q.most, q.upper + reach);
        chart_add_box(&chart, s->survey->counts[i].count, q);
    }
    draw_plot(buffer, &chart);
}

static struct chart_axis component_axis(const struct survey *survey, size_t k)
{
    double percent = 100 * survey->explained[k];
    return correlation_axis(phrase_of("PC%zu (%.0f%% of the variance)", k + 1, percent).text);
}

void draw_components(struct buffer *buffer, const struct study *s)
{
    const struct survey *survey = s->survey;
    for (size_t k = 0; k + 1 < survey->components; k++) {
        struct chart chart =
            plot_chart(phrase_of("Figure 5. Components %zu and %zu", k + 1, k + 2).text,
                       "Features with a part in either", component_axis(survey, k),
                       component_axis(survey, k + 1));
        chart_series(&chart, NULL, MARK_ARROWS, BLUE);
        for (size_t c = 0; c < survey->encoder.count; c++)
            if (hypot(survey->loadings[c][k], survey->loadings[c][k + 1]) > 0.1)
                chart_add(&chart, (struct datum){.x = survey->loadings[c][k],
                                                 .y = survey->loadings[c][k + 1],
                                                 .label = short_name(column_shown(s, c)).text});
        draw_plot(buffer, &chart);
    }
}

/* Charts of the scorecard, and of how far it can be trusted. */
#include "report/study_charts.h"

static bool is_charted(const struct study *s, const struct result *r)
{
    return r == s->scorecard.of || r == s->with_best_rule.rule || r->kind == RESULT_SITE ||
           r->kind == RESULT_ORACLE ||
           word_in(r->name.text, "fixed-1 fixed-4 archer2 nersc sqrt nodes");
}

void draw_scorecard(struct buffer *buffer, const struct study *s)
{
    struct chart charts[] = {{phrase_of("Bandwidth lost, on average"),
                              phrase_of("Less is better; lines are 95%% intervals"),
                              .y = loss_axis()},
                             {phrase_of("In the worst tenth"),
                              phrase_of("Of the patterns, for each choice"), .y = loss_axis()},
                             {phrase_of("Mean count"), phrase_of("Fewer leave more for other jobs"),
                              .y = {phrase_of("%s", resources(s))}}};
    for (size_t i = 0; i < s->scorecard.count + (s->noise.count > 0); i++) {
        bool is_floor = i == s->scorecard.count;
        const struct result *r = is_floor ? s->noise.of : &s->scorecard.of[i];
        if (!is_floor && !is_charted(s, r))
            continue;
        const char *label = is_floor ? "noise floor" : i == 0 ? "the model" : r->name.text;
        enum colour colour = i == 0                                 ? BLUE
                             : r->kind == RESULT_SITE               ? ORANGE
                             : is_floor || r->kind == RESULT_ORACLE ? SKY
                                                                    : GREY;
        chart_add_bar(&charts[0], colour, bar_of(label, r->scores.metrics[METRIC_BDW_LOST]));
        chart_add_bar(&charts[1], colour, (struct datum){0, r->scores.worst_tenth, .label = label});
        chart_add_bar(&charts[2], colour, (struct datum){0, count_of(r), .label = label});
    }
    draw_bars(buffer, &charts[0], STYLE_FINE_PERCENT);
    draw_bars(buffer, &charts[1], STYLE_PERCENT);
    draw_bars(buffer, &charts[2], STYLE_DECIMAL);
}

static void add_level(struct chart *chart, const char *name, enum colour colour, double level)
{
    size_t last = chart->count - 1;
    while (chart->data[last].series > 0)
        last--;
    chart_series(chart, name, MARK_DASHES, colour);
    chart_add(chart, (struct datum){chart->data[0].x, level});
    chart_add(chart, (struct datum){chart->data[last].x, level});
}

void draw_learning(struct buffer *buffer, const struct study *s)
{
    struct chart chart = {phrase_of("The learning curve"),
                          phrase_of("On unseen patterns, with 95%% intervals"),
                          {phrase_of("patterns trained on"), SCALE_COUNTS},
                          loss_axis()};
    chart_series(&chart, "the model", MARK_LINE, BLUE);
    for (const struct result *r = s->learning.of; r < s->learning.of + s->learning.count; r++) {
        struct datum datum = bar_of(NULL, r->scores.metrics[METRIC_BDW_LOST]);
        datum.x = patterns_trained(s, r);
        chart_add(&chart, datum);
    }
    if (chart.count > 0)
        add_level(&chart, "best rule", ORANGE, lost_by(s->with_best_rule.rule));
    if (chart.count > 0 && s->noise.count > 0)
        add_level(&chart, "noise floor", BLACK, lost_by(s->noise.of));
    draw_plot(buffer, &chart);
}

static void draw_groups(struct buffer *buffer, struct chart chart, const struct results *results,
                        size_t group_size, enum metric metric)
{
    for (size_t i = 0; i < results->count; i++) {
        const struct result *r = &results->of[i];
        struct datum bar = bar_of(r->name.text, r->scores.metrics[metric]);
        bar.heading = i % group_size == 0 ? r->group.text : NULL;
        chart_add_bar(&chart, model_colour(r), bar);
    }
    draw_bars(buffer, &chart, metric == METRIC_BDW_LOST ? STYLE_FINE_PERCENT : STYLE_PERCENT);
}

void draw_protocols(struct buffer *buffer, const struct study *s)
{
    draw_groups(buffer,
                (struct chart){phrase_of("Accuracy by protocol"),
                               phrase_of("The paper's tests on patterns that it saw"),
                               .y = share_axis("accuracy")},
                &s->protocols, s->model_count, METRIC_ACCURACY);
}

void draw_extrapolation(struct buffer *buffer, const struct study *s)
{
    draw_groups(buffer,
                (struct chart){phrase_of("Extrapolating"),
                               phrase_of("With the largest jobs held out"), .y = loss_axis()},
                &s->extrapolation, s->model_count + 1, METRIC_BDW_LOST);
}

#include <string.h>

#include "report/study_charts.h"

void draw_scenarios(struct buffer *buffer, const struct study *s)
{
    struct chart charts[] = {
        {phrase_of("Figure 6. Accuracy"), phrase_of("Lines are 95%% intervals"),
         .y = share_axis("accuracy")},
        {phrase_of("Figure 7. PredictErr"), phrase_of("Dark from too many, pale from too few"),
         .y = {phrase_of("%s from the best count", resources(s))}},
        {phrase_of("Figure 8. BdwLost"), phrase_of("Lines are 95%% intervals"), .y = loss_axis()}};
    for (size_t i = 0; i < s->scenarios.count; i++) {
        const struct result *r = &s->scenarios.of[i];
        const struct estimate *metrics = r->scores.metrics;
        struct datum bars[] = {bar_of(r->name.text, metrics[METRIC_ACCURACY]),
                               {0, metrics[METRIC_PREDICT_ERR].mean,
                                .part = metrics[METRIC_LOW_ERR].mean, .label = r->name.text},
                               bar_of(r->name.text, metrics[METRIC_BDW_LOST])};
        for (size_t c = 0; c < COUNT_OF(charts); c++) {
            bars[c].heading = i % s->model_count == 0 ? r->group.text : NULL;
            chart_add_bar(&charts[c], model_colour(r), bars[c]);
        }
    }
    draw_bars(buffer, &charts[0], STYLE_PERCENT);
    draw_bars(buffer, &charts[1], STYLE_DECIMAL);
    draw_bars(buffer, &charts[2], STYLE_FINE_PERCENT);
}

static void add_training_shares(struct chart *chart, const struct count_accuracy *row,
                                size_t counts)
{
    chart_series(chart, "share of the training patterns", MARK_DASHES, BLACK);
    for (size_t c = 0; c < counts; c++)
        chart_add(chart, (struct datum){row[c].count, row[c].training_share});
}

static void draw_boxes(struct buffer *buffer, const struct study *s,
                       const struct count_accuracy *row, size_t counts)
{
    struct chart chart = {phrase_of("Figure 9. AllData, '%s'", row->of->name.text),
                          phrase_of("Quartiles and extremes over the folds"),
                          count_axis(s, "best count of "), share_axis("accuracy")};
    chart_series(&chart, NULL, MARK_BOXES, BLUE);
    for (size_t c = 0; c < counts; c++) {
        struct quartiles q = row[c].by_split;
        chart_add(&chart,
                  (struct datum){row[c].count, q.median, q.lower, q.upper, q.least, q.most});
    }
    add_training_shares(&chart, row, counts);
    draw_plot(buffer, &chart);
}

void draw_accuracy_by_count(struct buffer *buffer, const struct study *s)
{
    size_t counts = s->accuracy_count / s->scenarios.count;
    draw_boxes(buffer, s, s->accuracies, counts);
    for (size_t r = 0; r < s->scenarios.count; r += s->model_count) {
        const struct count_accuracy *row = &s->accuracies[r * counts];
        const char *name = row->of->group.text;
        struct chart chart = {phrase_of("Figure %d. %s",
                                        r == 0                    ? 9
                                        : strstr(name, "Neutral") ? 11
                                                                  : 10,
                                        name),
                              phrase_of("The mean of each model"), count_axis(s, "best count of "),
                              share_axis("accuracy")};
        for (size_t m = s->model_count; m-- > 0;) { /* the first is drawn on top */
            chart_series(&chart, row[m * counts].of->name.text, MARK_LINE,
                         model_colour(row[m * counts].of));
            for (size_t c = 0; c < counts; c++)
                chart_add(&chart, (struct datum){row[c].count, row[m * counts + c].accuracy});
        }
        add_training_shares(&chart, row, counts);
        draw_plot(buffer, &chart);
    }
}

void draw_without_features(struct buffer *buffer, const struct study *s)
{
    for (size_t m = 0; m < s->model_count && s->features.count > 0; m++) {
        struct chart chart = {phrase_of("Figure 12. '%s' without...", s->features.of[m].name.text),
                              phrase_of("Lines are 95%% intervals"), .y = share_axis("accuracy")};
        for (size_t i = m; i < s->features.count; i += s->model_count) {
            const struct result *r = &s->features.of[i];
            chart_add_bar(&chart, i == m ? GREY : model_colour(r),
                          bar_of(r->group.text, r->scores.metrics[METRIC_ACCURACY]));
        }
        draw_bars(buffer, &chart, STYLE_PERCENT);
    }
}

static void draw_weights(struct buffer *buffer, const struct study *s, enum algorithm algorithm,
                         bool by_mdi)
{
    struct chart chart = {
        phrase_of("%s of '%s'", by_mdi ? "Figure 13. MDI" : "Permutation importance",
                  algorithm_name(algorithm)),
        phrase_of("%s",
                  by_mdi ? "From the training patterns" : "On unseen patterns, with 95% intervals"),
        .y = {phrase_of("%s", by_mdi ? "share of the decrease in impurity" : "drop in accuracy"),
              SCALE_PERCENT}};
    for (const struct importance *i = s->importances; i < s->importances + s->importance_count; i++)
        if (i->algorithm == algorithm)
            chart_add_bar(&chart, (enum colour)algorithm,
                          bar_of(feature_name(s, i->feature),
                                 by_mdi ? (struct estimate){i->mdi} : i->accuracy_drop));
    draw_bars(buffer, &chart, STYLE_PERCENT);
}

void draw_importance(struct buffer *buffer, const struct study *s)
{
    draw_weights(buffer, s, ALGORITHM_RF, true);
    draw_weights(buffer, s, ALGORITHM_RF, false);
    draw_weights(buffer, s, ALGORITHM_CURVE, false);
}

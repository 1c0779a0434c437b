#include "report/study_ablations.h"

static const char INTERVALS[] = "Lines are 95% intervals";

static void say_splits(struct doc_section *section, const struct study *s)
{
    if (s->splits.protocol == PROTOCOL_PAPER)
        section_say(section, REMARK_AFTER,
                    "By the paper's protocol: many test patterns were in training.");
    else if (s->brief_splits < s->splits.folds)
        section_say(section, REMARK_AFTER, "Whole patterns held out, in %zu of %zu folds.",
                    s->brief_splits, s->splits.folds);
    else
        section_say(section, REMARK_AFTER, "Whole patterns held out, in one shuffle of %zu fold%s.",
                    s->splits.folds, plural(s->splits.folds));
}

static void put_protocol(struct doc_section *section, const struct study *s)
{
    put_text(section, "protocol", NULL, protocol_name(s->splits.protocol));
}

static void describe_accuracies(struct document *d, const struct study *s)
{
    struct doc_section *rows = section_begin(d, "accuracy_by_count", NULL);
    for (const struct count_accuracy *a = s->accuracies; a < s->accuracies + s->accuracy_count;
         a++) {
        row_begin(rows, false);
        put_text(rows, "scenario", NULL, a->of->group.text);
        put_text(rows, "name", NULL, a->of->name.text);
        put_whole(rows, "count", "count", a->count);
        put_whole(rows, "tests", NULL, (double)a->choices);
        put_percent(rows, "training_share", NULL, a->training_share);
        put_percent(rows, "accuracy", NULL, a->accuracy);
        put_quartiles(rows, a->by_split, false);
        put_protocol(rows, s);
    }
    struct doc_section *grid = section_begin(d, NULL, BY_COUNT_TITLE);
    section_say(
        grid, REMARK_BEFORE,
        "For the patterns with each best count, beside their share of the training patterns "
        "(Figures 9 to 11).");
    size_t counts = s->accuracy_count / s->scenarios.count;
    for (size_t r = 0; r < s->scenarios.count; r += s->model_count)
        for (size_t c = 0; c < counts; c++) {
            const struct count_accuracy *a = &s->accuracies[r * counts + c];
            row_begin(grid, false);
            put_text(grid, NULL, "scenario", a->of->group.text);
            put_whole(grid, "count", "count", a->count);
            put_whole(grid, NULL, "tests", (double)a->choices);
            put_percent(grid, NULL, "in training", a->training_share);
            for (size_t m = 0; m < s->model_count; m++)
                put_percent(grid, NULL, a[m * counts].of->name.text, a[m * counts].accuracy);
        }
}

void describe_scenarios(struct document *d, const struct study *s)
{
    struct doc_section *section =
        section_begin(d, "scenarios", "Training on less diverse patterns");
    section_say(
        section, REMARK_BEFORE,
        "Each scenario takes a kind of pattern out of training, and tests on all kinds (Figures 6 "
        "to 8). Low and high are the parts of PredictErr from too few and too many %s.",
        resources(s));
    for (const struct study_result *r = s->scenarios.of; r < s->scenarios.of + s->scenarios.count;
         r++) {
        row_begin(section, false);
        put_text(section, "scenario", "scenario", r->group.text);
        put_text(section, "name", "model", r->name.text);
        put_scores(section, &r->scores, SHOW_PAPER);
        put_percent(section, "seen_in_training",
                    s->splits.protocol == PROTOCOL_PAPER ? "seen" : NULL, r->scores.seen);
        put_protocol(section, s);
    }
    say_splits(section, s);
    describe_accuracies(d, s);
}

void describe_features(struct document *d, const struct study *s)
{
    struct doc_section *grid = section_begin(d, NULL, WITHOUT_TITLE);
    struct doc_section *rows = section_begin(d, "features", NULL);
    section_say(grid, REMARK_BEFORE,
                "The accuracy of models that were trained without it (Figure 12).");
    for (size_t i = 0; i < s->features.count; i++) {
        const struct study_result *r = &s->features.of[i];
        row_begin(rows, false);
        put_text(rows, "without", NULL, r->group.text);
        put_text(rows, "name", NULL, r->name.text);
        put_scores(rows, &r->scores, SHOW_PAPER);
        put_loss(rows, "extra_loss", NULL, r->extra_loss);
        put_protocol(rows, s);
        if (i % s->model_count == 0) {
            row_begin(grid, i == 0);
            put_text(grid, NULL, "without", r->group.text);
        }
        put_percent(grid, NULL, r->name.text, r->scores.metrics[METRIC_ACCURACY].mean);
        if ((i + 1) % s->model_count == 0) {
            const struct study_result *first = r + 1 - s->model_count;
            put_number(grid,
                       doc_column_of(NULL, phrase_of("lost by %s", first->name.text).text,
                                     STYLE_FINE_PERCENT),
                       mean_loss(first));
        }
    }
    if (s->features.count > 0)
        say_splits(grid, s);
}

void describe_importance(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "importance", "Importance of the features");
    section_say(
        section, REMARK_BEFORE,
        "MDI is a feature's share of a forest's decrease in impurity (Figure 13). It comes from "
        "the training patterns, and favours features with many values. Permutation importance is "
        "what tested patterns lose when the feature is shuffled among them.");
    for (const struct importance *i = s->importances; i < s->importances + s->importance_count;
         i++) {
        row_begin(section, false);
        put_text(section, "name", "model", algorithm_name(i->algorithm));
        put_text(section, "feature", "feature", feature_name(s, i->feature));
        put_decimal(section, "mdi", "MDI", i->mdi);
        put_estimate(section, doc_column_of("accuracy_drop", "drop in accuracy", STYLE_PERCENT),
                     i->accuracy_drop);
        put_loss(section, "extra_loss", "further loss", i->extra_loss);
        put_protocol(section, s);
    }
    if (s->importance_count > 0)
        say_splits(section, s);
}

void draw_scenarios(struct buffer *buffer, const struct study *s)
{
    struct chart_axis distance =
        axis_of(phrase_of("%s from the best count", resources(s)).text, SCALE_LINEAR);
    draw_groups(buffer, bar_chart("Figure 6. Accuracy", INTERVALS, share_axis("accuracy")),
                &s->scenarios, s->model_count, METRIC_ACCURACY);
    draw_groups(
        buffer,
        bar_chart("Figure 7. PredictErr", "Dark from too many, pale from too few", distance),
        &s->scenarios, s->model_count, METRIC_PREDICT_ERR);
    draw_groups(buffer, bar_chart("Figure 8. BdwLost", INTERVALS, LOSS_AXIS), &s->scenarios,
                s->model_count, METRIC_BDW_LOST);
}

static void add_training_shares(struct chart *chart, const struct count_accuracy *row,
                                size_t counts)
{
    chart_series(chart, "share of the training patterns", MARK_DASHES, BLACK);
    for (size_t c = 0; c < counts; c++)
        chart_add_point(chart, row[c].count, row[c].training_share);
}

void draw_accuracy_by_count(struct buffer *buffer, const struct study *s)
{
    size_t counts = s->accuracy_count / s->scenarios.count;
    struct chart_axis x = count_axis(s, "best count of ");
    struct chart_axis y = share_axis("accuracy");
    struct chart boxes =
        plot_chart(phrase_of("Figure 9. AllData, '%s'", s->accuracies->of->name.text).text,
                   "Quartiles and extremes over the folds", x, y);
    chart_series(&boxes, NULL, MARK_BOXES, BLUE);
    for (size_t c = 0; c < counts; c++)
        chart_add_box(&boxes, s->accuracies[c].count, s->accuracies[c].by_split);
    add_training_shares(&boxes, s->accuracies, counts);
    draw_plot(buffer, &boxes);
    for (size_t r = 0; r < s->scenarios.count; r += s->model_count) {
        const struct count_accuracy *row = &s->accuracies[r * counts];
        int figure = r == 0 ? 9 : row->of->variant.is_by_behaviour ? 11 : 10;
        struct chart chart =
            plot_chart(phrase_of("Figure %d. %s", figure, row->of->group.text).text,
                       "The mean of each model", x, y);
        for (size_t m = s->model_count; m-- > 0;) { /* the first is drawn on top */
            chart_series(&chart, row[m * counts].of->name.text, MARK_LINE,
                         (enum colour)row[m * counts].of->algorithm);
            for (size_t c = 0; c < counts; c++)
                chart_add_point(&chart, row[c].count, row[m * counts + c].accuracy);
        }
        add_training_shares(&chart, row, counts);
        draw_plot(buffer, &chart);
    }
}

void draw_without_features(struct buffer *buffer, const struct study *s)
{
    for (size_t m = 0; m < s->model_count && s->features.count > 0; m++) {
        struct chart chart =
            bar_chart(phrase_of("Figure 12. '%s' without...", s->features.of[m].name.text).text,
                      INTERVALS, share_axis("accuracy"));
        for (size_t i = m; i < s->features.count; i += s->model_count) {
            const struct study_result *r = &s->features.of[i];
            chart_add_bar(&chart, i == m ? GREY : (enum colour)r->algorithm,
                          bar_of(r->group.text, r->scores.metrics[METRIC_ACCURACY]));
        }
        draw_bars(buffer, &chart, STYLE_PERCENT);
    }
}

static void draw_weights(struct buffer *buffer, const struct study *s, enum algorithm algorithm,
                         bool by_mdi)
{
    struct chart chart = bar_chart(
        phrase_of("%s of '%s'", by_mdi ? "Figure 13. MDI" : "Permutation importance",
                  algorithm_name(algorithm))
            .text,
        by_mdi ? "From the training patterns" : "On unseen patterns, with 95% intervals",
        axis_of(by_mdi ? "share of the decrease in impurity" : "drop in accuracy", SCALE_PERCENT));
    for (const struct importance *i = s->importances; i < s->importances + s->importance_count; i++)
        if (i->algorithm == algorithm)
            chart_add_bar(&chart, (enum colour)algorithm,
                          bar_of(feature_name(s, i->feature),
                                 by_mdi ? (struct estimate){.mean = i->mdi} : i->accuracy_drop));
    draw_bars(buffer, &chart, STYLE_PERCENT);
}

void draw_importance(struct buffer *buffer, const struct study *s)
{
    draw_weights(buffer, s, ALGORITHM_RF, true);
    draw_weights(buffer, s, ALGORITHM_RF, false);
    draw_weights(buffer, s, ALGORITHM_CURVE, false);
}

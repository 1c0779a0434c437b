#include "report/study_reliability.h"

void describe_protocols(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "protocols", "The paper's protocol");
    section_say(
        section, REMARK_BEFORE,
        "Bandet et al. draw training rows and test patterns from one pool, so many test patterns "
        "were seen in training. Holding whole patterns out shows how a new job fares.");
    for (size_t m = 0; m < s->model_count; m++)
        for (size_t i = m; i < s->protocols.count; i += s->model_count) {
            const struct study_result *r = &s->protocols.of[i];
            row_begin(section, false);
            put_text(section, "name", "model", r->name.text);
            put_text(section, "protocol", "protocol", r->group.text);
            put_percent(section, "seen_in_training", "seen", r->scores.seen);
            put_scores(section, &r->scores, SHOW_BRIEF);
        }
}

void describe_noise(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "noise", "The noise floor");
    section_say(
        section, REMARK_BEFORE,
        "Runs vary, so even a pattern's own measurement would miss the best count of another. "
        "A loss near this floor is mostly noise. A model can pass it, as it also learns from the "
        "neighbouring patterns.");
    for (size_t i = 0; i < s->noise.count; i++) {
        row_begin(section, false);
        put_text(section, "name", "", s->noise.of[i].name.text);
        put_scores(section, &s->noise.of[i].scores, SHOW_BRIEF);
        put_basis(section, "basis", &s->noise.of[i]);
    }
    if (s->noise.count > 0)
        section_say(section, REMARK_AFTER,
                    "The second measurement is simulated by resampling the first one's runs. Half "
                    "against half is harsher, as each has half of the runs. Both overstate noise "
                    "that hits all counts alike, such as a slow day.");
}

static const struct {
    const char *key, *sentence;
} TRENDS[] = {
    [TREND_LITTLE_LOST] = {"little-lost",
                           "More runs of this kind cannot help much, as little is lost."},
    [TREND_MORE_PATTERNS] =
        {"more-patterns",
         "Measuring more patterns should help: the loss was still falling as they were added."},
    [TREND_MORE_REPEATS] = {"more-repeats", "The loss is down to the noise of the measurements. "
                                            "More repeats would help, rather than more patterns."},
    [TREND_FLAT] =
        {"flat",
         "More patterns of this kind are unlikely to help: half of them did about as well."},
    [TREND_UNCLEAR] = {"unclear", "Whether more runs would help is unclear: the loss with half of "
                                  "the patterns cannot be told from that with all."}};

const char *trend_sentence(enum learning_trend trend)
{
    return TRENDS[trend].sentence;
}

void describe_learning(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "learning", "The learning curve");
    if (s->learning.count == 0)
        return;
    enum learning_trend trend = study_judge_learning(s);
    section_say(section, REMARK_BEFORE, "'%s', trained on a random part of the patterns. %s",
                s->learning.of->name.text, trend_sentence(trend));
    for (size_t i = 0; i < s->learning.count; i++) {
        const struct study_result *r = &s->learning.of[i];
        double runs = r->trained_patterns * (double)s->runs->run_count / (double)s->set->count;
        row_begin(section, false);
        put_text(section, "name", NULL, r->name.text);
        put_percent(section, "share", "share", 1 - r->variant.share_dropped);
        put_whole(section, "patterns", "patterns", r->trained_patterns);
        put_whole(section, "runs", "runs", round(runs));
        put_scores(section, &r->scores, SHOW_BRIEF);
        put_loss(section, "extra_loss", NULL, r->extra_loss);
        put_text(section, "outlook", NULL, TRENDS[trend].key);
    }
}

void describe_coverage(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "coverage", "How often the 80% ranges hold");
    section_say(
        section, REMARK_BEFORE,
        "Measured medians of unseen patterns, against the ranges that 'curve' predicted. The width "
        "is the top of a usual range over its bottom.");
    for (const struct count_coverage *c = s->coverages; c < s->coverages + s->coverage_count; c++) {
        double points = (double)c->points;
        row_begin(section, false);
        put_whole(section, "count", "count", c->count);
        put_whole(section, "medians", "medians", points);
        put_percent(section, "coverage", "within", 1 - (double)(c->below + c->above) / points);
        put_percent(section, "below", "below", (double)c->below / points);
        put_percent(section, "above", "above", (double)c->above / points);
        put_decimal(section, "width", "width", c->width);
    }
}

/* A horizontal line across the first series. */
static void add_level(struct chart *chart, const char *name, enum colour colour, double level)
{
    size_t last = chart->count - 1;
    while (chart->data[last].series > 0)
        last--;
    chart_series(chart, name, MARK_DASHES, colour);
    chart_add_point(chart, chart->data[0].x, level);
    chart_add_point(chart, chart->data[last].x, level);
}

void draw_learning(struct buffer *buffer, const struct study *s)
{
    struct chart chart = plot_chart("The learning curve", "On unseen patterns, with 95% intervals",
                                    axis_of("patterns trained on", SCALE_COUNTS), LOSS_AXIS);
    chart_series(&chart, "the model", MARK_LINE, BLUE);
    for (size_t i = 0; i < s->learning.count; i++) {
        const struct study_result *r = &s->learning.of[i];
        struct estimate loss = r->scores.metrics[METRIC_BDW_LOST];
        chart_add_range(&chart, r->trained_patterns, loss.mean, loss.low, loss.high);
    }
    if (chart.count > 0 && s->rivals.best && is_complete(s->rivals.best, s->scorecard.of))
        add_level(&chart, "best rule", ORANGE, mean_loss(s->rivals.best));
    if (chart.count > 0 && s->noise.count > 0)
        add_level(&chart, "noise floor", BLACK, mean_loss(s->noise.of));
    draw_plot(buffer, &chart);
}

void draw_protocols(struct buffer *buffer, const struct study *s)
{
    draw_groups(buffer,
                bar_chart("Accuracy by protocol", "The paper's tests on patterns that it saw",
                          share_axis("accuracy")),
                &s->protocols, s->model_count, METRIC_ACCURACY);
}

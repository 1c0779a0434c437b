#include "report/study_view.h"

/* JSON and CSV get the interval, and people only the mean. */
static void put_mean(struct doc_section *section, const char *key, const char *heading,
                     enum style style, struct estimate estimate)
{
    put_estimate(section, doc_column_of(key, NULL, style), estimate);
    if (heading)
        put_number(section, doc_column_of(NULL, heading, style), estimate.mean);
}

void put_scores(struct doc_section *section, const struct score_summary *scores,
                enum shown_scores shown)
{
    bool is_paper = shown == SHOW_PAPER;
    const struct estimate *of = scores->metrics;
    put_loss(section, "bdw_lost", is_paper ? "BdwLost" : "bandwidth lost", of[METRIC_BDW_LOST]);
    put_percent(section, "worst_tenth", is_paper ? NULL : "worst tenth", scores->worst_tenth);
    put_mean(section, "mean_count", is_paper ? NULL : "mean count", STYLE_DECIMAL,
             of[METRIC_MEAN_COUNT]);
    put_mean(section, "valid", shown == SHOW_RULES ? "near peak" : NULL, STYLE_PERCENT,
             of[METRIC_VALID]);
    if (is_paper)
        put_estimate(section, doc_column_of("accuracy", "accuracy", STYLE_PERCENT),
                     of[METRIC_ACCURACY]);
    else
        put_mean(section, "accuracy", "accuracy", STYLE_PERCENT, of[METRIC_ACCURACY]);
    put_mean(section, "predict_err", shown != SHOW_BRIEF ? "PredictErr" : NULL, STYLE_DECIMAL,
             of[METRIC_PREDICT_ERR]);
    put_mean(section, "low_predict_err", is_paper ? "low" : NULL, STYLE_DECIMAL,
             of[METRIC_LOW_ERR]);
    put_mean(section, "high_predict_err", is_paper ? "high" : NULL, STYLE_DECIMAL,
             of[METRIC_HIGH_ERR]);
}

void put_quartiles(struct doc_section *section, struct quartiles q, bool is_shown)
{
    const char *keys[] = {"least", "lower_quartile", "median", "upper_quartile", "most"};
    const char *headings[] = {"least", "lower quartile", "median", "upper quartile", "most"};
    const double values[] = {q.least, q.lower, q.median, q.upper, q.most};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        put_number(section,
                   doc_column_of(keys[i], is_shown ? headings[i] : NULL, STYLE_FINE_PERCENT),
                   values[i]);
}

void put_loss(struct doc_section *section, const char *key, const char *heading,
              struct estimate loss)
{
    put_estimate(section, doc_column_of(key, heading, STYLE_FINE_PERCENT), loss);
}

void put_basis(struct doc_section *section, const char *heading, const struct study_result *r)
{
    const char *basis = r->kind == RESULT_RESAMPLED ? "simulated" : "measured";
    put_text(section, "basis", heading, r->steps ? "predicted" : basis);
}

struct phrase rule_shown(const struct study_result *rule)
{
    if (rule->kind == RESULT_SITE)
        return phrase_of("the site's default");
    return rule->kind == RESULT_FIXED ? phrase_of("always using %u", rule->count)
                                      : phrase_of("'%s'", rule->name.text);
}

struct chart_axis count_axis(const struct study *s, const char *prefix)
{
    return axis_of(phrase_of("%s%s", prefix, resources(s)).text, SCALE_COUNTS);
}

struct chart_axis share_axis(const char *title)
{
    return (struct chart_axis){.title = phrase_of("%s", title), .scale = SCALE_PERCENT, .high = 1};
}

struct datum bar_of(const char *label, struct estimate e)
{
    return (struct datum){.y = e.mean, .low = e.low, .high = e.high, .label = label};
}

void draw_groups(struct buffer *buffer, struct chart chart, const struct study_results *results,
                 size_t group_size, enum metric metric)
{
    for (size_t i = 0; i < results->count; i++) {
        const struct study_result *r = &results->of[i];
        struct datum bar = bar_of(r->name.text, r->scores.metrics[metric]);
        bar.heading = i % group_size == 0 ? r->group.text : NULL;
        bar.part = metric == METRIC_PREDICT_ERR ? r->scores.metrics[METRIC_LOW_ERR].mean : 0;
        if (metric == METRIC_PREDICT_ERR)
            bar.low = bar.high = 0; /* the bar shows its two parts instead of an interval */
        chart_add_bar(&chart, r->kind == RESULT_MODEL ? (enum colour)r->algorithm : GREY, bar);
    }
    draw_bars(buffer, &chart,
              metric == METRIC_BDW_LOST   ? STYLE_FINE_PERCENT
              : metric == METRIC_ACCURACY ? STYLE_PERCENT
                                          : STYLE_DECIMAL);
}

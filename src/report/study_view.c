#include "report/study_view.h"

#include "base/units.h"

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

struct phrase steps_shown(const struct layout *layout)
{
    struct phrase text = {""};
    for (size_t i = 0; i < layout->count; i++) {
        const struct component *c = &layout->components[i];
        struct phrase count = phrase_of("%u", c->striping.count);
        if (c->kind == COMPONENT_ON_MDT || c->striping.count == EVERY_TARGET)
            count = phrase_of("%s", c->kind == COMPONENT_ON_MDT ? "the MDT" : "all");
        if (*c->pool)
            count = phrase_of("%s in %s", count.text, c->pool);
        struct phrase step = phrase_of("%s %s", i > 0 ? "then" : "always", count.text);
        if (c->end != TO_END_OF_FILE)
            step = phrase_of("%s up to %s", count.text, size_shown((double)c->end).text);
        text_list(text.text, sizeof text.text, step.text);
    }
    return text;
}

struct phrase result_summary(const struct study *s, const struct study_result *r)
{
    static const char *const models[ALGORITHM_COUNT] = {"the default model", "Random Forest",
                                                        "Extra Trees", "gradient boosting",
                                                        "nearest neighbours"};
    if (r->kind == RESULT_MODEL)
        return phrase_of("%s", models[r->algorithm]);
    if (r->steps || r->kind == RESULT_SITE)
        return steps_shown(r->steps ? r->steps : &s->options.site_default);
    if (r->kind == RESULT_FIXED)
        return phrase_of("always %u", r->count);
    if (r->kind == RESULT_NO_MODEL)
        return phrase_of("advice with no measurements, for %u targets", r->count);
    if (r->kind == RESULT_SCALED)
        return phrase_of("the best count, scaled with the job's size");
    return phrase_of("%s", r->published ? r->published->summary : "knows the measurements");
}

void put_beside_model(struct doc_section *section, const struct study_result *r,
                      const struct study_result *model, bool has_gaps)
{
    bool is_rule = r->kind != RESULT_MODEL;
    put_whole(section, "patterns", has_gaps ? "patterns" : NULL, (double)r->scores.patterns);
    put_number(section, doc_column_of("model_bdw_lost", NULL, STYLE_FINE_PERCENT),
               is_rule ? r->versus.loss : NAN);
    put_decimal(section, "model_mean_count", NULL, is_rule ? r->versus.count : NAN);
    if (has_gaps)
        put_number(section, doc_column_of(NULL, "model there", STYLE_FINE_PERCENT),
                   is_rule && !is_complete(r, model) ? r->versus.loss : NAN);
}

void say_gaps(struct doc_section *section)
{
    section_say(section, REMARK_AFTER,
                "A rule is scored only on the patterns that were measured at its count, so compare "
                "it with 'model there', the first model's loss on the same ones. Models choose "
                "among a pattern's measured counts.");
}

void say_comparison(struct doc_section *section, const struct study *s,
                    const struct study_result *rule, const struct study_result *model,
                    const char *subject)
{
    const struct estimate *loss = &rule->versus.more_loss;
    double sign = loss->mean < 0 ? -100 : 100;
    double ends[] = {sign * loss->low, sign * loss->high};
    struct phrase interval =
        phrase_of(" (95%% interval %.1f to %.1f%s)", fmin(ends[0], ends[1]), fmax(ends[0], ends[1]),
                  loss->low <= 0 && loss->high >= 0 ? ", so that may be chance" : "");
    struct phrase gap =
        phrase_of("%.1f points %s%s", sign * loss->mean, loss->mean < 0 ? "less" : "more",
                  is_known(loss->low) ? interval.text : "");
    bool is_on_all = is_complete(rule, model);
    struct phrase where = phrase_of(" on the %zu pattern%s measured at its count",
                                    rule->scores.patterns, plural(rule->scores.patterns));
    section_say(section, REMARK_BEFORE, "%s loses %.1f%% and uses %.1f %s%s. %s model loses %s.",
                subject, 100 * mean_loss(rule), mean_count(rule), resources(s),
                is_on_all ? "" : where.text, is_on_all ? "The" : "On those, the",
                fabs(loss->mean) < 5e-4 ? "as much" : gap.text);
}

struct phrase best_rule_shown(const struct study *s, const struct study_result *rule)
{
    bool has_summary = !rule->steps && rule->kind != RESULT_FIXED && rule->kind != RESULT_SITE;
    return phrase_of("The best rule of thumb, %s%s,", rule_shown(rule).text,
                     has_summary ? phrase_of(" (%s)", result_summary(s, rule).text).text : "");
}

struct chart_axis count_axis(const struct study *s, const char *prefix)
{
    return axis_of(phrase_of("%s%s", prefix, resources(s)).text, SCALE_COUNTS);
}

struct chart_axis share_axis(const char *title)
{
    return (struct chart_axis){.title = phrase_of("%s", title), .scale = SCALE_PERCENT, .high = 1};
}

enum colour colour_of(const struct study_result *r)
{
    bool is_bound = r->kind == RESULT_ORACLE || r->kind >= RESULT_RESAMPLED;
    return r->kind == RESULT_MODEL ? BLUE : r->kind == RESULT_SITE ? ORANGE : is_bound ? SKY : GREY;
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

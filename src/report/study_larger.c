#include "report/study_larger.h"

static struct phrase size_of(const struct study *s, const struct larger_jobs *jobs, double value)
{
    return feature_shown(&s->set->platform->schema, jobs->cut.feature, value);
}

/* "128", "512 to 4096". */
static struct phrase asked_sizes(const struct study *s, const struct larger_jobs *jobs)
{
    struct phrase from = size_of(s, jobs, jobs->cut.from);
    return jobs->largest > jobs->cut.from
               ? phrase_of("%s to %s", from.text, size_of(s, jobs, jobs->largest).text)
               : from;
}

static struct phrase held_out(const struct study *s, const struct larger_jobs *jobs)
{
    return phrase_of("%s=%s", feature_name(s, jobs->cut.feature), asked_sizes(s, jobs).text);
}

/* The scorecard has every rule. Here are the best, and those that a site would think of first. */
static bool is_shown(const struct study *s, const struct larger_jobs *jobs,
                     const struct study_result *r)
{
    if (r->kind == RESULT_MODEL || r == jobs->rivals.best)
        return true;
    return jobs == &s->by_size &&
           (r == jobs->rivals.fastest_fixed || (r->kind == RESULT_FIXED && r->count == 1) ||
            (r->kind == RESULT_RULE && r->published->formula == FORMULA_NODES) ||
            (r->kind != RESULT_FIXED && r->kind != RESULT_RULE));
}

static bool has_gaps(const struct study *s, const struct larger_jobs *jobs)
{
    const struct study_result *model = jobs->results.of;
    for (size_t i = 0; i < jobs->results.count; i++)
        if (is_shown(s, jobs, &model[i]) && !is_complete(&model[i], model))
            return true;
    return false;
}

static void say_outcome(struct doc_section *section, const struct study *s,
                        const struct larger_jobs *jobs)
{
    const struct study_result *model = jobs->results.of;
    const char *feature = feature_name(s, jobs->cut.feature);
    struct phrase ranges =
        phrase_of(" Its 80%% ranges held %.0f%% of the medians.", 100 * model->scores.coverage);
    section_say(section, REMARK_BEFORE,
                "Trained on the %zu patterns of up to %s %s, and asked about the %zu of %s %s, "
                "'%s' loses %.1f%% of the bandwidth and uses %.1f %s on average.%s",
                jobs->trained_patterns, size_of(s, jobs, jobs->cut.up_to).text, feature,
                model->scores.patterns, asked_sizes(s, jobs).text, feature, model->name.text,
                100 * mean_loss(model), mean_count(model), resources(s),
                is_known(model->scores.coverage) ? ranges.text : "");
    const struct study_result *best = jobs->rivals.best;
    if (best)
        say_comparison(section, s, best, model, best_rule_shown(s, best).text);
}

static void put_rows(struct doc_section *section, const struct study *s,
                     const struct larger_jobs *jobs, bool any_gaps)
{
    const struct study_result *model = jobs->results.of;
    for (size_t i = 0; i < jobs->results.count; i++) {
        const struct study_result *r = &model[i];
        if (!is_shown(s, jobs, r))
            continue;
        row_begin(section, r == model || r == jobs->rivals.best);
        put_text(section, "held_out", "held out", held_out(s, jobs).text);
        put_text(section, "name", "", r->name.text);
        put_scores(section, &r->scores, SHOW_BRIEF);
        put_beside_model(section, r, model, any_gaps);
        put_percent(section, "coverage", "in 80% range", r->scores.coverage);
        put_percent(section, "flagged", NULL, r->kind == RESULT_MODEL ? r->scores.outside : NAN);
        put_percent(section, "substituted", NULL, r->scores.substituted);
        put_text(section, "feature", NULL, feature_name(s, jobs->cut.feature));
        put_whole(section, "trained_up_to", NULL, jobs->cut.up_to);
        put_whole(section, "asked_from", NULL, jobs->cut.from);
        put_whole(section, "trained_patterns", NULL, (double)jobs->trained_patterns);
        put_basis(section, NULL, r);
        put_text(section, "summary", NULL, result_summary(s, r).text);
    }
}

void describe_extrapolation(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "extrapolation", "Larger than measured");
    if (s->by_size.results.count > 0) {
        say_outcome(section, s, &s->by_size);
        section_say(
            section, REMARK_AFTER,
            "'scaled' is the best count of the most similar smaller job, times the ratio of "
            "their sizes. The best rule is picked with hindsight. --cut chooses other sizes.");
    } else {
        section_say(section, REMARK_BEFORE,
                    "These runs cannot show how the advice fares on more nodes or processes than "
                    "were measured.");
    }
    bool any_gaps = has_gaps(s, &s->by_size) || has_gaps(s, &s->by_data);
    put_rows(section, s, &s->by_size, any_gaps);
    put_rows(section, s, &s->by_data, any_gaps);
    if (any_gaps)
        say_gaps(section);
}

void draw_extrapolation(struct buffer *buffer, const struct study *s)
{
    const struct larger_jobs *jobs = &s->by_size;
    const struct study_result *model = jobs->results.of;
    struct chart loss = bar_chart("Bandwidth lost by larger jobs",
                                  "Less is better; lines are 95% intervals", LOSS_AXIS);
    struct chart count = bar_chart("Mean count of larger jobs", "Fewer leave more for other jobs",
                                   axis_of(resources(s), SCALE_LINEAR));
    for (size_t i = 0; i < jobs->results.count; i++) {
        const struct study_result *r = &model[i];
        if (!is_shown(s, jobs, r) || !is_complete(r, model) || (i > 0 && r->kind == RESULT_MODEL))
            continue;
        const char *label = i == 0 ? "the model" : r->name.text;
        chart_add_bar(&loss, colour_of(r), bar_of(label, r->scores.metrics[METRIC_BDW_LOST]));
        chart_add_bar(&count, colour_of(r), (struct datum){.y = mean_count(r), .label = label});
    }
    draw_bars(buffer, &loss, STYLE_FINE_PERCENT);
    draw_bars(buffer, &count, STYLE_DECIMAL);
}

#include "report/study_scorecard.h"

#include "report/study_reliability.h"

/* The key of each standing, and its headline. One that names the resources has them between its two
 * halves. */
static const struct {
    const char *key, *headline, *rest;
} STANDINGS[] = {
    [STANDING_NONE] =
        {"none", "This protocol tests on patterns that were trained on, so it gives no verdict.",
         NULL},
    [STANDING_TOO_FEW] = {"too-few", "There are too few patterns to judge a model.", NULL},
    [STANDING_BETTER] = {"better", "The model beats every rule of thumb here.", NULL},
    [STANDING_SLOWER_ON_FEWER] = {"slower-on-fewer",
                                  "A rule of thumb is faster here, but the model uses fewer ", "."},
    [STANDING_WORSE] = {"worse", "A rule of thumb beats the model here.", NULL},
    [STANDING_LEVEL_ON_FEWER] =
        {"level-on-fewer", "The model uses fewer ",
         " than the best rule of thumb, with no clear difference in speed."},
    [STANDING_UNPROVEN] =
        {"unproven", "The model may beat the rules of thumb here, but these runs do not prove it.",
         NULL},
    [STANDING_LEVEL] = {"level", "The model and the best rule of thumb are level here.", NULL}};

static void say_figures(struct doc_section *section, const struct study *s,
                        struct model_verdict verdict)
{
    const struct study_result *model = s->scorecard.of;
    section_say(section, REMARK_BEFORE,
                "On %zu measured patterns, each kept out of its training, the advice of '%s' loses "
                "%.1f%% of the bandwidth (%.0f%% in the worst tenth) and uses %.1f %s on average.",
                s->splits.scored_count, model->name.text, 100 * mean_loss(model),
                100 * model->scores.worst_tenth, mean_count(model), resources(s));
    const struct rivals *rivals = &s->rivals;
    const struct study_result *best = rivals->best;
    say_comparison(section, s, best, model, best_rule_shown(s, best).text);
    const struct study_result *unbeaten =
        verdict.standing == STANDING_UNPROVEN ? rivals->unbeaten : NULL;
    if (unbeaten && unbeaten != best && unbeaten != rivals->site)
        say_comparison(section, s, unbeaten, model,
                       phrase_of("Another rule, %s,", rule_shown(unbeaten).text).text);
    if (rivals->site && rivals->site != best)
        say_comparison(section, s, rivals->site, model, "The site's default");
    if (s->learning.count > 0)
        section_say(section, REMARK_BEFORE, "%s", trend_sentence(study_judge_learning(s)));
    if (verdict.has_few_patterns)
        section_say(section, REMARK_AFTER, "With only %zu patterns, all of this is uncertain.",
                    s->splits.scored_count);
    if (verdict.lacks_rule_counts)
        section_say(section, REMARK_AFTER,
                    "On %.0f%% of its patterns, the best rule's bandwidth is interpolated between "
                    "two measured counts.",
                    100 * best->scores.substituted);
    if (rivals->untested > 0)
        section_say(section, REMARK_AFTER,
                    "Too few patterns were measured at the counts of %zu other rule%s to compare. "
                    "Complete sweeps would tell.",
                    rivals->untested, plural(rivals->untested));
    if (verdict.has_narrow_ranges)
        section_say(
            section, REMARK_AFTER,
            "The model's 80%% ranges are too narrow here: they held only %.0f%% of the medians.",
            100 * model->scores.coverage);
}

static void put_comparison(struct doc_section *section, const char *prefix,
                           const struct study_result *rule)
{
    put_text(section, prefix, NULL, rule ? rule->name.text : "");
    put_whole(section, phrase_of("%s_patterns", prefix).text, NULL,
              rule ? (double)rule->scores.patterns : NAN);
    put_loss(section, phrase_of("loss_over_%s", prefix).text, NULL,
             rule ? rule->versus.more_loss : NO_ESTIMATE);
    put_estimate(section,
                 doc_column_of(phrase_of("count_over_%s", prefix).text, NULL, STYLE_DECIMAL),
                 rule ? rule->versus.more_count : NO_ESTIMATE);
}

void describe_verdict(struct document *d, const struct study *s)
{
    struct model_verdict verdict = study_judge_model(s);
    const char *rest = STANDINGS[verdict.standing].rest;
    struct phrase headline = phrase_of("%s%s%s", STANDINGS[verdict.standing].headline,
                                       rest ? resources(s) : "", rest ? rest : "");
    if (verdict.standing == STANDING_BETTER && s->rivals.untested > 0)
        headline = phrase_of("The model beats the rules of thumb that these runs can test.");
    struct doc_section *section = section_begin(d, "verdict", "Verdict");
    section->is_single = true;
    section_say(section, REMARK_BEFORE, "%s", headline.text);
    size_t sweeps = curves_count_sweeps(s->set);
    if (verdict.is_judged)
        say_figures(section, s, verdict);
    else if (verdict.standing == STANDING_TOO_FEW)
        section_say(
            section, REMARK_BEFORE,
            "%zu pattern%s measured at two counts or more. A verdict needs %d, and a firm one "
            "%d or more. 'stripecast calibrate' measures them within a budget.",
            sweeps, sweeps == 1 ? " was" : "s were", MIN_JUDGED_SWEEPS, MIN_FIRM_SWEEPS);
    if (s->runs && s->runs->cached_runs > 0)
        section_say(
            section, REMARK_AFTER,
            "A cache, not the storage, served %zu of the %zu runs. Figures that rest on them say "
            "little about the storage.",
            s->runs->cached_runs, s->runs->run_count);
    row_begin(section, false);
    put_text(section, "standing", NULL, STANDINGS[verdict.standing].key);
    put_text(section, "summary", NULL, headline.text);
    put_comparison(section, "best_rule", verdict.is_judged ? s->rivals.best : NULL);
    put_comparison(section, "site_default", verdict.is_judged ? s->rivals.site : NULL);
}

static void say_protocol(struct doc_section *section, const struct study *s)
{
    const struct splits *splits = &s->splits;
    if (splits->protocol == PROTOCOL_PAPER)
        section_say(
            section, REMARK_BEFORE,
            "THE PAPER'S PROTOCOL: trained on a fifth of the pairs of pattern and count, and "
            "tested on a tenth of the %zu patterns, %zu time%s. %.0f%% of the test patterns "
            "were in training, so this overstates how a new job fares.",
            curves_count_sweeps(s->set), splits->repeats, plural(splits->repeats),
            100 * s->scorecard.of->scores.seen);
    else
        section_say(section, REMARK_BEFORE,
                    "Whole patterns held out: %zu of %zu scored, in %zu fold%s and %zu shuffle%s. "
                    "Each choice is scored on measured medians.",
                    splits->scored_count, s->set->count, splits->folds, plural(splits->folds),
                    splits->repeats, plural(splits->repeats));
}

static void say_key(struct doc_section *section, const struct study *s, bool interpolates)
{
    double percent = 100 * s->options.training.tolerance;
    section_say(
        section, REMARK_AFTER,
        "The best count is the fewest %s whose median is within %g%% of the peak. Bandwidth "
        "is lost against it, on average and in the worst tenth of the patterns. 'Near peak' "
        "is the share of choices within %g%% of the peak, 'accuracy' the share that hit the "
        "best count, and PredictErr the mean distance to it. In brackets are 95%% intervals.",
        resources(s), percent, percent);
    double coverage = s->scorecard.of->scores.coverage;
    if (is_known(coverage))
        section_say(section, REMARK_AFTER,
                    "The 80%% ranges of 'curve' held %.0f%% of the medians that it had not seen.",
                    100 * coverage);
    if (interpolates)
        section_say(
            section, REMARK_AFTER,
            "* For some patterns, the bandwidth at this rule's count is interpolated between "
            "the measured counts on either side.");
    section_say(section, REMARK_AFTER, "Published rules are capped at %s%s.",
                s->options.all_targets ? phrase_of("%u", s->options.all_targets).text
                                       : "the largest count that was measured",
                s->set->platform->resource == RESOURCE_TARGETS
                    ? ""
                    : ". They were written for storage targets, not for I/O nodes");
}

void describe_scorecard(struct document *d, const struct study *s)
{
    static const char *const kinds[] = {
        [RESULT_MODEL] = "model",   [RESULT_FIXED] = "fixed", [RESULT_RULE] = "rule",
        [RESULT_NO_MODEL] = "rule", [RESULT_SITE] = "site",   [RESULT_ORACLE] = "oracle"};
    struct doc_section *section = section_begin(d, "results", "Scorecard");
    say_protocol(section, s);
    const struct study_result *model = s->scorecard.of;
    const struct study_result *end = model + s->scorecard.count;
    bool has_gaps = false;
    bool interpolates = false;
    bool any_progressive = false;
    for (const struct study_result *r = model; r < end; r++)
        has_gaps |= !is_complete(r, model);
    for (const struct study_result *r = model; r < end; r++) {
        interpolates |= r->scores.substituted > 0;
        row_begin(section, r == model || r == s->rivals.best);
        put_text(section, "name", NULL, r->name.text);
        put_text(section, "kind", NULL, kinds[r->kind]);
        put_text(section, NULL, "",
                 phrase_of("%s%s", r->name.text, r->scores.substituted > 0 ? "*" : "").text);
        put_scores(section, &r->scores, SHOW_RULES);
        put_beside_model(section, r, model, has_gaps);
        put_percent(section, "coverage", NULL, r->scores.coverage);
        put_percent(section, "substituted", NULL, r->scores.substituted);
        put_percent(section, "seen_in_training", NULL,
                    r->kind == RESULT_MODEL ? r->scores.seen : NAN);
        put_text(section, "protocol", NULL, protocol_name(s->splits.protocol));
        put_basis(section, NULL, r);
        any_progressive |= r->steps != NULL;
        put_text(section, "summary", "what it is", result_summary(s, r).text);
    }
    if (has_gaps)
        say_gaps(section);
    say_key(section, s, interpolates);
    if (any_progressive)
        section_say(
            section, REMARK_AFTER,
            "The loss of a progressive layout (one with 'then') is predicted from the measured "
            "plain ones: each part of a file moves at the speed of its own count.");
}

/* Bars side by side must be of the same patterns. */
static bool is_charted(const struct study *s, const struct study_result *r)
{
    if (!is_complete(r, s->scorecard.of))
        return false;
    return r == s->scorecard.of || r == s->rivals.best || r->kind == RESULT_SITE ||
           r->kind == RESULT_ORACLE || r->kind == RESULT_NO_MODEL ||
           (r->kind == RESULT_FIXED && (r->count == 1 || r->count == 4)) ||
           (r->published && word_in(r->published->name, "archer2 nersc sqrt nodes"));
}

void draw_scorecard(struct buffer *buffer, const struct study *s)
{
    struct chart charts[] = {
        bar_chart("Bandwidth lost, on average", "Less is better; lines are 95% intervals",
                  LOSS_AXIS),
        bar_chart("In the worst tenth", "Of the patterns, for each choice", LOSS_AXIS),
        bar_chart("Mean count", "Fewer leave more for other jobs",
                  axis_of(resources(s), SCALE_LINEAR))};
    for (size_t i = 0; i < s->scorecard.count + (s->noise.count > 0); i++) {
        bool is_floor = i == s->scorecard.count;
        const struct study_result *r = is_floor ? s->noise.of : &s->scorecard.of[i];
        if (!is_floor && !is_charted(s, r))
            continue;
        const char *label = is_floor ? "noise floor" : i == 0 ? "the model" : r->name.text;
        enum colour colour = colour_of(r);
        chart_add_bar(&charts[0], colour, bar_of(label, r->scores.metrics[METRIC_BDW_LOST]));
        chart_add_bar(&charts[1], colour,
                      (struct datum){.y = r->scores.worst_tenth, .label = label});
        chart_add_bar(&charts[2], colour, (struct datum){.y = mean_count(r), .label = label});
    }
    draw_bars(buffer, &charts[0], STYLE_FINE_PERCENT);
    draw_bars(buffer, &charts[1], STYLE_PERCENT);
    draw_bars(buffer, &charts[2], STYLE_DECIMAL);
}

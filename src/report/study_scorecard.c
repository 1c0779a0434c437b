#include "report/study_scorecard.h"

#include "report/study_defaults.h"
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
    [STANDING_LEVEL] = {"level", "The model does no better than a rule of thumb here.", NULL}};

static void say_comparison(struct doc_section *section, const struct study *s,
                           const struct rule_comparison *c, const char *subject)
{
    const struct estimate *loss = &c->loss;
    double sign = loss->mean < 0 ? -100 : 100;
    double ends[] = {sign * loss->low, sign * loss->high};
    struct phrase gap = phrase_of(
        "The model loses %.1f points %s (95%% interval %.1f to %.1f%s).", sign * loss->mean,
        loss->mean < 0 ? "less" : "more", fmin(ends[0], ends[1]), fmax(ends[0], ends[1]),
        loss->low <= 0 && loss->high >= 0 ? ", so that may be chance" : "");
    section_say(section, REMARK_BEFORE, "%s loses %.1f%% and uses %.1f %s. %s", subject,
                100 * mean_loss(c->rule), mean_count(c->rule), resources(s),
                fabs(loss->mean) < 5e-4 ? "The model loses as much." : gap.text);
}

static void say_figures(struct doc_section *section, const struct study *s,
                        struct model_verdict verdict)
{
    const struct study_result *model = s->scorecard.of;
    section_say(section, REMARK_BEFORE,
                "On %zu measured patterns, each kept out of its training, the advice of '%s' loses "
                "%.1f%% of the bandwidth (%.0f%% in the worst tenth) and uses %.1f %s on average.",
                s->splits.scored_count, model->name.text, 100 * mean_loss(model),
                100 * model->scores.worst_tenth, mean_count(model), resources(s));
    const struct study_result *best = s->with_best_rule.rule;
    const char *summary = best->published ? best->published->summary : NULL;
    say_comparison(section, s, &s->with_best_rule,
                   phrase_of("The best rule of thumb, %s%s,", rule_shown(best).text,
                             summary ? phrase_of(" (%s)", summary).text : "")
                       .text);
    if (s->with_site.rule && s->with_site.rule != best)
        say_comparison(section, s, &s->with_site, "The site's default");
    if (s->learning.count > 0)
        section_say(section, REMARK_BEFORE, "%s", trend_sentence(study_judge_learning(s)));
    if (verdict.has_few_patterns)
        section_say(section, REMARK_AFTER, "With only %zu patterns, all of this is uncertain.",
                    s->splits.scored_count);
    if (verdict.lacks_rule_counts)
        section_say(
            section, REMARK_AFTER,
            "%.0f%% of the patterns were not measured at that rule's count, and the nearest "
            "count stands in. Complete sweeps would make the comparison surer.",
            100 * best->scores.substituted);
    if (verdict.has_narrow_ranges)
        section_say(
            section, REMARK_AFTER,
            "The model's 80%% ranges are too narrow here: they held only %.0f%% of the medians.",
            100 * model->scores.coverage);
}

static void put_comparison(struct doc_section *section, const char *prefix,
                           const struct rule_comparison *c)
{

    put_text(section, prefix, NULL, c->rule ? c->rule->name.text : "");
    put_loss(section, phrase_of("loss_over_%s", prefix).text, NULL,
             c->rule ? c->loss : NO_ESTIMATE);
    put_estimate(section,
                 doc_column_of(phrase_of("count_over_%s", prefix).text, NULL, STYLE_DECIMAL),
                 c->rule ? c->count : NO_ESTIMATE);
}

void describe_verdict(struct document *d, const struct study *s)
{
    struct model_verdict verdict = study_judge_model(s);
    const char *rest = STANDINGS[verdict.standing].rest;
    struct phrase headline = phrase_of("%s%s%s", STANDINGS[verdict.standing].headline,
                                       rest ? resources(s) : "", rest ? rest : "");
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
    put_comparison(section, "best_rule",
                   verdict.is_judged ? &s->with_best_rule : &(struct rule_comparison){0});
    put_comparison(section, "site_default",
                   verdict.is_judged ? &s->with_site : &(struct rule_comparison){0});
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

static struct phrase result_summary(const struct study *s, const struct study_result *r)
{
    static const char *const models[ALGORITHM_COUNT] = {"the default model", "Random Forest",
                                                        "Extra Trees", "gradient boosting",
                                                        "nearest neighbours"};
    if (r->kind == RESULT_MODEL)
        return phrase_of("%s", models[r->algorithm]);
    if (r->kind == RESULT_SITE)
        return steps_shown(&s->options.site_default);
    if (r->steps)
        return steps_shown(r->steps);
    if (r->kind == RESULT_FIXED)
        return phrase_of("always %u", r->count);
    return phrase_of("%s", r->published ? r->published->summary : "knows the measurements");
}

static void say_key(struct doc_section *section, const struct study *s, bool incomplete)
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
    if (incomplete)
        section_say(
            section, REMARK_AFTER,
            "* Some patterns were not measured at this count, and are scored at the nearest "
            "one that was. Models choose among a pattern's measured counts.");
    section_say(section, REMARK_AFTER, "Published rules are capped at %s%s.",
                s->options.all_targets ? phrase_of("%u", s->options.all_targets).text
                                       : "the largest count that was measured",
                s->set->platform->resource == RESOURCE_TARGETS
                    ? ""
                    : ". They were written for storage targets, not for I/O nodes");
}

void describe_scorecard(struct document *d, const struct study *s)
{
    static const char *const kinds[] = {"model", "fixed", "rule", "site", "oracle"};
    struct doc_section *section = section_begin(d, "results", "Scorecard");
    say_protocol(section, s);
    bool incomplete = false;
    bool any_progressive = false;
    for (const struct study_result *r = s->scorecard.of; r < s->scorecard.of + s->scorecard.count;
         r++) {
        incomplete |= r->scores.substituted > 0;
        row_begin(section, r == s->scorecard.of || r == s->with_best_rule.rule);
        put_text(section, "name", NULL, r->name.text);
        put_text(section, "kind", NULL, kinds[r->kind]);
        put_text(section, NULL, "",
                 phrase_of("%s%s", r->name.text, r->scores.substituted > 0 ? "*" : "").text);
        put_scores(section, &r->scores, SHOW_RULES);
        put_percent(section, "coverage", NULL, r->scores.coverage);
        put_percent(section, "substituted", NULL, r->scores.substituted);
        put_percent(section, "seen_in_training", NULL,
                    r->kind == RESULT_MODEL ? r->scores.seen : NAN);
        put_text(section, "protocol", NULL, protocol_name(s->splits.protocol));
        put_basis(section, NULL, r);
        any_progressive |= r->steps != NULL;
        put_text(section, "summary", "what it is", result_summary(s, r).text);
    }
    say_key(section, s, incomplete);
    if (any_progressive)
        section_say(
            section, REMARK_AFTER,
            "The loss of a progressive layout (one with 'then') is predicted from the measured "
            "plain ones: each part of a file moves at the speed of its own count.");
}

static bool is_charted(const struct study *s, const struct study_result *r)
{
    return r == s->scorecard.of || r == s->with_best_rule.rule || r->kind == RESULT_SITE ||
           r->kind == RESULT_ORACLE ||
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
        enum colour colour = i == 0                                 ? BLUE
                             : r->kind == RESULT_SITE               ? ORANGE
                             : is_floor || r->kind == RESULT_ORACLE ? SKY
                                                                    : GREY;
        chart_add_bar(&charts[0], colour, bar_of(label, r->scores.metrics[METRIC_BDW_LOST]));
        chart_add_bar(&charts[1], colour,
                      (struct datum){.y = r->scores.worst_tenth, .label = label});
        chart_add_bar(&charts[2], colour, (struct datum){.y = mean_count(r), .label = label});
    }
    draw_bars(buffer, &charts[0], STYLE_FINE_PERCENT);
    draw_bars(buffer, &charts[1], STYLE_PERCENT);
    draw_bars(buffer, &charts[2], STYLE_DECIMAL);
}

#include "report/study_scorecard.h"

#include "base/units.h"
#include "fs/commands.h"
#include "report/fields.h"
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
                           const struct rule_comparison *c, bool is_judged)
{
    bool has_rule = is_judged && c->rule;
    put_text(section, prefix, NULL, has_rule ? c->rule->name.text : "");
    put_loss(section, phrase_of("loss_over_%s", prefix).text, NULL,
             has_rule ? c->loss : NO_ESTIMATE);
    put_estimate(section,
                 doc_column_of(phrase_of("count_over_%s", prefix).text, NULL, STYLE_DECIMAL),
                 has_rule ? c->count : NO_ESTIMATE);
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
    put_comparison(section, "best_rule", &s->with_best_rule, verdict.is_judged);
    put_comparison(section, "site_default", &s->with_site, verdict.is_judged);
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

/* "1 up to 4 MiB, then 8". */
static struct phrase steps_shown(const struct layout *layout)
{
    struct phrase text = {""};
    for (size_t i = 0; i < layout->count; i++) {
        const struct component *c = &layout->components[i];
        struct phrase count = phrase_of("%u", c->striping.count);
        if (c->kind == COMPONENT_ON_MDT || c->striping.count == EVERY_TARGET)
            count = phrase_of("%s", c->kind == COMPONENT_ON_MDT ? "the MDT" : "all");
        struct phrase step = phrase_of("%s %s", i > 0 ? "then" : "always", count.text);
        if (c->end != TO_END_OF_FILE)
            step = phrase_of("%s up to %s", count.text, size_shown((double)c->end).text);
        text_list(text.text, sizeof text.text, step.text);
    }
    return text;
}

static struct phrase result_summary(const struct study *s, const struct study_result *r)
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

static struct phrase default_shown(const struct study *s, const struct study_result *r)
{
    if (r->kind == RESULT_MODEL)
        return phrase_of("advice for each job");
    if (r->kind == RESULT_GUIDE)
        return phrase_of("the table for the user guide");
    return r->kind == RESULT_SINGLE ? striping_shown(s->set->platform, s->defaults->single)
                                    : steps_shown(&s->defaults->progressive);
}

static void say_commands(struct doc_section *section, struct doc_section *commands,
                         const struct study *s)
{
    const struct platform *platform = s->set->platform;
    unsigned types = fs_types_possible(platform->origin[ORIGIN_FILESYSTEM]);
    struct layout plain = plain_layout(s->defaults->single);
    for (unsigned i = 0; i < FS_TYPE_COUNT && platform->resource == RESOURCE_TARGETS; i++) {
        bool in_steps = s->defaults->progressive.count > 0 && FS_TYPES[i]->has_components;
        scast_error why;
        if (!(types >> i & 1U))
            continue;
        const char *command =
            fs_command(section->arena, FS_TYPES[i], FS_SET,
                       in_steps ? &s->defaults->progressive : &plain, "DIR", &why);
        if (!command) {
            section_say(section, REMARK_AFTER, "%s.", why.text);
            continue;
        }
        section_say(section, REMARK_AFTER, "On %s:", FS_TYPES[i]->title);
        section_say(section, REMARK_COMMAND, "%s", command);
        row_begin(commands, false);
        put_text(commands, "name", NULL, FS_TYPES[i]->key);
        put_text(commands, "command", NULL, command);
    }
    if (!commands->first)
        return;
    section_say(section, REMARK_AFTER,
                "Each replaces the layout of DIR for new files. Use it only on the file system "
                "that was measured. This does the same, and saves the former layout for undo:");
    bool in_steps = s->defaults->progressive.count > 0 && types & fs_types_named("lustre");
    char text[LAYOUT_TEXT_SIZE];
    layout_text(text, in_steps ? &s->defaults->progressive : &plain);
    section_say(section, REMARK_COMMAND, "stripecast apply DIR --layout %s", text);
}

static struct phrase bounds_shown(const struct study *s, size_t feature, const struct bounds *b)
{
    const struct schema *schema = &s->set->platform->schema;
    struct phrase text = {""};
    for (unsigned level = 0; b->barred && level < MAX_LEVELS; level++)
        if ((s->domain.all[feature].levels & ~b->barred) >> level & 1U)
            text_append(text.text, sizeof text.text, "%s%s", *text.text ? " or " : "",
                        feature_shown(schema, feature, level).text);
    if (isfinite(b->above))
        text = phrase_of("over %s", feature_shown(schema, feature, b->above).text);
    if (b->up_to == 1 && schema->features[feature].kind == KIND_WHOLE)
        return phrase_of("1");
    if (isfinite(b->up_to))
        text_append(text.text, sizeof text.text, "%sup to %s", *text.text ? ", " : "",
                    feature_shown(schema, feature, b->up_to).text);
    return text;
}

static void put_striping(struct doc_section *section, struct striping striping)
{
    put_whole(section, "count", NULL, striping.count);
    put_whole(section, "stripe_size", NULL,
              striping.stripe_size ? (double)striping.stripe_size : NAN);
}

static void describe_guide(struct document *d, const struct study *s)
{
    const struct guide_row *rows = s->defaults->guide;
    const struct guide_row *end = rows + s->defaults->guide_rows;
    struct doc_section *section = section_begin(d, "guide", "A table for the user guide");
    if (end - rows == 1)
        section_say(section, REMARK_BEFORE,
                    "No division of the jobs would do much better than one count.");
    bool is_used[MAX_FEATURES] = {false};
    for (const struct guide_row *row = rows; row < end; row++)
        for (size_t f = 0; f < s->set->platform->schema.count; f++)
            is_used[f] |= *bounds_shown(s, f, &row->bounds[f]).text != '\0';
    for (const struct guide_row *row = rows; row < end; row++) {
        char condition[1024] = "";
        row_begin(section, false);
        for (size_t f = 0; f < s->set->platform->schema.count; f++) {
            struct phrase text = bounds_shown(s, f, &row->bounds[f]);
            if (is_used[f])
                put_text(section, NULL, feature_name(s, f), *text.text ? text.text : "any");
            if (*text.text)
                text_append(condition, sizeof condition, "%s%s %s", *condition ? "; " : "",
                            feature_name(s, f), text.text);
        }
        put_text(section, "condition", NULL, *condition ? condition : "any job");
        put_text(section, NULL, "use", striping_shown(s->set->platform, row->striping).text);
        put_striping(section, row->striping);
        put_whole(section, "patterns", "measured patterns", (double)row->patterns);
    }
}

void describe_defaults(struct document *d, const struct study *s)
{
    struct doc_section *section = section_begin(d, "defaults", "The default to set");
    if (!s->defaults)
        return;
    section_say(
        section, REMARK_BEFORE,
        "For jobs that do not ask, the best single layout is %s.%s Each loss is that of a default "
        "designed in the same way without the tested pattern.",
        striping_shown(s->set->platform, s->defaults->single).text,
        s->defaults->progressive.count > 0 ? " The progressive one is for Lustre." : "");
    if (!study_can_judge(s->set))
        section_say(section, REMARK_BEFORE,
                    "It rests on too few patterns to be set for a whole site.");
    const struct study_results *all = &s->default_scores;
    for (const struct study_result *r = all->of; r < all->of + all->count; r++) {
        row_begin(section, false);
        put_text(section, "name", "", r->name.text);
        put_text(section, "summary", "layout", default_shown(s, r).text);
        put_whole(section, "count", NULL,
                  r->kind == RESULT_SINGLE ? (double)s->defaults->single.count : NAN);
        put_scores(section, &r->scores, SHOW_BRIEF);
        put_loss(section, "extra_loss", "more than advice", r->extra_loss);
        put_basis(section, NULL, r);
    }
    struct defaults_verdict verdict = study_judge_defaults(s);
    const struct study_result *fastest = verdict.faster_fixed;
    if (fastest)
        section_say(section, REMARK_AFTER,
                    "For speed alone, whatever it takes from other jobs, %s does better than the "
                    "single layout: it loses %.1f%% on %.1f %s.",
                    rule_shown(fastest).text, 100 * mean_loss(fastest), mean_count(fastest),
                    resources(s));
    const struct study_result *site = s->with_site.rule;
    if (site)
        section_say(section, REMARK_AFTER, "The present default (%s) loses %.1f%% on %.1f %s.%s",
                    steps_shown(&s->options.site_default).text, 100 * mean_loss(site),
                    mean_count(site), resources(s),
                    verdict.site_is_as_fast ? " A change would bring no speed." : "");
    say_commands(section, section_begin(d, "default_commands", NULL), s);
    section_say(section, REMARK_AFTER,
                "Every measured pattern weighs the same, and your site's jobs may be another mix. "
                "A default is charged %g%% for each doubling of %s that a pattern does not need.",
                100 * s->options.training.tolerance, resources(s));
    const struct layout *steps = &s->defaults->progressive;
    if (steps->count > 0) {
        char text[LAYOUT_TEXT_SIZE];
        layout_text(text, steps);
        section_say(section, REMARK_AFTER,
                    "The progressive layout's loss is predicted from the measured plain ones. The "
                    "measured files were of %s to %s, and say nothing about others. To measure it, "
                    "resume the campaign with a larger limit and:",
                    size_shown(s->defaults->smallest_file).text,
                    size_shown(s->defaults->largest_file).text);
        section_say(section, REMARK_COMMAND, "stripecast calibrate ... --layout %s", text);
    }
    section = section_begin(d, "progressive_layout", NULL);
    for (const struct component *c = steps->components; c < steps->components + steps->count; c++) {
        row_begin(section, false);
        put_whole(section, "end", NULL, c->end == TO_END_OF_FILE ? NAN : (double)c->end);
        put_striping(section, c->striping);
    }
    describe_guide(d, s);
}

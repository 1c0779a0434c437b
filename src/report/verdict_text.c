/* Whether the model is worth having, in plain words. */
#include "report/study_tables.h"

/* A lead or a saving below these is not worth a headline. */
static const double NOTABLE_LOSS = 0.02;
static const double NOTABLE_SAVING = 0.1;

struct standing {
    const char *key;
    struct phrase headline;
};

struct phrase rule_shown(const struct result *rule)
{
    if (rule->kind == RESULT_SITE)
        return phrase_of("the site's default");
    return rule->kind == RESULT_FIXED ? phrase_of("always using %u", rule->count)
                                      : phrase_of("'%s'", rule->name.text);
}

static struct standing find_standing(const struct study *s)
{
    const struct contest *c = &s->with_best_rule;
    if (s->options.protocol == PROTOCOL_PAPER)
        return (struct standing){"none", phrase_of("This protocol tests on patterns that were "
                                                   "trained on, so it gives no verdict.")};
    if (!c->rule || count_sweeps(s->set) < LEAST_SWEEPS_JUDGED)
        return (struct standing){"too-few",
                                 phrase_of("There are too few patterns to judge a model.")};
    bool saves = c->count.high < 0 && -c->count.mean >= NOTABLE_SAVING * count_of(c->rule);
    if (c->loss.high < 0)
        return (struct standing){"better", phrase_of("The model beats every rule of thumb here.")};
    if (c->loss.low > 0 && saves)
        return (struct standing){
            "slower-on-fewer",
            phrase_of("A rule of thumb is faster here, but the model uses fewer %s.",
                      resources(s))};
    if (c->loss.low > 0)
        return (struct standing){"worse", phrase_of("A rule of thumb beats the model here.")};
    if (saves)
        return (struct standing){
            "level-on-fewer", phrase_of("The model uses fewer %s than the best rule of thumb, with "
                                        "no clear difference in speed.",
                                        resources(s))};
    if (c->loss.mean < -NOTABLE_LOSS)
        return (struct standing){"unproven",
                                 phrase_of("The model may beat the rules of thumb here, "
                                           "but these runs do not prove it.")};
    return (struct standing){"level",
                             phrase_of("The model does no better than a rule of thumb here.")};
}

static void say_contest(struct section *section, const struct study *s, const struct contest *c,
                        const char *subject)
{
    const struct estimate *loss = &c->loss;
    double sign = loss->mean < 0 ? -100 : 100;
    double ends[] = {sign * loss->low, sign * loss->high};
    struct phrase gap = phrase_of(
        "The model loses %.1f points %s (95%% interval %.1f to %.1f%s).", sign * loss->mean,
        loss->mean < 0 ? "less" : "more", fmin(ends[0], ends[1]), fmax(ends[0], ends[1]),
        loss->low <= 0 && loss->high >= 0 ? ", so that may be chance" : "");
    section_say(section, REMARK_BEFORE, "%s loses %.1f%% and uses %.1f %s. %s", subject,
                100 * lost_by(c->rule), count_of(c->rule), resources(s),
                fabs(loss->mean) < 5e-4 ? "The model loses as much." : gap.text);
}

static void say_figures(struct section *section, const struct study *s)
{
    const struct result *model = s->scorecard.of;
    section_say(section, REMARK_BEFORE,
                "On %zu measured patterns, each kept out of its training, the advice of '%s' loses "
                "%.1f%% of the bandwidth (%.0f%% in the worst tenth) and uses %.1f %s on average.",
                s->splits.scored_count, model->name.text, 100 * lost_by(model),
                100 * model->scores.worst_tenth, count_of(model), resources(s));
    const struct result *best = s->with_best_rule.rule;
    say_contest(section, s, &s->with_best_rule,
                phrase_of("The best rule of thumb, %s%s,", rule_shown(best).text,
                          best->summary ? phrase_of(" (%s)", best->summary).text : "")
                    .text);
    if (s->with_site.rule && s->with_site.rule != best)
        say_contest(section, s, &s->with_site, "The site's default");
    const char *sentence;
    if (s->learning.count > 0 && learning_outlook(&sentence, s))
        section_say(section, REMARK_BEFORE, "%s", sentence);
    if (s->splits.scored_count < FEW_SWEEPS)
        section_say(section, REMARK_AFTER, "With only %zu patterns, all of this is uncertain.",
                    s->splits.scored_count);
    if (best->scores.substituted > 0.25)
        section_say(
            section, REMARK_AFTER,
            "%.0f%% of the patterns were not measured at that rule's count, and the nearest "
            "count stands in. Complete sweeps would make the comparison surer.",
            100 * best->scores.substituted);
    double coverage = model->scores.coverage;
    if (coverage < 0.72)
        section_say(
            section, REMARK_AFTER,
            "The model's 80%% ranges are too narrow here: they held only %.0f%% of the medians.",
            100 * coverage);
}

static void put_contest(struct section *section, const char *prefix, const struct contest *c)
{
    struct estimate none = {NAN, NAN, NAN};
    put_text(section, prefix, NULL, c->rule ? c->rule->name.text : "");
    put_estimate(section,
                 (struct field){phrase_of("loss_over_%s", prefix).text, NULL, STYLE_PERCENT},
                 c->rule ? c->loss : none);
    put_estimate(section,
                 (struct field){phrase_of("count_over_%s", prefix).text, NULL, STYLE_DECIMAL},
                 c->rule ? c->count : none);
}

void describe_verdict(struct document *d, const struct study *s)
{
    struct standing standing = find_standing(s);
    struct section *section = section_begin(d, "verdict", "Verdict");
    section->is_single = true;
    section_say(section, REMARK_BEFORE, "%s", standing.headline.text);
    size_t sweeps = count_sweeps(s->set);
    bool is_judged = !word_in(standing.key, "none too-few");
    if (is_judged)
        say_figures(section, s);
    else if (s->options.protocol == PROTOCOL_HELD_OUT)
        section_say(
            section, REMARK_BEFORE,
            "%zu pattern%s measured at two counts or more. A verdict needs %d, and a firm one "
            "%d or more. 'stripecast calibrate' measures them within a budget.",
            sweeps, sweeps == 1 ? " was" : "s were", LEAST_SWEEPS_JUDGED, FEW_SWEEPS);
    if (s->runs && s->runs->cached_runs > 0)
        section_say(
            section, REMARK_AFTER,
            "A cache, not the storage, served %zu of the %zu runs. Figures that rest on them say "
            "little about the storage.",
            s->runs->cached_runs, s->runs->run_count);
    row_begin(section, false);
    put_text(section, "standing", NULL, standing.key);
    put_text(section, "summary", NULL, standing.headline.text);
    put_contest(section, "best_rule", is_judged ? &s->with_best_rule : &(struct contest){0});
    put_contest(section, "site_default", is_judged ? &s->with_site : &(struct contest){0});
}

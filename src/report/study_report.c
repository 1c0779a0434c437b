/* Puts a study's sections together, and describes its scorecard. */
#include <stdlib.h>
#include <string.h>

#include "report/study_tables.h"

static const char *const KINDS[] = {"model", "fixed", "rule", "site", "oracle"};

void put_scores(struct section *section, const struct scores *scores, enum shown_scores shown)
{
    bool is_paper = shown == SHOW_PAPER;
    const struct estimate *of = scores->metrics;
    const struct {
        enum metric metric;
        const char *heading;
        enum style style;
    } columns[METRICS] = {
        {METRIC_BDW_LOST, is_paper ? "BdwLost" : "bandwidth lost", STYLE_FINE_PERCENT},
        {METRIC_MEAN_COUNT, is_paper ? NULL : "mean count", STYLE_DECIMAL},
        {METRIC_VALID, shown == SHOW_RULES ? "near peak" : NULL, STYLE_PERCENT},
        {METRIC_ACCURACY, "accuracy", STYLE_PERCENT},
        {METRIC_PREDICT_ERR, shown != SHOW_BRIEF ? "PredictErr" : NULL, STYLE_DECIMAL},
        {METRIC_LOW_ERR, is_paper ? "low" : NULL, STYLE_DECIMAL},
        {METRIC_HIGH_ERR, is_paper ? "high" : NULL, STYLE_DECIMAL}};
    for (size_t i = 0; i < METRICS; i++) {
        enum metric metric = columns[i].metric;
        const char *heading = columns[i].heading;
        bool shows_interval = metric == METRIC_BDW_LOST || (is_paper && metric == METRIC_ACCURACY);
        put_estimate(
            section,
            (struct field){metric_key(metric), shows_interval ? heading : NULL, columns[i].style},
            of[metric]);
        if (heading && !shows_interval)
            put_number(section, (struct field){NULL, heading, columns[i].style}, of[metric].mean);
        if (metric == METRIC_BDW_LOST)
            put_number(
                section,
                (struct field){"worst_tenth", is_paper ? NULL : "worst tenth", STYLE_PERCENT},
                scores->worst_tenth);
    }
}

void say_omissions(struct section *section, const struct study *s, enum part part)
{
    const struct omission *end = s->omissions + s->omission_count;
    bool is_said[MAX_OMISSIONS] = {false};
    for (const struct omission *o = s->omissions; o < end; o++) {
        char names[512] = "";
        for (const struct omission *other = o; o->part == part && other < end; other++)
            if (other->part == part && !is_said[other - s->omissions] &&
                strcmp(other->reason.text, o->reason.text) == 0) {
                is_said[other - s->omissions] = true;
                text_list(names, sizeof names, other->name.text);
            }
        if (*names)
            section_say(section, REMARK_AFTER, "Not possible here (%s): %s.", names,
                        o->reason.text);
    }
}

static void say_protocol(struct section *section, const struct study *s)
{
    const struct splits *splits = &s->splits;
    if (splits->protocol == PROTOCOL_PAPER)
        section_say(
            section, REMARK_BEFORE,
            "THE PAPER'S PROTOCOL: trained on a fifth of the pairs of pattern and count, and "
            "tested on a tenth of the %zu patterns, %zu time%s. %.0f%% of the test patterns "
            "were in training, so this overstates how a new job fares.",
            count_sweeps(s->set), splits->repeats, plural(splits->repeats),
            100 * s->scorecard.of->scores.seen);
    else
        section_say(section, REMARK_BEFORE,
                    "Whole patterns held out: %zu of %zu scored, in %zu fold%s and %zu shuffle%s. "
                    "Each choice is scored on measured medians.",
                    splits->scored_count, s->set->count, splits->folds, plural(splits->folds),
                    splits->repeats, plural(splits->repeats));
}

static struct phrase result_summary(const struct study *s, const struct result *r)
{
    static const char *const models[ALGORITHM_COUNT] = {"the default model", "Random Forest",
                                                        "Extra Trees", "gradient boosting",
                                                        "nearest neighbours"};
    if (r->kind == RESULT_MODEL)
        return phrase_of("%s", models[s->base[r - s->scorecard.of].algorithm]);
    if (r->kind == RESULT_SITE)
        return steps_shown(&s->options.site_default);
    if (r->steps)
        return steps_shown(r->steps);
    if (r->kind == RESULT_FIXED)
        return phrase_of("always %u", r->count);
    return phrase_of("%s", r->summary ? r->summary : "knows the measurements");
}

static void say_key(struct section *section, const struct study *s, bool incomplete)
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

static void describe_scorecard(struct document *d, const struct study *s)
{
    struct section *section = section_begin(d, "results", "Scorecard");
    say_protocol(section, s);
    bool incomplete = false;
    bool any_progressive = false;
    for (const struct result *r = s->scorecard.of; r < s->scorecard.of + s->scorecard.count; r++) {
        incomplete |= r->scores.substituted > 0;
        row_begin(section, r == s->scorecard.of || r == s->with_best_rule.rule);
        put_text(section, "name", NULL, r->name.text);
        put_text(section, "kind", NULL, KINDS[r->kind]);
        put_text(section, NULL, "",
                 phrase_of("%s%s", r->name.text, r->scores.substituted > 0 ? "*" : "").text);
        put_scores(section, &r->scores, SHOW_RULES);
        put_number(section, (struct field){"coverage", NULL, STYLE_PERCENT}, r->scores.coverage);
        put_number(section, (struct field){"substituted", NULL, STYLE_PERCENT},
                   r->scores.substituted);
        put_number(section, (struct field){"seen_in_training", NULL, STYLE_PERCENT},
                   r->kind == RESULT_MODEL ? r->scores.seen : NAN);
        put_text(section, "protocol", NULL, protocol_name(s->splits.protocol));
        put_text(section, "basis", NULL, r->steps ? "predicted" : "measured");
        any_progressive |= r->steps != NULL;
        put_text(section, "summary", "what it is", result_summary(s, r).text);
    }
    say_key(section, s, incomplete);
    if (any_progressive)
        section_say(
            section, REMARK_AFTER,
            "The loss of a progressive layout (one with 'then') is predicted from the measured "
            "plain ones: each part of a file moves at the speed of its own count.");
    say_omissions(section, s, PART_SCORECARD);
}

static void describe_omissions(struct document *d, const struct study *s, unsigned parts)
{
    struct section *section = section_begin(d, "unsupported", NULL);
    for (const struct omission *o = s->omissions; o < s->omissions + s->omission_count; o++)
        if (parts >> o->part & 1U) {
            row_begin(section, false);
            put_text(section, "part", NULL, part_name(o->part));
            put_text(section, "name", NULL, o->name.text);
            put_text(section, "reason", NULL, o->reason.text);
        }
}

void describe_study(struct document *d, const struct study *s, unsigned parts)
{
    static void (*const describers[PART_COUNT])(struct document *, const struct study *) = {
        describe_best_counts, describe_correlations, describe_variability,   describe_pca,
        describe_scenarios,   describe_features,     describe_importance,    describe_protocols,
        describe_noise,       describe_learning,     describe_extrapolation, describe_coverage,
        describe_defaults};
    if (parts >> PART_SCORECARD & 1U) {
        describe_verdict(d, s);
        if (s->scorecard.count > 0)
            describe_scorecard(d, s);
    }
    for (size_t part = 0; part < PART_COUNT; part++)
        if (parts >> part & 1U) {
            size_t first = d->count;
            describers[part](d, s);
            say_omissions(&d->sections[size_min(first, d->count - 1)], s, (enum part)part);
        }
    describe_omissions(d, s, parts);
}

static json_t *json_head(const struct study *s)
{
    const struct splits *splits = &s->splits;
    json_t *head = json_pack(
        "{s:s, s:s, s:s, s:I, s:I, s:I, s:I, s:f}", "protocol", protocol_name(s->options.protocol),
        "basis", "measured", "resource", resource_key(s->set->platform->resource), "patterns",
        (json_int_t)s->set->count, "scored_patterns", (json_int_t)splits->scored_count, "folds",
        (json_int_t)splits->folds, "repeats", (json_int_t)splits->repeats, "tolerance",
        s->options.training.tolerance);
    return json_with(head, "seen_in_training",
                     json_figure(s->scorecard.count > 0 ? s->scorecard.of->scores.seen : NAN));
}

void report_study(struct buffer *buffer, enum format format, const struct study *s, unsigned parts)
{
    struct document *d = calloc(1, sizeof *d);
    if (!d) {
        buffer->failed = true;
        return;
    }
    bool is_plain = parts == 1U << PART_SCORECARD;
    if (is_plain && format == FORMAT_CSV) /* one table, with no other rows in it */
        describe_scorecard(d, s);
    else
        describe_study(d, s, parts);
    document_write(buffer, format, d, json_head(s));
    if (is_plain && format == FORMAT_TEXT)
        buffer_add(buffer,
                   "\nFor the whole study, add '--study all', or use 'stripecast report'.\n");
    arena_free(&d->arena);
    free(d);
}

void report_verdict(struct buffer *buffer, const struct study *s)
{
    struct document *d = calloc(1, sizeof *d);
    buffer->failed |= !d;
    if (d) {
        describe_verdict(d, s);
        document_write(buffer, FORMAT_TEXT, d, NULL);
        arena_free(&d->arena);
    }
    free(d);
}

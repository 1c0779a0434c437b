#include "report/study_report.h"

#include <string.h>

#include "base/units.h"
#include "report/curves_report.h"
#include "report/fields.h"
#include "report/model_report.h"
#include "report/study_ablations.h"
#include "report/study_curves.h"
#include "report/study_defaults.h"
#include "report/study_larger.h"
#include "report/study_reliability.h"
#include "report/study_scorecard.h"
#include "report/study_survey.h"

/* Says what the table cannot support, in one sentence for each reason. */
static void say_omissions(struct doc_section *section, const struct study *s, enum study_part part)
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

static void describe_part(struct document *d, const struct study *s, enum study_part part)
{
    static study_describer *const describers[] = {[PART_BEST_COUNTS] = describe_best_counts,
                                                  [PART_CORRELATIONS] = describe_correlations,
                                                  [PART_VARIABILITY] = describe_variability,
                                                  [PART_PCA] = describe_pca,
                                                  [PART_SCENARIOS] = describe_scenarios,
                                                  [PART_FEATURES] = describe_features,
                                                  [PART_IMPORTANCE] = describe_importance,
                                                  [PART_PROTOCOLS] = describe_protocols,
                                                  [PART_NOISE] = describe_noise,
                                                  [PART_LEARNING] = describe_learning,
                                                  [PART_EXTRAPOLATION] = describe_extrapolation,
                                                  [PART_COVERAGE] = describe_coverage,
                                                  [PART_DEFAULTS] = describe_defaults,
                                                  [PART_SCORECARD] = describe_scorecard};
    size_t first = d->count;
    describers[part](d, s);
    say_omissions(&d->sections[size_min(first, d->count - 1)], s, part);
}

static void describe_study(struct document *d, const struct study *s, unsigned parts)
{
    if (parts >> PART_SCORECARD & 1U) {
        describe_verdict(d, s);
        if (s->scorecard.count > 0)
            describe_part(d, s, PART_SCORECARD);
    }
    for (enum study_part part = 0; part < PART_COUNT; part++)
        if (parts >> part & 1U)
            describe_part(d, s, part);
    struct doc_section *section = section_begin(d, "unsupported", NULL);
    for (const struct omission *o = s->omissions; o < s->omissions + s->omission_count; o++)
        if (parts >> o->part & 1U) {
            row_begin(section, false);
            put_text(section, "part", NULL, part_name(o->part));
            put_text(section, "name", NULL, o->name.text);
            put_text(section, "reason", NULL, o->reason.text);
        }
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
    struct document *d = document_new(buffer);
    if (!d)
        return;
    if (parts == 1U << PART_SCORECARD &&
        format == FORMAT_CSV) /* one table, with no other rows in it */
        describe_scorecard(d, s);
    else
        describe_study(d, s, parts);
    document_finish(buffer, format, d, json_head(s));
    if ((parts & ~(1U << PART_EXTRAPOLATION)) == 1U << PART_SCORECARD && format == FORMAT_TEXT)
        buffer_add(buffer,
                   "\nFor the whole study, add '--study all', or use 'stripecast report'.\n");
}

void report_verdict(struct buffer *buffer, const struct study *s)
{
    struct document *d = document_new(buffer);
    if (!d)
        return;
    describe_verdict(d, s);
    document_finish(buffer, FORMAT_TEXT, d, NULL);
}

/* The page has what an administrator must decide first, and the evidence after it. */
struct site_page {
    struct buffer *buffer;
    const struct study *study;
    const struct document *document;
};

static void draw(const struct site_page *p, study_drawer *drawer)
{
    html_charts_begin(p->buffer);
    drawer(p->buffer, p->study);
    html_charts_end(p->buffer);
}

/* Writes a section with its charts. A table that only repeats the charts is `folded`. */
static void write_section(const struct site_page *p, const char *tag, const char *name,
                          study_drawer *drawer, bool folded)
{
    const struct doc_section *section = section_find(p->document, name);
    html_section_head(p->buffer, tag, section);
    if (drawer)
        draw(p, drawer);
    html_section_body(p->buffer, section, folded);
}

/* One chart, with its table beside it. */
static void write_beside(const struct site_page *p, const char *name, study_drawer *drawer)
{
    const struct doc_section *section = section_find(p->document, name);
    html_section_head(p->buffer, "h3", section);
    buffer_add(p->buffer, "<div class=\"beside\">");
    drawer(p->buffer, p->study);
    buffer_add(p->buffer, "<div>");
    html_section_body(p->buffer, section, false);
    buffer_add(p->buffer, "</div></div>");
}

static void write_tiles(const struct site_page *p)
{
    const struct study *s = p->study;
    const struct study_result *model = s->scorecard.of;
    const struct study_result *rule = s->rivals.best;
    struct tile tiles[4] = {{number_shown(STYLE_FINE_PERCENT, mean_loss(model)),
                             phrase_of("of the bandwidth lost with the model's advice")}};
    size_t count = 1;
    if (rule) {
        bool is_on_all = is_complete(rule, model);
        struct phrase there = phrase_of(", on %zu patterns where the model loses %.1f%%",
                                        rule->scores.patterns, 100 * rule->versus.loss);
        tiles[count++] =
            (struct tile){number_shown(STYLE_FINE_PERCENT, mean_loss(rule)),
                          phrase_of("lost by %s, the best rule%s", rule_shown(rule).text,
                                    is_on_all ? "" : there.text)};
        tiles[count++] =
            (struct tile){phrase_of("%.1f", rule->versus.count),
                          phrase_of("%s a job with the advice%s, against %.1f", resources(s),
                                    is_on_all ? "" : " on those", mean_count(rule))};
    }
    uint32_t single = s->proposal->defaults.single.count;
    const struct study_result *scores = s->proposal->scores.of;
    struct phrase loss =
        phrase_of("; one chosen so loses %.1f%% on unseen patterns", 100 * mean_loss(scores));
    tiles[count++] = (struct tile){phrase_of("%u", single),
                                   phrase_of("%s: the best single default%s",
                                             resource_word(s->set->platform->resource, single),
                                             is_complete(scores, model) ? loss.text : "")};
    html_tiles(p->buffer, tiles, count);
}

static void write_full_page(const struct site_page *p)
{
    write_section(p, "h2", "results", draw_scorecard, false);
    write_section(p, "h2", "extrapolation", draw_extrapolation, false);
    write_section(p, "h2", "defaults", NULL, false);
    write_section(p, "h3", "guide", NULL, false);
    html_element(p->buffer, "h2", "Measured and predicted curves");
    html_element(
        p->buffer, "p",
        "Each was predicted by a model that had not seen the pattern. The first six are drawn at "
        "random, and any after them are the worst misses among the rest.");
    draw(p, draw_unseen_curves);

    html_element(p->buffer, "h2", "How far to trust it");
    write_section(p, "h3", "noise", NULL, false);
    write_beside(p, "learning", draw_learning);
    write_beside(p, "coverage", draw_predictions);
    write_beside(p, "protocols", draw_protocols);

    html_element(p->buffer, "h2", "The study of Bandet et al., on these runs");
    html_element(
        p->buffer, "p",
        "Figures have the numbers that they have in the paper. Unlike there, a tested pattern was "
        "never in training.");
    draw(p, draw_normalized_curves);
    write_beside(p, "best_counts", draw_best_counts);
    write_section(p, "h3", "correlations", draw_correlations, true);
    write_beside(p, "variability", draw_variability);
    write_section(p, "h3", "pca", draw_components, true);
    write_section(p, "h3", "scenarios", draw_scenarios, true);
    write_section(p, "h3", BY_COUNT_TITLE, draw_accuracy_by_count, true);
    write_section(p, "h3", WITHOUT_TITLE, draw_without_features, true);
    write_section(p, "h3", "importance", draw_importance, true);
}

static void write_short_page(const struct site_page *p)
{
    html_element(p->buffer, "h2", "Measured curves");
    html_element(
        p->buffer, "p",
        "The best count is the fewest %s whose median is within %g%% of the peak. It holds for "
        "these patterns only. No default is proposed from so few.",
        resources(p->study), 100 * p->study->options.training.tolerance);
    draw(p, draw_measured_curves);
    write_section(p, "h2", "variability", NULL, false);
}

static void write_measured_range(const struct site_page *p)
{
    const struct study *s = p->study;
    const struct schema *schema = &s->set->platform->schema;
    char reach[4096] = "";
    for (size_t f = 0; f < schema->count; f++)
        if (is_known(s->domain.covered[f].low))
            text_append(reach, sizeof reach, "; %s %s", feature_name(s, f),
                        extent_shown(&s->domain.covered[f], schema, f).text);
    html_element(p->buffer, "p class=\"note\"",
                 "What was measured: %u to %u %s%s. All of this is for a job that runs alone.",
                 s->survey->counts[0].count, s->survey->counts[s->survey->count_count - 1].count,
                 resources(s), reach);
}

static void write_page(const struct site_page *p, const char *sources, const char *release)
{
    const struct study *s = p->study;
    const struct platform *platform = s->set->platform;
    const char *name = platform->origin[ORIGIN_FILESYSTEM];
    struct phrase origin = origin_shown(platform);
    char subtitle[1024] = "";
    text_append(subtitle, sizeof subtitle, "%zu measured run%s of %zu pattern%s, from %s%s%s.",
                s->runs->run_count, plural(s->runs->run_count), s->set->count,
                plural(s->set->count), sources, *origin.text ? "; " : "", origin.text);
    if (s->runs->failed_runs > 0)
        text_append(subtitle, sizeof subtitle, " Failed runs, left out: %zu.",
                    s->runs->failed_runs);
    struct phrase screening = screening_shown(s->runs);
    if (*screening.text)
        text_append(subtitle, sizeof subtitle, " %s", screening.text);
    html_begin(p->buffer,
               phrase_of("How many %s to use%s%s", resources(s), *name ? " on " : "", name).text,
               subtitle);
    html_verdict(p->buffer, section_find(p->document, "verdict"));
    if (s->scorecard.count > 0)
        write_tiles(p);
    write_measured_range(p);
    if (s->scorecard.count > 0)
        write_full_page(p);
    else
        write_short_page(p);
    html_end(p->buffer,
             phrase_of("Made by stripecast %s, with seed %llu. The best count and the metrics are "
                       "those of Bandet, Boito and Pallez, Prediction and Interpretability of HPC "
                       "I/O Resources Usage with Machine Learning (2024).",
                       release, (unsigned long long)s->options.training.seed)
                 .text);
}

void report_site_page(struct buffer *buffer, const struct study *study, const char *sources,
                      const char *release)
{
    struct document *d = document_new(buffer);
    if (!d)
        return;
    describe_study(d, study, study->options.parts | 1U << PART_SCORECARD);
    if (!d->arena.failed)
        write_page(&(struct site_page){.buffer = buffer, .study = study, .document = d}, sources,
                   release);
    document_free(buffer, d);
}

static void put_outcome(struct doc_section *section, const char *prefix,
                        const struct transfer_study *t, const struct curve_point *point)
{
    bool timed = t->set && t->set->platform->runtime_only;
    put_decimal(section, phrase_of("%s%s", prefix, timed ? "runtime_s" : "mib_s").text, NULL,
                point && t->set ? result_shown(t->set->platform, point->mib_s) : NAN);
}

static struct phrase choice_shown(const struct transfer_study *t, uint32_t count,
                                  const struct curve_point *point)
{
    return point && t->set
               ? phrase_of("%u (%s)", count,
                           figure_shown(result_shown(t->set->platform, point->mib_s)).text)
               : phrase_of("%u", count);
}

static void put_pattern(struct doc_section *section, const struct schema *schema,
                        const struct pattern *pattern)
{
    for (size_t f = 0; f < schema->count; f++) {
        double value = pattern->value[f];
        const char *key = schema->features[f].name;
        if (schema->features[f].kind == KIND_CATEGORY && f != FEATURE_COLLECTIVE)
            put_text(section, key, NULL,
                     is_known(value) ? feature_shown(schema, f, value).text : "");
        else
            put_whole(section, key, NULL, value);
    }
}

static void describe_case(struct doc_section *grid, struct doc_section *rows,
                          const struct transfer_study *t, const struct transfer_case *c,
                          double tolerance)
{
    const struct curve_point *best =
        c->measured && curve_is_sweep(c->measured) ? curve_best(c->measured, tolerance) : NULL;
    row_begin(grid, false);
    put_text(grid, NULL, "", *c->name ? c->name : pattern_shown(&t->schema, &c->pattern).text);
    if (t->set)
        put_text(grid, NULL, "expected",
                 best ? choice_shown(t, best->striping.count, best).text : "");
    for (size_t m = 0; m < t->results.count; m++) {
        const struct curve_point *got = best ? curve_nearest(c->measured, c->advised[m]) : NULL;
        put_text(grid, NULL, t->results.of[m].name.text,
                 choice_shown(t, c->advised[m].count, got).text);
        row_begin(rows, false);
        put_text(rows, "application", NULL, c->name);
        put_pattern(rows, &t->schema, &c->pattern);
        put_text(rows, "name", NULL, t->results.of[m].name.text);
        put_whole(rows, "count", NULL, c->advised[m].count);
        put_outcome(rows, "", t, got);
        put_whole(rows, "expected_count", NULL, best ? (double)best->striping.count : NAN);
        put_outcome(rows, "expected_", t, best);
        put_number(rows, doc_column_of("in_range", NULL, STYLE_FLAG), !*c->outside.text);
        put_text(rows, "outside", NULL, c->outside.text);
        put_number(rows, doc_column_of("seen_in_training", NULL, STYLE_FLAG), c->was_seen);
    }
    put_text(grid, NULL, "outside what was measured", c->outside.text);
}

static void describe_scores(struct document *d, const struct transfer_study *t)
{
    struct doc_section *section =
        section_begin(d, "results", t->set ? "Scores on the second table" : NULL);
    if (t->splits.scored_count == 0) {
        section_say(section, REMARK_BEFORE, "None of its patterns was measured at two counts.");
        return;
    }
    const struct score_summary *first = &t->results.of->scores;
    section_say(
        section, REMARK_BEFORE,
        "On its %zu measured sweep%s. %.0f%% of them are in the first table too, and %.0f%% lie "
        "outside what that covers.",
        first->choices, plural(first->choices), 100 * first->seen, 100 * first->outside);
    for (const struct study_result *r = t->results.of; r < t->results.of + t->results.count; r++) {
        row_begin(section, false);
        put_text(section, "name", "", r->name.text);
        put_scores(section, &r->scores, SHOW_RULES);
        put_percent(section, "seen_in_training", NULL, r->scores.seen);
    }
}

void report_transfer(struct buffer *buffer, enum format format, const struct transfer_study *t,
                     const struct study *s)
{
    struct document *d = document_new(buffer);
    if (!d)
        return;
    describe_scores(d, t);
    struct doc_section *grid = section_begin(d, NULL, "Counts for the second table");
    struct doc_section *rows = section_begin(d, "cases", NULL);
    section_say(grid, REMARK_BEFORE, "Predicted by models of the whole first table (Table III). %s",
                t->set ? phrase_of("In brackets is the measured median, in %s.",
                                   result_unit(t->set->platform))
                             .text
                       : "The second has no results, so nothing is scored.");
    for (size_t i = 0; i < t->count; i++)
        describe_case(grid, rows, t, &t->cases[i], s->options.training.tolerance);
    document_finish(buffer, format, d,
                    json_pack("{s:s, s:s, s:s, s:I, s:I, s:f}", "protocol", "second-table", "basis",
                              t->set ? "measured" : "predicted", "resource",
                              resource_key(s->set->platform->resource), "patterns",
                              (json_int_t)t->count, "scored_patterns",
                              (json_int_t)t->splits.scored_count, "tolerance",
                              s->options.training.tolerance));
}

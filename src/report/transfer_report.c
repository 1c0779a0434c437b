#include "report/transfer_report.h"

#include "base/units.h"
#include "report/fields.h"
#include "report/study_view.h"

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

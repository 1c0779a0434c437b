/* The page of an audit. */
#include "base/clock.h"
#include "base/units.h"
#include "output/chart.h"
#include "report/audit_report.h"
#include "report/audit_view.h"

static const char *text_of(const struct buffer *text)
{
    return text->text && !text->failed ? text->text : "";
}

static void write_verdict(struct buffer *buffer, struct doc_section *s,
                          const struct audit_totals *t)
{
    struct buffer caveats = {0};
    write_audit_caveats(&caveats, t);
    section_say(s, REMARK_BEFORE, "%s", audit_headline(t).text);
    section_say(s, REMARK_BEFORE, "%s", text_of(&caveats));
    buffer->failed |= caveats.failed;
    buffer_free(&caveats);
    html_verdict(buffer, s);
    size_t with_cause = 0;
    for (size_t i = 0; i < t->count; i++)
        with_cause += application_basis(&t->applications[i]) != NULL;
    const struct tile tiles[] = {
        {phrase_of("%zu of %zu", with_cause, t->count),
         phrase_of("applications have something to fix")},
        {size_shown(totals_total(t, SUM_BYTES)), phrase_of("read and written, measured")},
        {phrase_of("%zu", t->targets.agreed_count),
         phrase_of("target%s that several jobs found slow", plural(t->targets.agreed_count))},
        {hours_shown(audit_total_hours(t, SUM_SPARE_TARGETS)),
         phrase_of("target-hours held for no gain, predicted")}};
    html_tiles(buffer, tiles, COUNT_OF(tiles) - !t->has_model);
}

/* A bar chart of times in milliseconds. Small ones are drawn in seconds. */
struct time_chart {
    struct chart chart;
    double unit;
};

static struct time_chart time_chart(const char *title, const char *subtitle, const char *of,
                                    double most)
{
    double hour = audit_sum_unit(SUM_IO);
    bool is_small = most < 0.1 * hour;
    struct phrase axis = phrase_of("%s-%s", of, is_small ? "seconds" : "hours");
    return (struct time_chart){bar_chart(title, subtitle, axis_of(axis.text, SCALE_LINEAR)),
                               is_small ? 1000 : hour};
}

/* With `has_range`, `time` is the first of the sums of a saving. */
static void add_time(struct time_chart *c, enum colour colour, const char *label,
                     const double *time, bool has_range)
{
    chart_add_bar(&c->chart, colour,
                  (struct datum){.y = round(1000 * *time / c->unit) / 1000,
                                 .low = has_range ? time[SAVING_LOW] / c->unit : 0,
                                 .high = has_range ? time[SAVING_HIGH] / c->unit : 0,
                                 .label = label});
}

static const struct application *ranked(const struct audit_totals *t, size_t sum, size_t place)
{
    return sum == SUM_SPARE_TARGETS ? t->by_spare[place] : &t->applications[place];
}

static void draw_ranking(struct buffer *buffer, const struct audit_totals *t, const char *title,
                         const char *subtitle, size_t sum, size_t count)
{
    size_t at = sum == SUM_SPARE_TARGETS ? sum : sum + t->by_nodes;
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, ranked(t, sum, i)->sums[at]);
    const char *of = sum == SUM_SPARE_TARGETS ? "target" : t->by_nodes ? "node" : "process";
    struct time_chart c = time_chart(title, subtitle, of, most);
    for (size_t i = 0; i < count && most > 0; i++) {
        const struct application *row = ranked(t, sum, i);
        add_time(&c, sum == SUM_IN_IO ? GREY : BLUE,
                 phrase_of("%zu. %s", totals_rank_of(t, row), row->key.program.text).text,
                 &row->sums[at], sum == SUM_SAVING);
    }
    draw_bars(buffer, &c.chart, STYLE_FIGURE);
}

static void write_site_causes(struct buffer *buffer, struct document *document,
                              const struct audit_totals *t)
{
    if (t->cause_count == 0)
        return;
    struct doc_section *s = section_begin(document, NULL, "By cause");
    struct time_chart c =
        time_chart("Time to save", "With its range; the table gives the basis",
                   t->by_nodes ? "node" : "process", t->causes->saving[t->by_nodes]);
    for (const struct cause_total *cause = t->causes; cause < t->causes + t->cause_count; cause++) {
        row_begin(s, false);
        put_text(s, NULL, "cause", cause_title(cause->code));
        put_whole(s, NULL, "applications", (double)cause->applications);
        put_whole(s, NULL, "jobs", cause->jobs);
        const double *saving = &cause->saving[t->by_nodes];
        double hour = audit_sum_unit(SUM_SAVING);
        put_text(s, NULL, audit_time_unit(t), hours_shown(saving[0] / hour).text);
        put_text(s, NULL, "range",
                 phrase_of("%s to %s", hours_shown(saving[SAVING_LOW] / hour).text,
                           hours_shown(saving[SAVING_HIGH] / hour).text)
                     .text);
        put_text(s, NULL, "basis", causes_basis(cause, 1));
        add_time(&c, BLUE, cause_title(cause->code), saving, true);
    }
    html_section_head(buffer, "h2", s);
    buffer_add(buffer, "<div class=\"beside\">");
    draw_bars(buffer, &c.chart, STYLE_FIGURE);
    buffer_add(buffer, "<div>");
    html_section_body(buffer, s, false);
    buffer_add(buffer, "</div></div>\n");
}

static void write_slow_targets(struct buffer *buffer, struct document *document,
                               const struct target_tallies *t)
{
    if (t->agreed_count == 0)
        return;
    struct doc_section *s = section_begin(document, NULL, "Targets that several jobs found slow");
    section_say(s, REMARK_AFTER, SLOW_TARGETS_EXPLAINED);
    for (const struct target_tally *tally = t->agreed; tally < t->agreed + t->agreed_count;
         tally++) {
        row_begin(s, false);
        put_text(s, NULL, "file system", tally->mount.text);
        put_text(s, NULL, "target", slow_target_shown(tally).text);
        put_text(s, NULL, "jobs",
                 phrase_of("%.0f of %.0f", tally->slow.jobs, tally->able.jobs).text);
        put_text(s, NULL, "users",
                 phrase_of("%zu of %zu", tally->slow.users, tally->able.users).text);
        put_text(s, NULL, "first", time_shown(tally->first).text);
        put_text(s, NULL, "last", time_shown(tally->last).text);
    }
    html_section_head(buffer, "h2", s);
    html_section_body(buffer, s, false);
}

static void write_unless_empty(struct buffer *buffer, const char *tag, const char *text)
{
    if (*text)
        html_element(buffer, tag, "%s", text);
}

static void write_log(struct buffer *buffer, const struct example *example)
{
    if (example->log && *example->log)
        html_element(buffer, "p class=\"note\"", "Log: %s%s", example->log,
                     further_logs_shown(example).text);
}

static void write_fix(struct buffer *buffer, const struct example *fix)
{
    static const char *const commands[][2] = {{"command", "Apply"}, {"undo", "Undo"}};
    write_unless_empty(buffer, "p", json_text_at(fix->details, "advice"));
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (*json_text_at(fix->details, commands[i][0])) {
            html_element(buffer, "div class=\"note\"", "%s", commands[i][1]);
            html_element(buffer, "pre", "%s", json_text_at(fix->details, commands[i][0]));
        }
    write_log(buffer, fix);
}

/* All but the first step of the remedy open on a click. */
static void write_cause(struct buffer *buffer, const struct example *example)
{
    const json_t *steps = json_object_get(example->details, "remedy_steps");
    write_unless_empty(buffer, "p", json_text_at(example->details, "evidence"));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        if (i == 1)
            buffer_add(buffer, "<details><summary>Further steps</summary>");
        write_unless_empty(buffer, "p", json_text_at(json_array_get(steps, i), "text"));
        write_unless_empty(buffer, "pre", json_text_at(json_array_get(steps, i), "snippet"));
    }
    if (json_array_size(steps) > 1)
        buffer_add(buffer, "</details>");
    write_log(buffer, example);
}

static void write_application(struct buffer *buffer, const struct audit_totals *t,
                              const struct application *row)
{
    html_element(buffer, "h3", "%zu. %s", totals_rank_of(t, row), application_shown(row).text);
    html_element(buffer, "p", "%s", application_figures(t, row).text);
    for (size_t i = 0; i < size_min(row->cause_count, MAX_CAUSES_TOLD); i++) {
        html_element(buffer, "h4", "%s", cause_heading(t, row, &row->causes[i]).text);
        write_cause(buffer, &row->causes[i].example);
    }
    write_unless_empty(buffer, "p", lesser_causes_shown(t, row).text);
    if (layout_aside(row)) {
        html_element(buffer, "h4", "The layout");
        write_fix(buffer, layout_aside(row));
    }
    struct buffer reply = {0};
    write_application_reply(&reply, row);
    if (reply.size > 0) {
        buffer_add(buffer, "<details><summary>Draft reply, in Markdown</summary>");
        html_element(buffer, "pre", "%s", text_of(&reply));
        buffer_add(buffer, "</details>\n");
    }
    buffer->failed |= reply.failed;
    buffer_free(&reply);
}

static void write_applications(struct buffer *buffer, struct document *document,
                               const struct audit_totals *t, size_t rows)
{
    struct doc_section *s = section_begin(document, NULL, "By application");
    for (size_t i = 0; i < rows; i++) {
        const struct application *row = &t->applications[i];
        row_begin(s, false);
        put_whole(s, NULL, "", (double)totals_rank_of(t, row));
        put_text(s, NULL, "application", row->key.program.text);
        put_text(s, NULL, "user", audit_user_shown(row).text);
        put_whole(s, NULL, "jobs", row->sums[SUM_JOBS]);
        put_text(s, NULL, "data", size_shown(row->sums[SUM_BYTES]).text);
        put_text(s, NULL, phrase_of("%s in I/O", audit_time_unit(t)).text,
                 hours_shown(totals_sum(t, row, SUM_IN_IO + t->by_nodes)).text);
        put_text(s, NULL, "to save",
                 hours_shown(totals_sum(t, row, SUM_SAVING + t->by_nodes)).text);
        put_text(s, NULL, "main cause", row->cause_count > 0 ? cause_title(row->causes->code) : "");
    }
    if (t->count > rows)
        section_say(s, REMARK_AFTER, "There are %zu more; see --top, or --format csv.",
                    t->count - rows);
    html_section_head(buffer, "h2", s);
    html_charts_begin(buffer);
    draw_ranking(buffer, t, "Time to save", "Estimated or predicted, with its range", SUM_SAVING,
                 rows);
    draw_ranking(buffer, t, "Time in I/O", "Measured", SUM_IN_IO, rows);
    html_charts_end(buffer);
    html_section_body(buffer, s, false);
    for (size_t i = 0; i < rows; i++)
        write_application(buffer, t, &t->applications[i]);
}

static void write_spare_and_skipped(struct buffer *buffer, const struct audit_totals *t, size_t top)
{
    size_t holders = size_min(t->spare_count, top);
    if (holders > 0) {
        html_element(buffer, "h2", "By targets held for no gain");
        html_charts_begin(buffer);
        draw_ranking(buffer, t, "Targets held for no gain", "Predicted", SUM_SPARE_TARGETS,
                     holders);
        html_charts_end(buffer);
    }
    for (size_t i = 0; i < holders; i++) {
        const struct application *row = t->by_spare[i];
        html_element(buffer, "h3", "%zu. %s", totals_rank_of(t, row), application_shown(row).text);
        write_fix(buffer, &row->examples[EXAMPLE_RELEASE]);
    }
    size_t named = size_min(t->named_count, top);
    if (t->skipped > 0)
        html_element(buffer, "h2", "Skipped logs");
    for (size_t i = 0; i < named; i++)
        html_element(buffer, "p class=\"note\"", "%s: %s",
                     t->is_anonymized ? "A log" : t->named[i].path, t->named[i].cause);
    if (t->skipped > named)
        html_element(buffer, "p class=\"note\"", "And %zu more.", t->skipped - named);
}

void report_audit_page(struct buffer *buffer, const struct audit_totals *totals, size_t top)
{
    struct document *document = document_new(buffer);
    if (!document)
        return;
    struct buffer scope = {0};
    write_audit_scope(&scope, totals);
    html_begin(buffer, "Which applications to mend first", text_of(&scope));
    buffer->failed |= scope.failed;
    buffer_free(&scope);
    write_verdict(buffer, section_begin(document, NULL, "Verdict"), totals);
    write_site_causes(buffer, document, totals);
    write_slow_targets(buffer, document, &totals->targets);
    write_applications(buffer, document, totals, size_min(totals->count, top));
    write_spare_and_skipped(buffer, totals, top);
    html_end(buffer, "Made by stripecast. Savings are for a job that runs alone; 'stripecast "
                     "compare' checks one against a rerun.");
    document_free(buffer, document);
}

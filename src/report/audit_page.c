/* An audit as a page. */
#include <stdlib.h>

#include "base/units.h"
#include "output/chart.h"
#include "report/audit_listing.h"

struct audit_page {
    struct buffer *buffer;
    const struct listing *listing;
    const char *unit;
    struct document document;
};

static double total_hours(const struct listing *l, size_t sum)
{
    return totals_total(l->totals, (enum sum)sum) / sum_unit((enum sum)sum);
}

static void write_verdict(struct audit_page *p)
{
    const struct listing *l = p->listing;
    const struct audit_totals *totals = l->totals;
    struct phrase in_io = hours_shown(total_hours(l, SUM_IN_IO + l->by_nodes));
    double recover = total_hours(l, SUM_RECOVER + l->by_nodes);
    struct section *s = section_begin(&p->document, NULL, "Verdict");
    if (!totals->has_model) {
        section_say(s, REMARK_BEFORE, "These jobs spent %s %s in I/O.", in_io.text, p->unit);
        section_say(s, REMARK_BEFORE,
                    "That is measured. There is no 'curve' model, so no saving is predicted.");
    } else if (recover > 0) {
        double unsure = total_hours(l, SUM_UNSURE + l->by_nodes) / recover;
        section_say(s, REMARK_BEFORE,
                    "Better layouts could save about %s of the %s %s spent in I/O%s.",
                    hours_shown(recover).text, in_io.text, p->unit,
                    unsure > 0.5 ? ", but most of that is unsure" : "");
        section_say(s, REMARK_BEFORE,
                    "The time in I/O is measured. The saving is predicted; the jobs' ranges add up "
                    "to %s to %s. "
                    "%.0f%% of it is unsure, as the advice there is only to try.",
                    hours_shown(total_hours(l, SUM_RECOVER_LOW + l->by_nodes)).text,
                    hours_shown(total_hours(l, SUM_RECOVER_HIGH + l->by_nodes)).text, 100 * unsure);
    } else {
        section_say(s, REMARK_BEFORE, "The model predicts no saving in the %s %s spent in I/O.",
                    in_io.text, p->unit);
        section_say(
            s, REMARK_BEFORE,
            "It can tell only where it knows the current layout, and has measured such jobs.");
    }
    if (!l->by_nodes)
        section_say(s, REMARK_AFTER,
                    "%.0f logs do not show their nodes. For node-hours, give --ppn or --sacct.",
                    totals_total(totals, SUM_JOBS_WITHOUT_NODES));
    html_verdict(p->buffer, s);
    const struct tile tiles[] = {
        {in_io, phrase_of("%s in I/O, measured", p->unit)},
        {size_shown(totals_total(totals, SUM_BYTES)), phrase_of("read and written, measured")},
        {phrase_of("%.0f", totals_total(totals, SUM_ONE_STRIPE_JOBS)),
         phrase_of("jobs with a large shared file on one stripe")},
        {hours_shown(total_hours(l, SUM_SPARE_TARGETS)),
         phrase_of("target-hours held for no gain, predicted")}};
    html_tiles(p->buffer, tiles, COUNT_OF(tiles) - !totals->has_model);
}

/* Small sums are drawn in seconds. */
static void draw_ranking(const struct audit_page *p, const char *title, const char *subtitle,
                         size_t sum, size_t rows)
{
    const struct listing *l = p->listing;
    double most = 0;
    for (size_t i = 0; i < rows; i++)
        most = fmax(most, amount(l, &l->rows[i], sum));
    double scale = most < 0.1 ? 3600 : 1;
    bool is_saving = sum == SUM_RECOVER + l->by_nodes;
    const char *of = sum == SUM_SPARE_TARGETS ? "target" : l->by_nodes ? "node" : "process";
    struct chart chart = {phrase_of("%s", title), phrase_of("%s", subtitle),
                          .y = {phrase_of("%s-%s", of, scale > 1 ? "seconds" : "hours")}};
    for (const struct row *row = l->rows; row < l->rows + rows && most > 0; row++)
        chart_add_bar(
            &chart, sum == SUM_IN_IO + l->by_nodes ? GREY : BLUE,
            (struct datum){0, round(1000 * scale * amount(l, row, sum)) / 1000,
                           is_saving ? scale * amount(l, row, SUM_RECOVER_LOW + l->by_nodes) : 0,
                           is_saving ? scale * amount(l, row, SUM_RECOVER_HIGH + l->by_nodes) : 0,
                           .label = phrase_of("%zu. %s", row->rank, row->program.text).text});
    draw_bars(p->buffer, &chart, STYLE_FIGURE);
}

static void write_fixes(const struct audit_page *p, size_t kind, size_t rows)
{
    static const char *const labels[FIX_TEXTS] = {
        [FIX_COMMAND] = "Apply", [FIX_UNDO] = "Undo", [FIX_LOG] = "Log"};
    const struct listing *l = p->listing;
    for (const struct row *row = l->rows; row < l->rows + rows; row++) {
        if (!*fix_text(l, row, kind, FIX_ADVICE))
            continue;
        html_element(p->buffer, "h3", "%zu. %s, user %lld", row->rank, row->program.text,
                     (long long)row->user);
        html_element(p->buffer, "p", "%s", fix_text(l, row, kind, FIX_ADVICE));
        for (size_t text = FIX_COMMAND; text < FIX_TEXTS; text++)
            if (*fix_text(l, row, kind, text)) {
                html_element(p->buffer, "div class=\"note\"", "%s", labels[text]);
                html_element(p->buffer, "pre", "%s", fix_text(l, row, kind, text));
            }
    }
}

static void write_by_time(struct audit_page *p)
{
    const struct listing *l = p->listing;
    size_t rows = size_min(l->totals->count, l->report->top);
    struct section *s = section_begin(
        &p->document, NULL, l->totals->has_model ? "By time to recover" : "By time in I/O");
    for (const struct row *row = l->rows; row < l->rows + rows; row++) {
        const double *sums = row->of->sums;
        row_begin(s, false);
        put_number(s, (struct field){NULL, "", STYLE_WHOLE}, (double)row->rank);
        put_text(s, NULL, "application", row->program.text);
        put_number(s, (struct field){NULL, "user", STYLE_WHOLE}, (double)row->user);
        put_number(s, (struct field){NULL, "jobs", STYLE_WHOLE}, sums[SUM_JOBS]);
        put_text(s, NULL, "data", size_shown(sums[SUM_BYTES]).text);
        put_text(s, NULL, phrase_of("%s in I/O", p->unit).text,
                 hours_shown(amount(l, row, SUM_IN_IO + l->by_nodes)).text);
        if (l->totals->has_model)
            put_text(s, NULL, "to recover",
                     hours_shown(amount(l, row, SUM_RECOVER + l->by_nodes)).text);
        put_number(s, (struct field){NULL, "jobs on one stripe", STYLE_WHOLE},
                   sums[SUM_ONE_STRIPE_JOBS]);
        put_number(s, (struct field){NULL, "partial logs", STYLE_WHOLE}, sums[SUM_PARTIAL_JOBS]);
    }
    if (l->totals->count > rows)
        section_say(s, REMARK_AFTER, "There are %zu more; see --top, or --format csv.",
                    l->totals->count - rows);
    html_section_head(p->buffer, "h2", s);
    html_charts_begin(p->buffer);
    draw_ranking(p, "Time to recover", "Predicted, with its range", SUM_RECOVER + l->by_nodes,
                 rows);
    draw_ranking(p, "Time in I/O", "Measured", SUM_IN_IO + l->by_nodes, rows);
    html_charts_end(p->buffer);
    html_section_body(p->buffer, s, false);
    write_fixes(p, FIX_SPEED, rows);
}

static void write_rest(const struct audit_page *p)
{
    const struct listing *l = p->listing;
    const struct audit_totals *totals = l->totals;
    size_t holders = size_min(rank_by_spare(l), l->report->top);
    if (holders > 0) {
        html_element(p->buffer, "h2", "By targets held for no gain");
        html_charts_begin(p->buffer);
        draw_ranking(p, "Targets held for no gain", "Predicted", SUM_SPARE_TARGETS, holders);
        html_charts_end(p->buffer);
        write_fixes(p, FIX_RELEASE, holders);
    }
    size_t named = size_min(totals->named_count, l->report->top);
    if (totals->skipped > 0)
        html_element(p->buffer, "h2", "Skipped logs");
    for (size_t i = 0; i < named; i++)
        html_element(p->buffer, "p class=\"note\"", "%s: %s",
                     l->report->anonymized ? "A log" : totals->named[i].path,
                     totals->named[i].cause);
    if (totals->skipped > named)
        html_element(p->buffer, "p class=\"note\"", "And %zu more.", totals->skipped - named);
}

void write_audit_page(struct buffer *buffer, const struct listing *l)
{
    const struct audit_totals *totals = l->totals;
    struct audit_page *p = calloc(1, sizeof *p);
    if (!p) {
        buffer->failed = true;
        return;
    }
    p->buffer = buffer;
    p->listing = l;
    p->unit = l->by_nodes ? "node-hours" : "process-hours";
    html_begin(
        buffer, "Which applications to mend first",
        phrase_of("%zu Darshan log%s of %zu application%s%s; %zu skipped.", totals->logs,
                  plural(totals->logs), totals->count, plural(totals->count),
                  totals->shard_count > 1
                      ? phrase_of(", in shard %zu/%zu", totals->shard, totals->shard_count).text
                      : "",
                  totals->skipped)
            .text);
    write_verdict(p);
    write_by_time(p);
    write_rest(p);
    html_end(buffer, "Made by stripecast. Savings are predictions for a job that runs alone; "
                     "'stripecast compare' checks one against a rerun.");
    buffer->failed |= p->document.arena.failed;
    arena_free(&p->document.arena);
    free(p);
}

#include "report/audit_report.h"

#include <stdlib.h>

#include "base/units.h"
#include "output/chart.h"

static const char *const FIX_LABELS[FIX_TEXTS] = {
    [FIX_COMMAND] = "Apply", [FIX_UNDO] = "Undo", [FIX_LOG] = "Log"};

/* ", in shard 1/4", or "" for an audit that is not split. */
static struct phrase shard_shown(const struct audit_totals *totals)
{
    return totals->shard_count > 1
               ? phrase_of(", in shard %zu/%zu", totals->shard, totals->shard_count)
               : phrase_of("%s", "");
}

static struct phrase hours_shown(double hours)
{
    return hours > 0 && hours < 0.01 ? phrase_of("<0.01") : figure_shown(hours);
}

static void write_entry(struct buffer *buffer, const struct audit_ranking *r,
                        const struct audit_row *row, size_t kind, const char *figures)
{
    double jobs = row->application->sums[SUM_JOBS];
    buffer_add(buffer, "\n%s, user %lld, %.0f job%s\n", row->program.text, (long long)row->user,
               jobs, jobs == 1 ? "" : "s");
    buffer_paragraph(buffer, 4, "%s", figures);
    if (*ranking_fix_text(r, row, kind, FIX_ADVICE))
        buffer_paragraph(buffer, 4, "%s", ranking_fix_text(r, row, kind, FIX_ADVICE));
    for (size_t text = FIX_COMMAND; text < FIX_TEXTS; text++)
        if (*ranking_fix_text(r, row, kind, text))
            buffer_add(buffer, "    %-6s %s\n", FIX_LABELS[text],
                       ranking_fix_text(r, row, kind, text));
}

static void write_time_entry(struct buffer *buffer, const struct audit_ranking *r,
                             const struct audit_row *row)
{
    const double *sums = row->application->sums;
    size_t n = r->by_nodes;
    char figures[512] = "";
    if (sums[SUM_RECOVER + n] > 0)
        text_append(figures, sizeof figures, "%s to recover (%s to %s%s), of ",
                    hours_shown(ranking_sum(r, row, SUM_RECOVER + n)).text,
                    hours_shown(ranking_sum(r, row, SUM_RECOVER_LOW + n)).text,
                    hours_shown(ranking_sum(r, row, SUM_RECOVER_HIGH + n)).text,
                    sums[SUM_UNSURE + n] > 0
                        ? phrase_of("; %.0f%% of it unsure",
                                    100 * sums[SUM_UNSURE + n] / sums[SUM_RECOVER + n])
                              .text
                        : "");
    text_append(figures, sizeof figures, "%s in I/O on %s.",
                hours_shown(ranking_sum(r, row, SUM_IN_IO + n)).text,
                size_shown(sums[SUM_BYTES]).text);
    if (sums[SUM_PARTIAL_JOBS] > 0)
        text_append(figures, sizeof figures, " Partial logs: %.0f.", sums[SUM_PARTIAL_JOBS]);
    write_entry(buffer, r, row, FIX_SPEED, figures);
}

static void write_one_stripe(struct buffer *buffer, const struct audit_ranking *r, size_t top)
{
    size_t found = 0;
    for (const struct audit_row *row = r->by_time; row < r->by_time + r->totals->count; row++) {
        double jobs = row->application->sums[SUM_ONE_STRIPE_JOBS];
        if (jobs > 0 && found == 0)
            buffer_add(buffer, "\nLARGE SHARED FILES ON ONE STRIPE\n\n");
        if (jobs > 0 && found++ < top)
            buffer_add(buffer, "%s, user %lld: %.0f of %.0f jobs\n", row->program.text,
                       (long long)row->user, jobs, row->application->sums[SUM_JOBS]);
    }
    if (found > top)
        buffer_add(buffer, "and %zu more\n", found - top);
}

static void write_text(struct buffer *buffer, const struct audit_ranking *r, size_t top)
{
    const struct audit_totals *totals = r->totals;
    buffer_paragraph(
        buffer, 0,
        "Read %zu log%s of %zu application%s%s. Skipped %zu, and passed over %zu other file%s.",
        totals->logs, plural(totals->logs), totals->count, plural(totals->count),
        shard_shown(totals).text, totals->skipped, totals->other_files,
        plural(totals->other_files));
    if (!r->by_nodes)
        buffer_paragraph(buffer, 0,
                         "%.0f of them do not show their nodes, so time is in process-hours. For "
                         "node-hours, give --ppn or --sacct.",
                         totals_total(totals, SUM_JOBS_WITHOUT_NODES));
    buffer_paragraph(
        buffer, 0, "Time in I/O is measured. %s",
        totals->has_model
            ? "Time to recover is predicted, and unsure where the verdict is only to try."
            : "There is no 'curve' model, so no time is predicted; name one with -m.");
    if (totals->has_model && totals_total(totals, SUM_JOBS_WITHOUT_MODEL) > 0)
        buffer_paragraph(
            buffer, 0,
            "Nothing is predicted for %.0f of the jobs, whose main files lie on a file "
            "system that has no model here.",
            totals_total(totals, SUM_JOBS_WITHOUT_MODEL));
    buffer_add(buffer, "\nBY %s-HOURS %s\n", r->by_nodes ? "NODE" : "PROCESS",
               totals->has_model ? "TO RECOVER" : "IN I/O");
    for (size_t i = 0; i < size_min(totals->count, top); i++)
        write_time_entry(buffer, r, &r->by_time[i]);
    if (totals->count > top)
        buffer_add(buffer, "\nand %zu more; see --top, or --format csv\n", totals->count - top);
    write_one_stripe(buffer, r, top);

    size_t holders = r->spare_count;
    buffer_add(buffer, "\nBY TARGETS HELD FOR NO GAIN\n%s", holders > 0 ? "" : "\nNone found.\n");
    for (size_t i = 0; i < size_min(holders, top); i++)
        write_entry(buffer, r, &r->by_spare[i], FIX_RELEASE,
                    phrase_of("%s target-hours.",
                              hours_shown(ranking_sum(r, &r->by_spare[i], SUM_SPARE_TARGETS)).text)
                        .text);
    if (totals->named_count > 0)
        buffer_add(buffer, "\nSKIPPED\n\n");
    for (size_t i = 0; i < size_min(totals->named_count, top); i++)
        buffer_add(buffer, "%s: %s\n", r->anonymized ? "a log" : totals->named[i].path,
                   totals->named[i].cause);
    if (totals->skipped > size_min(totals->named_count, top))
        buffer_add(buffer, "and %zu more\n", totals->skipped - size_min(totals->named_count, top));
}

struct audit_page {
    struct buffer *buffer;
    const struct audit_ranking *ranking;
    size_t top; /* rows of each ranking */
    const char *unit;
    struct document document;
};

static double total_hours(const struct audit_ranking *r, size_t sum)
{
    return totals_total(r->totals, sum) / audit_sum_unit(sum);
}

static void write_verdict(struct audit_page *p)
{
    const struct audit_ranking *r = p->ranking;
    const struct audit_totals *totals = r->totals;
    struct phrase in_io = hours_shown(total_hours(r, SUM_IN_IO + r->by_nodes));
    double recover = total_hours(r, SUM_RECOVER + r->by_nodes);
    struct doc_section *s = section_begin(&p->document, NULL, "Verdict");
    if (!totals->has_model) {
        section_say(s, REMARK_BEFORE, "These jobs spent %s %s in I/O.", in_io.text, p->unit);
        section_say(s, REMARK_BEFORE,
                    "That is measured. There is no 'curve' model, so no saving is predicted.");
    } else if (recover > 0) {
        double unsure = total_hours(r, SUM_UNSURE + r->by_nodes) / recover;
        section_say(s, REMARK_BEFORE,
                    "Better layouts could save about %s of the %s %s spent in I/O%s.",
                    hours_shown(recover).text, in_io.text, p->unit,
                    unsure > 0.5 ? ", but most of that is unsure" : "");
        section_say(s, REMARK_BEFORE,
                    "The time in I/O is measured. The saving is predicted; the jobs' ranges add up "
                    "to %s to %s. "
                    "%.0f%% of it is unsure, as the advice there is only to try.",
                    hours_shown(total_hours(r, SUM_RECOVER_LOW + r->by_nodes)).text,
                    hours_shown(total_hours(r, SUM_RECOVER_HIGH + r->by_nodes)).text, 100 * unsure);
    } else {
        section_say(s, REMARK_BEFORE, "The model predicts no saving in the %s %s spent in I/O.",
                    in_io.text, p->unit);
        section_say(
            s, REMARK_BEFORE,
            "It can tell only where it knows the current layout, and has measured such jobs.");
    }
    if (!r->by_nodes)
        section_say(s, REMARK_AFTER,
                    "%.0f logs do not show their nodes. For node-hours, give --ppn or --sacct.",
                    totals_total(totals, SUM_JOBS_WITHOUT_NODES));
    html_verdict(p->buffer, s);
    const struct tile tiles[] = {
        {in_io, phrase_of("%s in I/O, measured", p->unit)},
        {size_shown(totals_total(totals, SUM_BYTES)), phrase_of("read and written, measured")},
        {phrase_of("%.0f", totals_total(totals, SUM_ONE_STRIPE_JOBS)),
         phrase_of("jobs with a large shared file on one stripe")},
        {hours_shown(total_hours(r, SUM_SPARE_TARGETS)),
         phrase_of("target-hours held for no gain, predicted")}};
    html_tiles(p->buffer, tiles, COUNT_OF(tiles) - !totals->has_model);
}

/* Small sums are drawn in seconds. */
static void draw_ranking(const struct audit_page *p, const char *title, const char *subtitle,
                         size_t sum, const struct audit_row *rows, size_t count)
{
    const struct audit_ranking *r = p->ranking;
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, ranking_sum(r, &rows[i], sum));
    double scale = most < 0.1 ? 3600 : 1;
    bool is_saving = sum == SUM_RECOVER + r->by_nodes;
    const char *of = sum == SUM_SPARE_TARGETS ? "target" : r->by_nodes ? "node" : "process";
    struct chart chart = {.title = phrase_of("%s", title),
                          .subtitle = phrase_of("%s", subtitle),
                          .y.title = phrase_of("%s-%s", of, scale > 1 ? "seconds" : "hours")};
    for (const struct audit_row *row = rows; row < rows + count && most > 0; row++)
        chart_add_bar(
            &chart, sum == SUM_IN_IO + r->by_nodes ? GREY : BLUE,
            (struct datum){
                .y = round(1000 * scale * ranking_sum(r, row, sum)) / 1000,
                .low = is_saving ? scale * ranking_sum(r, row, SUM_RECOVER_LOW + r->by_nodes) : 0,
                .high = is_saving ? scale * ranking_sum(r, row, SUM_RECOVER_HIGH + r->by_nodes) : 0,
                .label = phrase_of("%zu. %s", row->rank, row->program.text).text});
    draw_bars(p->buffer, &chart, STYLE_FIGURE);
}

static void write_fixes(const struct audit_page *p, size_t kind, const struct audit_row *rows,
                        size_t count)
{
    const struct audit_ranking *r = p->ranking;
    for (const struct audit_row *row = rows; row < rows + count; row++) {
        if (!*ranking_fix_text(r, row, kind, FIX_ADVICE))
            continue;
        html_element(p->buffer, "h3", "%zu. %s, user %lld", row->rank, row->program.text,
                     (long long)row->user);
        html_element(p->buffer, "p", "%s", ranking_fix_text(r, row, kind, FIX_ADVICE));
        for (size_t text = FIX_COMMAND; text < FIX_TEXTS; text++)
            if (*ranking_fix_text(r, row, kind, text)) {
                html_element(p->buffer, "div class=\"note\"", "%s", FIX_LABELS[text]);
                html_element(p->buffer, "pre", "%s", ranking_fix_text(r, row, kind, text));
            }
    }
}

static void write_by_time(struct audit_page *p)
{
    const struct audit_ranking *r = p->ranking;
    size_t rows = size_min(r->totals->count, p->top);
    struct doc_section *s = section_begin(
        &p->document, NULL, r->totals->has_model ? "By time to recover" : "By time in I/O");
    for (const struct audit_row *row = r->by_time; row < r->by_time + rows; row++) {
        const double *sums = row->application->sums;
        row_begin(s, false);
        put_number(s, (struct doc_column){.heading = "", .style = STYLE_WHOLE}, (double)row->rank);
        put_text(s, NULL, "application", row->program.text);
        put_number(s, (struct doc_column){.heading = "user", .style = STYLE_WHOLE},
                   (double)row->user);
        put_number(s, (struct doc_column){.heading = "jobs", .style = STYLE_WHOLE}, sums[SUM_JOBS]);
        put_text(s, NULL, "data", size_shown(sums[SUM_BYTES]).text);
        put_text(s, NULL, phrase_of("%s in I/O", p->unit).text,
                 hours_shown(ranking_sum(r, row, SUM_IN_IO + r->by_nodes)).text);
        if (r->totals->has_model)
            put_text(s, NULL, "to recover",
                     hours_shown(ranking_sum(r, row, SUM_RECOVER + r->by_nodes)).text);
        put_number(s, (struct doc_column){.heading = "jobs on one stripe", .style = STYLE_WHOLE},
                   sums[SUM_ONE_STRIPE_JOBS]);
        put_number(s, (struct doc_column){.heading = "partial logs", .style = STYLE_WHOLE},
                   sums[SUM_PARTIAL_JOBS]);
    }
    if (r->totals->count > rows)
        section_say(s, REMARK_AFTER, "There are %zu more; see --top, or --format csv.",
                    r->totals->count - rows);
    html_section_head(p->buffer, "h2", s);
    html_charts_begin(p->buffer);
    draw_ranking(p, "Time to recover", "Predicted, with its range", SUM_RECOVER + r->by_nodes,
                 r->by_time, rows);
    draw_ranking(p, "Time in I/O", "Measured", SUM_IN_IO + r->by_nodes, r->by_time, rows);
    html_charts_end(p->buffer);
    html_section_body(p->buffer, s, false);
    write_fixes(p, FIX_SPEED, r->by_time, rows);
}

static void write_spare_and_skipped(const struct audit_page *p)
{
    const struct audit_ranking *r = p->ranking;
    const struct audit_totals *totals = r->totals;
    size_t holders = size_min(r->spare_count, p->top);
    if (holders > 0) {
        html_element(p->buffer, "h2", "By targets held for no gain");
        html_charts_begin(p->buffer);
        draw_ranking(p, "Targets held for no gain", "Predicted", SUM_SPARE_TARGETS, r->by_spare,
                     holders);
        html_charts_end(p->buffer);
        write_fixes(p, FIX_RELEASE, r->by_spare, holders);
    }
    size_t named = size_min(totals->named_count, p->top);
    if (totals->skipped > 0)
        html_element(p->buffer, "h2", "Skipped logs");
    for (size_t i = 0; i < named; i++)
        html_element(p->buffer, "p class=\"note\"", "%s: %s",
                     r->anonymized ? "A log" : totals->named[i].path, totals->named[i].cause);
    if (totals->skipped > named)
        html_element(p->buffer, "p class=\"note\"", "And %zu more.", totals->skipped - named);
}

static void write_page(struct buffer *buffer, const struct audit_ranking *r, size_t top)
{
    const struct audit_totals *totals = r->totals;
    struct audit_page *p = calloc(1, sizeof *p);
    if (!p) {
        buffer->failed = true;
        return;
    }
    p->buffer = buffer;
    p->ranking = r;
    p->top = top;
    p->unit = r->by_nodes ? "node-hours" : "process-hours";
    html_begin(buffer, "Which applications to mend first",
               phrase_of("%zu Darshan log%s of %zu application%s%s; %zu skipped.", totals->logs,
                         plural(totals->logs), totals->count, plural(totals->count),
                         shard_shown(totals).text, totals->skipped)
                   .text);
    write_verdict(p);
    write_by_time(p);
    write_spare_and_skipped(p);
    html_end(buffer, "Made by stripecast. Savings are predictions for a job that runs alone; "
                     "'stripecast compare' checks one against a rerun.");
    buffer->failed |= p->document.arena.failed;
    arena_free(&p->document.arena);
    free(p);
}

void report_audit(struct buffer *buffer, const struct audit_report *report,
                  const struct audit_totals *totals)
{
    struct audit_ranking ranking;
    if (!ranking_make(&ranking, totals, report->anonymized))
        buffer->failed = true;
    else if (report->as_page)
        write_page(buffer, &ranking, report->top);
    else if (report->format == FORMAT_TEXT)
        write_text(buffer, &ranking, report->top);
    else
        audit_write(buffer, report->format, &ranking);
    ranking_free(&ranking);
}

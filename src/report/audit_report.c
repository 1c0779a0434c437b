#include "report/audit_report.h"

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

/* The application at `place` in the ranking that a kind of fix belongs to. */
static const struct application *ranked(const struct audit_totals *t, size_t kind, size_t place)
{
    return kind == FIX_SPEED ? &t->applications[place] : t->by_spare[place];
}

static void write_entry(struct buffer *buffer, const struct application *row, size_t kind,
                        const char *figures)
{
    double jobs = row->sums[SUM_JOBS];
    char *const *texts = row->fixes[kind].texts;
    buffer_add(buffer, "\n%s, user %lld, %.0f job%s\n", row->key.program.text,
               (long long)row->key.user, jobs, jobs == 1 ? "" : "s");
    buffer_paragraph(buffer, 4, "%s", figures);
    if (texts[FIX_ADVICE] && *texts[FIX_ADVICE])
        buffer_paragraph(buffer, 4, "%s", texts[FIX_ADVICE]);
    for (size_t text = FIX_COMMAND; text < FIX_TEXTS; text++)
        if (texts[text] && *texts[text])
            buffer_add(buffer, "    %-6s %s\n", FIX_LABELS[text], texts[text]);
}

static void write_time_entry(struct buffer *buffer, const struct audit_totals *t,
                             const struct application *row)
{
    const double *sums = row->sums;
    size_t n = t->by_nodes;
    char figures[512] = "";
    if (sums[SUM_RECOVER + n] > 0)
        text_append(figures, sizeof figures, "%s to recover (%s to %s%s), of ",
                    hours_shown(totals_sum(t, row, SUM_RECOVER + n)).text,
                    hours_shown(totals_sum(t, row, SUM_RECOVER_LOW + n)).text,
                    hours_shown(totals_sum(t, row, SUM_RECOVER_HIGH + n)).text,
                    sums[SUM_UNSURE + n] > 0
                        ? phrase_of("; %.0f%% of it unsure",
                                    100 * sums[SUM_UNSURE + n] / sums[SUM_RECOVER + n])
                              .text
                        : "");
    text_append(figures, sizeof figures, "%s in I/O on %s.",
                hours_shown(totals_sum(t, row, SUM_IN_IO + n)).text,
                size_shown(sums[SUM_BYTES]).text);
    if (sums[SUM_PARTIAL_JOBS] > 0)
        text_append(figures, sizeof figures, " Partial logs: %.0f.", sums[SUM_PARTIAL_JOBS]);
    write_entry(buffer, row, FIX_SPEED, figures);
}

static void write_one_stripe(struct buffer *buffer, const struct audit_totals *t, size_t top)
{
    size_t found = 0;
    for (const struct application *row = t->applications; row < t->applications + t->count; row++) {
        double jobs = row->sums[SUM_ONE_STRIPE_JOBS];
        if (jobs > 0 && found == 0)
            buffer_add(buffer, "\nLARGE SHARED FILES ON ONE STRIPE\n\n");
        if (jobs > 0 && found++ < top)
            buffer_add(buffer, "%s, user %lld: %.0f of %.0f jobs\n", row->key.program.text,
                       (long long)row->key.user, jobs, row->sums[SUM_JOBS]);
    }
    if (found > top)
        buffer_add(buffer, "and %zu more\n", found - top);
}

static void write_text(struct buffer *buffer, const struct audit_totals *t, size_t top)
{
    buffer_paragraph(
        buffer, 0,
        "Read %zu log%s of %zu application%s%s. Skipped %zu, and passed over %zu other file%s.",
        t->logs, plural(t->logs), t->count, plural(t->count), shard_shown(t).text, t->skipped,
        t->other_files, plural(t->other_files));
    if (!t->by_nodes)
        buffer_paragraph(buffer, 0,
                         "%.0f of them do not show their nodes, so time is in process-hours. For "
                         "node-hours, give --ppn or --sacct.",
                         totals_total(t, SUM_JOBS_WITHOUT_NODES));
    buffer_paragraph(
        buffer, 0, "Time in I/O is measured. %s",
        t->has_model ? "Time to recover is predicted, and unsure where the verdict is only to try."
                     : "There is no 'curve' model, so no time is predicted; name one with -m.");
    if (t->has_model && totals_total(t, SUM_JOBS_WITHOUT_MODEL) > 0)
        buffer_paragraph(
            buffer, 0,
            "Nothing is predicted for %.0f of the jobs, whose main files lie on a file "
            "system that has no model here.",
            totals_total(t, SUM_JOBS_WITHOUT_MODEL));
    buffer_add(buffer, "\nBY %s-HOURS %s\n", t->by_nodes ? "NODE" : "PROCESS",
               t->has_model ? "TO RECOVER" : "IN I/O");
    for (size_t i = 0; i < size_min(t->count, top); i++)
        write_time_entry(buffer, t, &t->applications[i]);
    if (t->count > top)
        buffer_add(buffer, "\nand %zu more; see --top, or --format csv\n", t->count - top);
    write_one_stripe(buffer, t, top);

    size_t holders = t->spare_count;
    buffer_add(buffer, "\nBY TARGETS HELD FOR NO GAIN\n%s", holders > 0 ? "" : "\nNone found.\n");
    for (size_t i = 0; i < size_min(holders, top); i++)
        write_entry(buffer, t->by_spare[i], FIX_RELEASE,
                    phrase_of("%s target-hours.",
                              hours_shown(totals_sum(t, t->by_spare[i], SUM_SPARE_TARGETS)).text)
                        .text);
    size_t named = size_min(t->named_count, top);
    if (named > 0)
        buffer_add(buffer, "\nSKIPPED\n\n");
    for (size_t i = 0; i < named; i++)
        buffer_add(buffer, "%s: %s\n", t->is_anonymized ? "a log" : t->named[i].path,
                   t->named[i].cause);
    if (t->skipped > named)
        buffer_add(buffer, "and %zu more\n", t->skipped - named);
}

static const char *time_unit(const struct audit_totals *t)
{
    return t->by_nodes ? "node-hours" : "process-hours";
}

static double total_hours(const struct audit_totals *t, size_t sum)
{
    return totals_total(t, sum) / audit_sum_unit(sum);
}

static void write_verdict(struct buffer *buffer, struct doc_section *s,
                          const struct audit_totals *t)
{
    struct phrase in_io = hours_shown(total_hours(t, SUM_IN_IO + t->by_nodes));
    double recover = total_hours(t, SUM_RECOVER + t->by_nodes);
    if (!t->has_model) {
        section_say(s, REMARK_BEFORE, "These jobs spent %s %s in I/O.", in_io.text, time_unit(t));
        section_say(s, REMARK_BEFORE,
                    "That is measured. There is no 'curve' model, so no saving is predicted.");
    } else if (recover > 0) {
        double unsure = total_hours(t, SUM_UNSURE + t->by_nodes) / recover;
        section_say(s, REMARK_BEFORE,
                    "Better layouts could save about %s of the %s %s spent in I/O%s.",
                    hours_shown(recover).text, in_io.text, time_unit(t),
                    unsure > 0.5 ? ", but most of that is unsure" : "");
        section_say(s, REMARK_BEFORE,
                    "The time in I/O is measured. The saving is predicted; the jobs' ranges add up "
                    "to %s to %s. "
                    "%.0f%% of it is unsure, as the advice there is only to try.",
                    hours_shown(total_hours(t, SUM_RECOVER_LOW + t->by_nodes)).text,
                    hours_shown(total_hours(t, SUM_RECOVER_HIGH + t->by_nodes)).text, 100 * unsure);
    } else {
        section_say(s, REMARK_BEFORE, "The model predicts no saving in the %s %s spent in I/O.",
                    in_io.text, time_unit(t));
        section_say(
            s, REMARK_BEFORE,
            "It can tell only where it knows the current layout, and has measured such jobs.");
    }
    if (!t->by_nodes)
        section_say(s, REMARK_AFTER,
                    "%.0f logs do not show their nodes. For node-hours, give --ppn or --sacct.",
                    totals_total(t, SUM_JOBS_WITHOUT_NODES));
    html_verdict(buffer, s);
    const struct tile tiles[] = {
        {in_io, phrase_of("%s in I/O, measured", time_unit(t))},
        {size_shown(totals_total(t, SUM_BYTES)), phrase_of("read and written, measured")},
        {phrase_of("%.0f", totals_total(t, SUM_ONE_STRIPE_JOBS)),
         phrase_of("jobs with a large shared file on one stripe")},
        {hours_shown(total_hours(t, SUM_SPARE_TARGETS)),
         phrase_of("target-hours held for no gain, predicted")}};
    html_tiles(buffer, tiles, COUNT_OF(tiles) - !t->has_model);
}

/* Small sums are drawn in seconds. */
static void draw_ranking(struct buffer *buffer, const struct audit_totals *t, const char *title,
                         const char *subtitle, size_t sum, size_t count)
{
    size_t kind = sum == SUM_SPARE_TARGETS ? FIX_RELEASE : FIX_SPEED;
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, totals_sum(t, ranked(t, kind, i), sum));
    double scale = most < 0.1 ? 3600 : 1;
    const char *of = kind == FIX_RELEASE ? "target" : t->by_nodes ? "node" : "process";
    struct phrase unit = phrase_of("%s-%s", of, scale > 1 ? "seconds" : "hours");
    struct chart chart = bar_chart(title, subtitle, axis_of(unit.text, SCALE_LINEAR));
    for (size_t i = 0; i < count && most > 0; i++) {
        const struct application *row = ranked(t, kind, i);
        struct phrase label = phrase_of("%zu. %s", totals_rank_of(t, row), row->key.program.text);
        struct datum bar = {.y = round(1000 * scale * totals_sum(t, row, sum)) / 1000,
                            .label = label.text};
        if (sum == SUM_RECOVER + t->by_nodes) {
            bar.low = scale * totals_sum(t, row, SUM_RECOVER_LOW + t->by_nodes);
            bar.high = scale * totals_sum(t, row, SUM_RECOVER_HIGH + t->by_nodes);
        }
        chart_add_bar(&chart, sum == SUM_IN_IO + t->by_nodes ? GREY : BLUE, bar);
    }
    draw_bars(buffer, &chart, STYLE_FIGURE);
}

static void write_fixes(struct buffer *buffer, const struct audit_totals *t, size_t kind,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct application *row = ranked(t, kind, i);
        char *const *texts = row->fixes[kind].texts;
        if (!texts[FIX_ADVICE] || !*texts[FIX_ADVICE])
            continue;
        html_element(buffer, "h3", "%zu. %s, user %lld", totals_rank_of(t, row),
                     row->key.program.text, (long long)row->key.user);
        html_element(buffer, "p", "%s", texts[FIX_ADVICE]);
        for (size_t text = FIX_COMMAND; text < FIX_TEXTS; text++)
            if (*texts[text]) {
                html_element(buffer, "div class=\"note\"", "%s", FIX_LABELS[text]);
                html_element(buffer, "pre", "%s", texts[text]);
            }
    }
}

static void write_by_time(struct buffer *buffer, struct document *document,
                          const struct audit_totals *t, size_t rows)
{
    struct doc_section *s =
        section_begin(document, NULL, t->has_model ? "By time to recover" : "By time in I/O");
    for (const struct application *row = t->applications; row < t->applications + rows; row++) {
        row_begin(s, false);
        put_whole(s, NULL, "", (double)totals_rank_of(t, row));
        put_text(s, NULL, "application", row->key.program.text);
        put_whole(s, NULL, "user", (double)row->key.user);
        put_whole(s, NULL, "jobs", row->sums[SUM_JOBS]);
        put_text(s, NULL, "data", size_shown(row->sums[SUM_BYTES]).text);
        put_text(s, NULL, phrase_of("%s in I/O", time_unit(t)).text,
                 hours_shown(totals_sum(t, row, SUM_IN_IO + t->by_nodes)).text);
        if (t->has_model)
            put_text(s, NULL, "to recover",
                     hours_shown(totals_sum(t, row, SUM_RECOVER + t->by_nodes)).text);
        put_whole(s, NULL, "jobs on one stripe", row->sums[SUM_ONE_STRIPE_JOBS]);
        put_whole(s, NULL, "partial logs", row->sums[SUM_PARTIAL_JOBS]);
    }
    if (t->count > rows)
        section_say(s, REMARK_AFTER, "There are %zu more; see --top, or --format csv.",
                    t->count - rows);
    html_section_head(buffer, "h2", s);
    html_charts_begin(buffer);
    draw_ranking(buffer, t, "Time to recover", "Predicted, with its range",
                 SUM_RECOVER + t->by_nodes, rows);
    draw_ranking(buffer, t, "Time in I/O", "Measured", SUM_IN_IO + t->by_nodes, rows);
    html_charts_end(buffer);
    html_section_body(buffer, s, false);
    write_fixes(buffer, t, FIX_SPEED, rows);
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
        write_fixes(buffer, t, FIX_RELEASE, holders);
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

static void write_page(struct buffer *buffer, const struct audit_totals *t, size_t top)
{
    struct document *document = document_new(buffer);
    if (!document)
        return;
    html_begin(buffer, "Which applications to mend first",
               phrase_of("%zu Darshan log%s of %zu application%s%s; %zu skipped.", t->logs,
                         plural(t->logs), t->count, plural(t->count), shard_shown(t).text,
                         t->skipped)
                   .text);
    write_verdict(buffer, section_begin(document, NULL, "Verdict"), t);
    write_by_time(buffer, document, t, size_min(t->count, top));
    write_spare_and_skipped(buffer, t, top);
    html_end(buffer, "Made by stripecast. Savings are predictions for a job that runs alone; "
                     "'stripecast compare' checks one against a rerun.");
    document_free(buffer, document);
}

void report_audit(struct buffer *buffer, const struct audit_report *report,
                  struct audit_totals *totals)
{
    if (report->anonymized && !totals_anonymize(totals))
        buffer->failed = true;
    else if (report->as_page)
        write_page(buffer, totals, report->top);
    else if (report->format == FORMAT_TEXT)
        write_text(buffer, totals, report->top);
    else
        audit_write(buffer, report->format, totals);
}

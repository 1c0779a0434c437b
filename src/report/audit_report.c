#include "report/audit_report.h"

#include <string.h>

#include "audit/audit_file.h"
#include "base/clock.h"
#include "output/markdown.h"
#include "report/audit_view.h"

static void write_sentences(struct buffer *buffer, const struct audit_totals *t,
                            void (*write)(struct buffer *, const struct audit_totals *))
{
    struct buffer text = {0};
    write(&text, t);
    buffer->failed |= text.failed;
    buffer_paragraph(buffer, 0, "%s", text.text ? text.text : "");
    buffer_free(&text);
}

static void write_log(struct buffer *buffer, const struct example *example)
{
    if (example->log && *example->log)
        buffer_add(buffer, "      Log    %s%s\n", example->log, further_logs_shown(example).text);
}

static void write_fix(struct buffer *buffer, const struct example *fix)
{
    if (*json_text_at(fix->details, "advice"))
        buffer_paragraph(buffer, 4, "%s", json_text_at(fix->details, "advice"));
    if (*json_text_at(fix->details, "command"))
        buffer_add(buffer, "      Apply  %s\n", json_text_at(fix->details, "command"));
    if (*json_text_at(fix->details, "undo"))
        buffer_add(buffer, "      Undo   %s\n", json_text_at(fix->details, "undo"));
    write_log(buffer, fix);
}

/* Of the remedy only the first step, which is the easiest. The reply has them all. */
static void write_cause(struct buffer *buffer, const struct example *example)
{
    const json_t *step = json_array_get(json_object_get(example->details, "remedy_steps"), 0);
    if (step) {
        buffer_paragraph(buffer, 6, "%s", json_text_at(example->details, "evidence"));
        buffer_paragraph(buffer, 6, "%s", json_text_at(step, "text"));
    }
    for (const char *line = json_text_at(step, "snippet"); *line;) {
        size_t length = strcspn(line, "\n");
        buffer_add(buffer, "        %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
    write_log(buffer, example);
}

static void write_heading(struct buffer *buffer, const struct audit_totals *t,
                          const struct application *row)
{
    double jobs = row->sums[SUM_JOBS];
    buffer_add(buffer, "\n%zu. %s, %.0f job%s\n", totals_rank_of(t, row),
               application_shown(row).text, jobs, jobs == 1 ? "" : "s");
}

static void write_application(struct buffer *buffer, const struct audit_totals *t,
                              const struct application *row)
{
    write_heading(buffer, t, row);
    buffer_paragraph(buffer, 4, "%s", application_figures(t, row).text);
    for (size_t i = 0; i < size_min(row->cause_count, MAX_CAUSES_TOLD); i++) {
        buffer_add(buffer, "\n");
        buffer_paragraph(buffer, 4, "%s", cause_heading(t, row, &row->causes[i]).text);
        write_cause(buffer, &row->causes[i].example);
    }
    if (row->cause_count > MAX_CAUSES_TOLD) {
        buffer_add(buffer, "\n");
        buffer_paragraph(buffer, 4, "%s", lesser_causes_shown(t, row).text);
    }
    if (layout_aside(row)) {
        buffer_add(buffer, "\n");
        write_fix(buffer, layout_aside(row));
    }
}

static void write_site_causes(struct buffer *buffer, const struct audit_totals *t)
{
    if (t->cause_count == 0)
        return;
    buffer_add(buffer, "\nBY CAUSE\n\n");
    size_t start = buffer->size;
    buffer_add(buffer, "cause\tapplications\tjobs\tto save\n");
    for (const struct cause_total *c = t->causes; c < t->causes + t->cause_count; c++)
        buffer_add(buffer, "%s\t%zu\t%.0f\t%s\n", cause_title(c->code), c->applications, c->jobs,
                   audit_saving_shown(t, c->saving, causes_basis(c, 1)).text);
    buffer_align(buffer, start, "lrrl");
}

static void write_slow_targets(struct buffer *buffer, const struct target_tallies *t)
{
    if (t->agreed_count == 0)
        return;
    buffer_add(buffer, "\nTARGETS THAT SEVERAL JOBS FOUND SLOW\n\n");
    size_t start = buffer->size;
    buffer_add(buffer, "file system\ttarget\tjobs\tusers\tfirst\tlast\n");
    for (const struct target_tally *s = t->agreed; s < t->agreed + t->agreed_count; s++)
        buffer_add(buffer, "%s\t%s\t%.0f of %.0f\t%zu of %zu\t%s\t%s\n", s->mount.text,
                   slow_target_shown(s).text, s->slow.jobs, s->able.jobs, s->slow.users,
                   s->able.users, time_shown(s->first).text, time_shown(s->last).text);
    buffer_align(buffer, start, "llrrl");
    buffer_add(buffer, "\n");
    buffer_paragraph(buffer, 0, SLOW_TARGETS_EXPLAINED);
}

static void write_spare(struct buffer *buffer, const struct audit_totals *t, size_t top)
{
    if (t->spare_count > 0)
        buffer_add(buffer, "\nBY TARGETS HELD FOR NO GAIN\n");
    for (size_t i = 0; i < size_min(t->spare_count, top); i++) {
        const struct application *row = t->by_spare[i];
        write_heading(buffer, t, row);
        buffer_add(buffer, "    %s target-hours, predicted.\n",
                   hours_shown(totals_sum(t, row, SUM_SPARE_TARGETS)).text);
        write_fix(buffer, &row->examples[EXAMPLE_RELEASE]);
    }
}

static void write_one_stripe(struct buffer *buffer, const struct audit_totals *t, size_t top)
{
    size_t found = 0;
    for (const struct application *row = t->applications; row < t->applications + t->count; row++) {
        double jobs = row->sums[SUM_ONE_STRIPE_JOBS];
        if (jobs > 0 && found == 0)
            buffer_add(buffer, "\nLARGE SHARED FILES ON ONE STRIPE\n\n");
        if (jobs > 0 && found++ < top)
            buffer_add(buffer, "%s: %.0f of %.0f jobs\n", application_shown(row).text, jobs,
                       row->sums[SUM_JOBS]);
    }
    if (found > top)
        buffer_add(buffer, "and %zu more\n", found - top);
}

static void write_text(struct buffer *buffer, const struct audit_totals *t, size_t top)
{
    buffer_paragraph(buffer, 0, "%s", audit_headline(t).text);
    buffer_add(buffer, "\n");
    write_sentences(buffer, t, write_audit_scope);
    write_sentences(buffer, t, write_audit_caveats);
    write_site_causes(buffer, t);
    write_slow_targets(buffer, &t->targets);
    buffer_add(buffer, "\nBY APPLICATION\n");
    for (size_t i = 0; i < size_min(t->count, top); i++)
        write_application(buffer, t, &t->applications[i]);
    if (t->count > top)
        buffer_add(buffer, "\nand %zu more; see --top, or --format csv\n", t->count - top);
    if (t->cause_count > 0)
        buffer_add(buffer, "\nFor all steps of each remedy, as replies to the users, give --format "
                           "markdown.\n");
    write_one_stripe(buffer, t, top);
    write_spare(buffer, t, top);
    size_t named = size_min(t->named_count, top);
    if (named > 0)
        buffer_add(buffer, "\nSKIPPED\n\n");
    for (size_t i = 0; i < named; i++)
        buffer_add(buffer, "%s: %s\n", t->is_anonymized ? "a log" : t->named[i].path,
                   t->named[i].cause);
    if (t->skipped > named)
        buffer_add(buffer, "and %zu more\n", t->skipped - named);
}

static void write_replies(struct buffer *buffer, const struct audit_totals *t, size_t top)
{
    buffer_add(buffer, "# Draft replies\n\nNothing has been sent. Read each before you send it.\n");
    for (size_t i = 0; i < size_min(t->count, top); i++) {
        const struct application *row = &t->applications[i];
        buffer_add(buffer, "\n## %zu. ", i + 1);
        markdown_name(buffer, row->key.program.text);
        buffer_add(buffer, ", for user ");
        markdown_name(buffer, audit_user_shown(row).text);
        buffer_add(buffer, "\n\n");
        size_t start = buffer->size;
        write_application_reply(buffer, row);
        if (buffer->size == start)
            buffer_add(buffer, "There is no reply. To get one, run the audit again.\n");
    }
    if (t->count > top)
        buffer_add(buffer, "\n---\n\nThere are %zu more; see `--top`.\n", t->count - top);
}

void report_audit(struct buffer *buffer, enum format format, const struct audit_totals *totals,
                  size_t top)
{
    if (format == FORMAT_TEXT)
        write_text(buffer, totals, top);
    else if (format == FORMAT_MARKDOWN)
        write_replies(buffer, totals, top);
    else
        audit_write(buffer, format, totals, write_application_reply);
}

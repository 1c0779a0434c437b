#include "report/campaign_report.h"

#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "report/fields.h"
#include "study/study.h"

void write_campaign_table(struct buffer *buffer, const struct journal *journal)
{
    const struct platform *platform = journal->platform;
    bool counts_targets = platform->resource == RESOURCE_TARGETS;
    csv_pattern_headings(buffer, &platform->schema);
    csv_headings(buffer, counts_targets ? "stripe_size,ost_number" : "io_nodes");
    csv_headings(buffer, "bandwidth,status,filesystem,pool,mechanism,time");
    csv_end_row(buffer);
    for (size_t i = 0; i < journal->count; i++) {
        const struct trial *trial = &journal->trials[i];
        if (!trial_is_tabled(journal, i))
            continue;
        bool is_ok = trial->end == TRIAL_OK;
        struct striping striping = is_ok ? trial->granted : trial->asked;
        csv_pattern(buffer, &platform->schema, &trial->pattern);
        if (counts_targets)
            csv_number(buffer,
                       (double)(striping.stripe_size ? striping : trial->asked).stripe_size);
        csv_number(buffer, striping.count);
        csv_number(buffer, is_ok ? trial->result.mib_s : NAN);
        csv_text(buffer, trial_end_name(trial->end));
        for (size_t part = 0; part < ORIGIN_PARTS; part++)
            csv_text(buffer, platform->origin[part]);
        csv_text(buffer, time_shown(trial->time).text);
        csv_end_row(buffer);
    }
}

void write_progress(struct buffer *buffer, const struct campaign *c)
{
    const struct platform *platform = c->journal.platform;
    const struct trial *trial = &c->journal.trials[c->journal.count - 1];
    uint32_t count = (trial->end == TRIAL_OK ? trial->granted : trial->asked).count;
    buffer_add(buffer, "run %zu, %s left: %s%s on ", c->journal.count,
               duration_shown(campaign_seconds_left(c)).text,
               trial->end == TRIAL_OK ? figure_shown(trial->result.mib_s).text : "failed",
               trial->end == TRIAL_OK ? " MiB/s" : "");
    if (trial->kind == TRIAL_SCAN)
        buffer_add(buffer, "target %u alone\n", trial->target);
    else
        buffer_add(buffer, "%u %s; %s\n", count, resource_word(platform->resource, count),
                   trial->kind == TRIAL_REFERENCE
                       ? "the reference"
                       : pattern_shown(&platform->schema, &trial->pattern).text);
}

struct phrase stop_shown(const struct campaign *c)
{
    static const char *const WORDS[][2] = {{"space", "all were run"},
                                           {"signal", "it was interrupted"},
                                           {"failures", "too many failed in a row"},
                                           {"free_space", "the limit on free space"}};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (strcmp(c->stopped_by, WORDS[i][0]) == 0)
            return phrase_of("%s", WORDS[i][1]);
    return phrase_of("the limit on %s", c->stopped_by);
}

struct tally {
    size_t failed, cut_short, otherwise_granted, patterns;
};

static struct tally tally_of(const struct campaign *c)
{
    struct tally tally = {.patterns = c->planner.results.patterns.count};
    for (size_t i = 0; i < c->journal.count; i++) {
        const struct trial *t = &c->journal.trials[i];
        bool is_result = t->end == TRIAL_OK && t->kind != TRIAL_SCAN;
        tally.failed += t->end != TRIAL_OK;
        tally.cut_short += is_result && !t->result.is_complete;
        tally.otherwise_granted += is_result && t->granted.count != t->asked.count;
    }
    return tally;
}

static void write_json(struct buffer *buffer, const struct campaign_report *r)
{
    const struct campaign *c = r->campaign;
    const struct reference_drift *d = r->drift;
    struct tally tally = tally_of(c);
    json_t *targets = json_array();
    for (const struct target_speed *s = r->scan->speeds; s < r->scan->speeds + r->scan->count; s++)
        if (s->runs > 0)
            targets = json_then(targets,
                                json_pack("{s:I, s:o, s:o, s:b}", "id", (json_int_t)s->target->id,
                                          "server", json_text(s->target->server), "mib_s",
                                          json_figure(s->mib_s), "slow", s->is_slow));
    json_t *reference =
        json_pack("{s:I, s:o, s:o, s:o, s:o, s:b, s:I}", "runs", (json_int_t)d->runs,
                  "median_mib_s", json_figure(d->median), "lowest_mib_s", json_figure(d->lowest),
                  "spread", json_figure(d->spread), "change", json_figure(d->change), "drifted",
                  d->has_drifted, "disturbed", (json_int_t)d->disturbed);
    buffer_add_json(
        buffer,
        json_pack("{s:s, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:s, s:o, s:o}", "basis",
                  "measured", "table", shown(r->table).text, "runs", (json_int_t)c->journal.count,
                  "resumed", (json_int_t)c->resumed, "failed", (json_int_t)tally.failed,
                  "stopped_at_deadline", (json_int_t)tally.cut_short, "granted_otherwise",
                  (json_int_t)tally.otherwise_granted, "patterns", (json_int_t)tally.patterns,
                  "seconds", json_figure(c->journal.seconds), "bytes",
                  json_exact(round(c->journal.bytes)), "stopped_by", c->stopped_by, "reference",
                  reference, "targets", targets));
    buffer_add(buffer, "\n");
}

static void write_drift(struct buffer *buffer, const struct reference_drift *d)
{
    if (!is_known(d->spread)) {
        buffer_paragraph(buffer, 0,
                         "The reference was run too seldom to show drift or background load.");
        return;
    }
    buffer_paragraph(
        buffer, 0, "The reference, run %zu times, gave %s MiB/s and varied by %.0f%%. %s%s",
        d->runs, figure_shown(d->median).text, 100 * d->spread,
        d->has_drifted ? phrase_of("DRIFT: it ended at %.2f times its first speed, so early and "
                                   "late runs do not compare.",
                                   d->change)
                             .text
        : d->may_drift
            ? phrase_of("It ended at %.2f times its first speed, but that may be noise.", d->change)
                  .text
            : "It shows no drift.",
        d->disturbed ? phrase_of(" BACKGROUND LOAD: %zu fell far below that, down to %s MiB/s.",
                                 d->disturbed, figure_shown(d->lowest).text)
                           .text
                     : "");
}

static void write_scan(struct buffer *buffer, const struct scan *scan, const struct campaign *c)
{
    if (scan->scanned == 0) {
        buffer_paragraph(buffer, 0, "Single targets were not timed%s.",
                         c->fs->can_create ? "" : ", as they cannot be chosen here");
        return;
    }
    size_t slow = 0;
    for (size_t i = 0; i < scan->count; i++)
        slow += scan->speeds[i].is_slow;
    buffer_paragraph(
        buffer, 0, "%zu of %zu targets were timed alone, with a median of %s MiB/s. %s",
        scan->scanned, scan->count, figure_shown(scan->median).text,
        slow ? "SLOW, and so a brake on every file that touches them:" : "None was found slow.");
    for (const struct target_speed *s = scan->speeds; s < scan->speeds + scan->count; s++)
        if (s->is_slow)
            buffer_add(buffer, "  target %u%s%s: %s\n", s->target->id,
                       *s->target->server ? " on " : "", s->target->server,
                       s->mib_s > 0 ? phrase_of("%s MiB/s", figure_shown(s->mib_s).text).text
                                    : "its runs failed");
}

void report_campaign(struct buffer *buffer, enum format format, const struct campaign_report *r)
{
    const struct campaign *c = r->campaign;
    if (format == FORMAT_JSON)
        write_json(buffer, r);
    if (format == FORMAT_CSV)
        write_campaign_table(buffer, &c->journal);
    if (format != FORMAT_TEXT)
        return;
    struct tally tally = tally_of(c);
    buffer_paragraph(buffer, 0, "Measured %zu of %zu patterns in %zu run%s, %s and %s, until %s.",
                     tally.patterns, c->planner.space->count, c->journal.count,
                     plural(c->journal.count), duration_shown(c->journal.seconds).text,
                     size_shown(c->journal.bytes).text, stop_shown(c).text);
    if (tally.failed)
        buffer_paragraph(buffer, 0, "%zu failed; the journal has the causes.", tally.failed);
    if (tally.cut_short)
        buffer_paragraph(buffer, 0,
                         "%zu stopped at the deadline, and count with their speed until then.",
                         tally.cut_short);
    if (tally.otherwise_granted)
        buffer_paragraph(buffer, 0,
                         "%zu got another count than was asked for, and are recorded with that.",
                         tally.otherwise_granted);
    write_drift(buffer, r->drift);
    write_scan(buffer, r->scan, c);
    if (tally.patterns < size_min(LEAST_SWEEPS_JUDGED, c->planner.space->count))
        buffer_paragraph(buffer, 0,
                         "That is too few patterns to judge a model, which takes %d. The same "
                         "command with a larger limit goes on%s.",
                         LEAST_SWEEPS_JUDGED,
                         tally.cut_short ? "; or start afresh with a shorter --deadline" : "");
    buffer_add(buffer, "\nNext:\n  stripecast train %s -o site.model\n",
               shown_as_argument(r->table).text);
}

#include "report/calibrate_report.h"

#include "base/units.h"
#include "campaign/estimate.h"
#include "campaign/health.h"
#include "output/result.h"
#include "report/comparison_report.h"
#include "study/study.h"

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
        buffer_add(buffer, "target %u alone", trial->target);
    else if (trial->kind == TRIAL_LAYOUT)
        buffer_add(buffer, "layout %s; %s", trial->layout,
                   pattern_shown(&platform->schema, &trial->pattern).text);
    else
        buffer_add(buffer, "%u %s; %s", count, resource_word(platform->resource, count),
                   trial->is_busy ? "the reference, which finds the file system busy"
                   : trial->kind == TRIAL_REFERENCE
                       ? "the reference"
                       : pattern_shown(&platform->schema, &trial->pattern).text);
}

struct campaign_summary {
    size_t failed, cut_short, otherwise_granted, disturbed, patterns;
    struct scan scan;
    struct reference_drift drift;
    struct comparison *comparisons;
};

static scast_status summarize(struct campaign_summary *out, struct arena *arena,
                              const struct campaign *c)
{
    *out = (struct campaign_summary){.patterns = c->planner.results.patterns.count};
    for (size_t i = 0; i < c->journal.count; i++) {
        const struct trial *t = &c->journal.trials[i];
        bool is_result = t->end == TRIAL_OK && t->kind != TRIAL_SCAN && !trial_is_disturbed(t);
        out->disturbed += trial_is_disturbed(t);
        out->failed += t->end != TRIAL_OK;
        out->cut_short += is_result && !t->result.is_complete;
        out->otherwise_granted += is_result && t->granted.count != t->asked.count;
    }
    TRY(scan_read(&out->scan, arena, c, NULL));
    TRY(comparisons_read(&out->comparisons, arena, c, NULL));
    return drift_read(&out->drift, arena, c, NULL);
}

static json_t *campaign_json(const struct campaign *c, const struct campaign_summary *r,
                             const char *table)
{
    const struct reference_drift *d = &r->drift;
    json_t *targets = json_array();
    for (const struct target_speed *s = r->scan.speeds; s < r->scan.speeds + r->scan.count; s++)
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
    json_t *result = json_pack(
        "{s:s, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:s, s:o, s:o, s:o}", "basis",
        "measured", "table", shown(table).text, "runs", (json_int_t)c->journal.count, "resumed",
        (json_int_t)c->resumed, "failed", (json_int_t)r->failed, "stopped_at_deadline",
        (json_int_t)r->cut_short, "granted_otherwise", (json_int_t)r->otherwise_granted, "patterns",
        (json_int_t)r->patterns, "seconds", json_figure(c->journal.seconds), "bytes",
        json_exact(round(c->journal.bytes)), "stopped_by", stop_reason_name(c->stop_reason),
        "reference", reference, "targets", targets, "layouts", comparisons_json(r->comparisons, c));
    result = json_with(result, "untimed_targets", json_integer((json_int_t)r->scan.untimed));
    result = json_with(result, "discarded_as_busy", json_integer((json_int_t)r->disturbed));
    return json_with(result, "paused_seconds", json_figure(c->journal.paused));
}

static void write_drift(struct buffer *buffer, const struct reference_drift *d)
{
    if (!is_known(d->spread)) {
        buffer_paragraph(buffer, 0,
                         "The reference was run too seldom to show drift or background load.");
        return;
    }
    struct phrase drift = {"It shows no drift."};
    if (d->has_drifted)
        drift = phrase_of(
            "DRIFT: it ended at %.2f times its first speed, so early and late runs do not compare.",
            d->change);
    else if (d->may_drift)
        drift =
            phrase_of("It ended at %.2f times its first speed, but that may be noise.", d->change);
    struct phrase load = phrase_of(" BACKGROUND LOAD: %zu fell far below that, down to %s MiB/s.",
                                   d->disturbed, figure_shown(d->lowest).text);
    buffer_paragraph(buffer, 0,
                     "The reference, run %zu times, gave %s MiB/s and varied by %.0f%%. %s%s",
                     d->runs, figure_shown(d->median).text, 100 * d->spread, drift.text,
                     d->disturbed ? load.text : "");
}

static void write_scan(struct buffer *buffer, const struct scan *scan, const struct campaign *c)
{
    if (scan->scanned == 0) {
        buffer_paragraph(buffer, 0, "Single targets were not timed%s.",
                         c->can_place ? "" : ", as they cannot be chosen here");
        return;
    }
    size_t slow = 0;
    for (size_t i = 0; i < scan->count; i++)
        slow += scan->speeds[i].is_slow;
    buffer_paragraph(
        buffer, 0, "%zu of %zu targets were timed alone, with a median of %s MiB/s.%s %s",
        scan->scanned, scan->count, figure_shown(scan->median).text,
        scan->untimed ? phrase_of(" The next start goes on with the %zu that remain%s.",
                                  scan->untimed, scan->untimed == 1 ? "s" : "")
                            .text
                      : "",
        slow ? "SLOW, and so a brake on every file that touches them:" : "None was found slow.");
    for (const struct target_speed *s = scan->speeds; s < scan->speeds + scan->count; s++)
        if (s->is_slow)
            buffer_add(buffer, "  target %u%s%s: %s\n", s->target->id,
                       *s->target->server ? " on " : "", s->target->server,
                       s->mib_s > 0 ? phrase_of("%s MiB/s", figure_shown(s->mib_s).text).text
                                    : "its runs failed");
}

static void write_summary(struct buffer *buffer, const struct campaign *c,
                          const struct campaign_summary *r, const char *table)
{
    buffer_paragraph(buffer, 0, "Measured %zu of %zu patterns in %zu run%s, %s and %s, until %s.",
                     r->patterns, c->planner.space->count, c->journal.count,
                     plural(c->journal.count), duration_shown(c->journal.seconds).text,
                     size_shown(c->journal.bytes).text, stop_reason_shown(c->stop_reason));
    if (c->resumed > 0 && c->request->more > 0)
        buffer_paragraph(buffer, 0, "This start made %zu of those runs.",
                         c->journal.count - c->resumed);
    if (r->disturbed)
        buffer_paragraph(buffer, 0,
                         "%zu ran while the file system was busy, and %s not in the table. It "
                         "paused for %s.",
                         r->disturbed, r->disturbed == 1 ? "is" : "are",
                         duration_shown(c->journal.paused).text);
    if (r->failed)
        buffer_paragraph(buffer, 0, "%zu failed; the journal has the causes.", r->failed);
    if (r->cut_short)
        buffer_paragraph(buffer, 0,
                         "%zu stopped at the deadline, and count with their speed until then.",
                         r->cut_short);
    if (r->otherwise_granted)
        buffer_paragraph(buffer, 0,
                         "%zu got another count than was asked for, and are recorded with that.",
                         r->otherwise_granted);
    if (c->scratch_dir.creates_files)
        buffer_paragraph(buffer, 0,
                         "As you may not set a directory's layout, each file was created with its "
                         "own. That measures the same.");
    write_drift(buffer, &r->drift);
    write_scan(buffer, &r->scan, c);
    if (r->patterns < size_min(MIN_JUDGED_SWEEPS, c->planner.space->count))
        buffer_paragraph(buffer, 0,
                         "That is too few patterns to judge a model, which takes %d. The same "
                         "command %sgoes on%s.",
                         MIN_JUDGED_SWEEPS, c->request->more > 0 ? "" : "with a larger limit ",
                         r->cut_short ? "; or start afresh with a shorter --deadline" : "");
    write_comparisons(buffer, r->comparisons, c);
    buffer_add(buffer, "\nNext:\n  stripecast train %s -o site.model\n",
               shown_as_argument(table).text);
}

void report_campaign(struct buffer *buffer, enum format format, const struct campaign *c,
                     const char *table)
{
    struct arena arena = {0};
    struct campaign_summary summary;
    if (summarize(&summary, &arena, c) != SCAST_OK)
        buffer->failed = true;
    else if (format == FORMAT_JSON)
        result_write(&(struct result_writer){.buffer = buffer, .format = format},
                     campaign_json(c, &summary, table));
    else if (format == FORMAT_CSV)
        write_campaign_table(buffer, &c->journal);
    else
        write_summary(buffer, c, &summary, table);
    arena_free(&arena);
}

static void write_estimate(struct buffer *buffer, const struct campaign *c,
                           const struct campaign_estimate *e, const char *space)
{
    const struct platform *platform = c->journal.platform;
    buffer_add(buffer, "Dry run in %s, through %s.\n", c->directory, c->fs->driver->title);
    buffer_paragraph(
        buffer, 0, "The space has %zu patterns, and %zu cells of a pattern and a layout.%s",
        c->planner.space->count, c->planner.cell_count,
        c->resumed ? phrase_of(" It would resume after %zu runs.", c->resumed).text : "");
    buffer_add(buffer, "\n");
    size_t start = buffer->size;
    buffer_add(buffer,
               "\testimated\tat most\n  runs\t%.0f\t%.0f\n  bytes\t%s\t%s\n  time\t%s\t%s\n",
               e->runs, e->max_runs, size_shown(e->bytes).text, size_shown(e->max_bytes).text,
               duration_shown(e->seconds).text, duration_shown(e->max_seconds).text);
    if (platform->resource == RESOURCE_TARGETS)
        buffer_add(buffer, "  objects of a run\t\t%.0f\n", e->max_objects);
    buffer_align(buffer, start, "lr");
    buffer_add(buffer, "\n");
    buffer_paragraph(buffer, 0, "The estimate %s. One run's files exist at a time.%s",
                     e->is_from_runs
                         ? "goes by the runs so far"
                         : phrase_of("assumes %.0f MiB/s a target and %.0f MiB/s a node",
                                     ASSUMED_TARGET_MIB_S, ASSUMED_NODE_MIB_S)
                               .text,
                     !c->request->is_check
                         ? " Reference runs and the pass over single targets count against the "
                           "limits, and without limits come on top."
                         : "");
    buffer_add(buffer, "\nRecorded as: %s, %s\nLauncher: %s\n", platform->origin[ORIGIN_FILESYSTEM],
               platform->origin[ORIGIN_MECHANISM], shown(c->launcher->command).text);
    for (size_t i = 0; i < c->request->layouts.count; i++)
        buffer_add(buffer, "Compared layout: %s\n", c->request->layouts.list[i].name);
    if (space)
        buffer_add(buffer, "\nThe space, as a file for --space:\n%s", space);
}

void report_campaign_estimate(struct buffer *buffer, enum format format, const struct campaign *c,
                              const char *space)
{
    struct campaign_estimate e = campaign_estimate(c);
    if (format == FORMAT_TEXT) {
        write_estimate(buffer, c, &e, space);
        return;
    }
    struct result_writer writer = {.buffer = buffer, .format = format};
    result_columns(
        &writer,
        "patterns cells resumed runs bytes seconds most_runs most_bytes most_seconds most_objects");
    result_write(&writer,
                 json_pack("{s:s, s:I, s:I, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "basis",
                           "predicted", "patterns", (json_int_t)c->planner.space->count, "cells",
                           (json_int_t)c->planner.cell_count, "resumed", (json_int_t)c->resumed,
                           "runs", json_exact(e.runs), "bytes", json_exact(round(e.bytes)),
                           "seconds", json_exact(round(e.seconds)), "most_runs",
                           json_exact(e.max_runs), "most_bytes", json_exact(round(e.max_bytes)),
                           "most_seconds", json_exact(ceil(e.max_seconds)), "most_objects",
                           json_exact(e.max_objects)));
}

static const char *const VERDICTS[] = {"fresh", "stale", "undecided"};
static const char *const BANDS[TARGET_BANDS] = {"fewest", "middle", "most"};

static json_t *staleness_json(const struct staleness *s)
{
    json_t *bands = json_array();
    for (size_t i = 0; i < TARGET_BANDS; i++) {
        const struct staleness_band *band = &s->bands[i];
        bands = json_then(
            bands, json_pack("{s:s, s:I, s:o, s:o, s:o}", "count", BANDS[i], "patterns",
                             (json_int_t)band->cells, "ratio", json_figure(band->ratio.mean), "low",
                             json_figure(band->ratio.low), "high", json_figure(band->ratio.high)));
    }
    return json_pack("{s:s, s:s, s:I, s:o}", "basis", "measured", "verdict", VERDICTS[s->verdict],
                     "runs", (json_int_t)s->runs, "ratios", bands);
}

void report_staleness(struct buffer *buffer, enum format format, const struct staleness *s,
                      const struct campaign *c)
{
    static const char *const SENTENCES[] = {
        "The model still fits.",
        "The model is STALE, or the file system is busy now. If it is quiet, calibrate again.",
        "The runs are too few or too noisy to tell. Try a larger --budget and --repeats."};
    if (format != FORMAT_TEXT) {
        struct result_writer writer = {.buffer = buffer, .format = format, .rows = "ratios"};
        result_columns(&writer, "verdict count patterns ratio low high");
        result_write(&writer, staleness_json(s));
        return;
    }
    buffer_paragraph(buffer, 0,
                     "Today's bandwidth over the model's, measured in %zu run%s:", s->runs,
                     plural(s->runs));
    size_t start = buffer->size;
    buffer_add(buffer, "  %s\tpatterns\tratio\t95%% interval\n", resource_word(c->fs->resource, 2));
    for (size_t i = 0; i < TARGET_BANDS; i++) {
        struct estimate ratio = s->bands[i].ratio;
        if (s->bands[i].cells > 0)
            buffer_add(buffer, "  %s\t%zu\t%.2f\t%s\n", BANDS[i], s->bands[i].cells, ratio.mean,
                       is_known(ratio.low) ? phrase_of("%.2f to %.2f", ratio.low, ratio.high).text
                                           : "none");
    }
    buffer_align(buffer, start, "lr");
    buffer_paragraph(buffer, 0, "%s", SENTENCES[s->verdict]);
}

void report_replay(struct buffer *buffer, enum format format, const struct replay *replay,
                   const struct measurements *recording)
{
    if (format == FORMAT_CSV) {
        write_drawn_runs(buffer, replay, recording);
        return;
    }
    if (format == FORMAT_JSON) {
        result_write(&(struct result_writer){.buffer = buffer, .format = format},
                     json_pack("{s:s, s:I, s:I, s:o, s:o, s:s, s:o}", "basis", "simulated", "runs",
                               (json_int_t)replay->count, "patterns", (json_int_t)replay->patterns,
                               "seconds", json_figure(replay->seconds), "bytes",
                               json_exact(replay->bytes), "stopped_by",
                               stop_reason_name(replay->stop_reason), "longest_choice_s",
                               json_figure(replay->longest_choice)));
        return;
    }
    buffer_paragraph(buffer, 0,
                     "Drew %zu of the %zu recorded runs, from %zu of %zu patterns, until %s.",
                     replay->count, recording->run_count, replay->patterns,
                     recording->patterns.count, stop_reason_shown(replay->stop_reason));
    if (is_known(replay->seconds))
        buffer_paragraph(
            buffer, 0,
            "They would have taken %s minutes%s (simulated, with %.0f s for each launch).",
            figure_shown(replay->seconds / 60).text,
            is_known(replay->bytes)
                ? phrase_of(" and moved %s", size_shown(replay->bytes).text).text
                : "",
            REPLAYED_LAUNCH_SECONDS);
}

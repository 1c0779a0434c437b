#include "report/monitor_page.h"

#include "base/clock.h"
#include "base/units.h"
#include "output/heat_chart.h"
#include "report/track_record_view.h"

enum { MOST_CHANGES = 20, OPEN_CHANGES = 3, MOST_TARGETS = 12, FEW_COLUMNS = 20 };

static void paragraph(struct buffer *buffer, const char *tag, struct phrase text)
{
    if (*text.text)
        html_element(buffer, tag, "%s", text.text);
}

static const struct load *fresh_load(const struct summary *summary)
{
    return summary->load && !load_is_stale(summary->load, summary->time) ? summary->load : NULL;
}

static size_t count_unwell(const struct load *load)
{
    size_t unwell = 0;
    for (size_t i = 0; load && i < load->target_count; i++)
        unwell += load->targets[i].health != HEALTH_GOOD;
    return unwell;
}

static void write_verdict(struct buffer *buffer, struct doc_section *s,
                          const struct summary *summary)
{
    const struct load *load = fresh_load(summary);
    size_t stale = 0;
    for (size_t i = 0; i < summary->source_count; i++)
        stale += source_is_stale(&summary->sources[i], summary->time);
    if (stale > 0)
        section_say(s, REMARK_BEFORE,
                    "%zu of %zu sources %s stale, so this page may be out of date.", stale,
                    summary->source_count, stale == 1 ? "is" : "are");
    else if (summary->load && !load)
        section_say(s, REMARK_BEFORE, "The load is stale: it was last measured at %s.",
                    time_shown(summary->load->time).text);
    size_t unwell = count_unwell(load);
    if (unwell > 0)
        section_say(s, REMARK_BEFORE, "%zu of %zu targets %s slow, full or down.", unwell,
                    load->target_count, unwell == 1 ? "is" : "are");
    const struct track_record *record = summary->record;
    const struct change_list *list = &record->levels.changes;
    size_t newest = list->count;
    while (newest > 0 && !change_holds(&list->items[newest - 1]))
        newest--;
    if (newest > 0)
        section_say(s, REMARK_BEFORE, "%s", change_headline(&list->items[newest - 1]).text);
    if (load && load->target_count > 0 && unwell == 0)
        section_say(s, REMARK_BEFORE, "No target is known to be slow, full or down.");
    if (record->runs == 0)
        section_say(s, REMARK_BEFORE, "No finished job has been seen yet.");
    else if (newest == 0)
        section_say(s, REMARK_BEFORE, "No lasting change of speed is known to hold.");
    html_verdict(buffer, s);
}

static void write_tiles(struct buffer *buffer, const struct summary *summary)
{
    const struct load *load = fresh_load(summary);
    struct accuracy a =
        score_accuracy(&summary->record->score, BY_LEVELS, SPAN_RECENT, summary->time);
    struct time_saved saved = savings_total(&summary->record->savings);
    struct tile tiles[5];
    size_t count = 0;
    double mib_s = 0;
    for (size_t i = 0; load && i < load->target_count; i++)
        mib_s += fmax(both_operations(load->targets[i].mib_s), 0);
    if (load)
        tiles[count++] = (struct tile){phrase_of("%s MiB/s", figure_shown(mib_s).text),
                                       phrase_of("on %zu targets, measured", load->target_count)};
    tiles[count++] = (struct tile){phrase_of("%llu", (unsigned long long)summary->record->runs),
                                   phrase_of("finished runs")};
    if (a.runs > 0) {
        tiles[count++] = (struct tile){number_shown(STYLE_FINE_PERCENT, a.median_error),
                                       phrase_of("median error, last 30 days")};
        tiles[count++] = (struct tile){number_shown(STYLE_PERCENT, a.coverage),
                                       phrase_of("of runs in their 80%% range")};
    }
    if (saved.moves > 0)
        tiles[count++] = (struct tile){signed_duration_shown(saved.seconds.mean),
                                       phrase_of("saved by advice (%s to %s)",
                                                 signed_duration_shown(saved.seconds.low).text,
                                                 signed_duration_shown(saved.seconds.high).text)};
    html_tiles(buffer, tiles, count);
}

static struct phrase rate_shown(double bytes)
{
    return phrase_of("%s/s", size_shown(bytes).text);
}

static void draw_load(struct buffer *buffer, const struct load_chart *load)
{
    static const char *const NAMES[] = {[OPERATION_WRITE] = "Writes", [OPERATION_READ] = "Reads"};
    struct phrase span =
        phrase_of("Measured, as means of %s", duration_shown(load->column_seconds).text);
    struct chart_axis time = axis_of("time (UTC)", SCALE_TIME);
    time.low = load->start;
    time.high = load->start + (double)load->columns * load->column_seconds;
    html_charts_begin(buffer);
    struct chart all = plot_chart("All targets", span.text, time, axis_of("MiB/s", SCALE_LINEAR));
    for (size_t op = 0; op < COUNT_OF(NAMES); op++) {
        chart_series(&all, NAMES[op], load->columns < FEW_COLUMNS ? MARK_LINE : MARK_STROKE,
                     op == OPERATION_WRITE ? BLUE : ORANGE);
        for (size_t c = 0; c < load->columns; c++) {
            double sum = 0;
            for (size_t t = 0; t < load->target_count; t++)
                sum += load->rates[op][t * load->columns + c] / MIB;
            if (load->polled_seconds[c] > 0)
                chart_add_point(&all, load->start + ((double)c + 0.5) * load->column_seconds, sum);
        }
    }
    draw_plot(buffer, &all);
    for (size_t op = 0; op < COUNT_OF(NAMES); op++) {
        struct chart chart =
            plot_chart(phrase_of("%s by target", NAMES[op]).text, span.text, time,
                       axis_of(load->is_by_index ? "target" : "place in the table", SCALE_LINEAR));
        draw_heat(buffer, &chart,
                  &(struct heat_grid){.rows = load->target_count,
                                      .columns = load->columns,
                                      .cells = load->rates[op],
                                      .start = load->start,
                                      .column_width = load->column_seconds,
                                      .row_height = 1,
                                      .last_row_end = load->target_count,
                                      .value_shown = rate_shown});
    }
    html_charts_end(buffer);
}

static void put_target(struct doc_section *s, const struct target_load *target)
{
    row_begin(s, target->health != HEALTH_GOOD);
    put_text(s, NULL, "target", target->name ? target->name : "");
    put_text(s, NULL, "state", health_name(target->health));
    put_number(s, doc_column_of(NULL, "writes, MiB/s", STYLE_FIGURE),
               target->mib_s[OPERATION_WRITE]);
    put_number(s, doc_column_of(NULL, "reads, MiB/s", STYLE_FIGURE), target->mib_s[OPERATION_READ]);
    if (is_known(target->slowness))
        put_decimal(s, NULL, "time against its peers", target->slowness);
}

static void write_targets(struct buffer *buffer, struct document *document,
                          const struct summary *summary, const struct load_chart *chart)
{
    if (!summary->load && !chart)
        return;
    const struct load *load = summary->load;
    struct doc_section *s = section_begin(document, NULL, "Load and health");
    struct doc_section *others = section_begin(document, NULL, "");
    if (summary->load)
        section_say(s, REMARK_BEFORE, "The last poll was at %s%s.",
                    time_shown(summary->load->time).text,
                    fresh_load(summary) ? "" : ", too long ago to say how the targets are now");
    bool is_long = load && load->target_count > MOST_TARGETS;
    for (size_t i = 0; load && i < load->target_count; i++)
        put_target(is_long && load->targets[i].health == HEALTH_GOOD ? others : s,
                   &load->targets[i]);
    html_section_head(buffer, "h2", s);
    if (chart)
        draw_load(buffer, chart);
    html_section_body(buffer, s, false);
    html_section_body(buffer, others, true);
}

static void write_changes(struct buffer *buffer, struct document *document,
                          const struct track_record *record)
{
    const struct change_list *list = &record->levels.changes;
    html_element(buffer, "h2", "Lasting changes");
    if (list->count == 0)
        html_element(buffer, "p",
                     "None was found. A change needs 8 days of runs before it, and 3 since.");
    for (size_t i = 0; i < size_min(list->count, MOST_CHANGES); i++) {
        const struct lasting_change *change = &list->items[list->count - 1 - i];
        struct doc_section *s = section_begin(document, NULL, "");
        for (const struct change_part *p = change->parts; p < change->parts + parts_kept(change);
             p++) {
            row_begin(s, p->kind != PART_PATTERN);
            put_text(s, NULL, "what", part_subject(p, &record->schema).text);
            put_text(s, NULL, "speed", phrase_of("%.2f times", p->ratio).text);
            put_text(s, NULL, "since", date_shown(p->since).text);
            if (is_known(p->ended))
                put_text(s, NULL, "until", date_shown(p->ended).text);
        }
        if (change->part_count > parts_kept(change))
            section_say(s, REMARK_AFTER, "And %zu more.", change->part_count - parts_kept(change));
        paragraph(buffer, "h4", change_sentence(change));
        html_section_body(buffer, s, i > 0 && (i >= OPEN_CHANGES || !change_holds(change)));
    }
    if (list->total > MOST_CHANGES)
        html_element(buffer, "p class=\"note\"", "These are the last %d of %llu.", MOST_CHANGES,
                     (unsigned long long)list->total);
}

/* A dashed line where each of the pattern's own changes began. */
static void mark_changes(struct chart *chart, const struct change_list *list,
                         const struct main_pattern *item, double top)
{
    for (size_t i = 0; i < list->count; i++)
        for (size_t p = 0; p < parts_kept(&list->items[i]); p++) {
            const struct change_part *part = &list->items[i].parts[p];
            if (part->kind != PART_PATTERN || part->series != item->key ||
                part->since < item->shown->time || chart->series_count == MAX_SERIES)
                continue;
            chart_series(chart, NULL, MARK_DASHES, VERMILLION);
            chart_add_point(chart, part->since, 0);
            chart_add_point(chart, part->since, top);
        }
}

static void draw_pattern(struct buffer *buffer, const struct track_record *record,
                         const struct main_pattern *item)
{
    const struct finished_run *last = &item->last;
    const struct shown_run *end = item->shown + item->shown_count;
    struct chart chart =
        plot_chart(owner_shown(last->application, last->user).text,
                   access_shown(&record->schema, &last->pattern, last->striping.count).text,
                   axis_of("time (UTC)", SCALE_TIME), axis_of("MiB/s", SCALE_LINEAR));
    chart.legend = item == record->main.items ? LEGEND_SHARED : LEGEND_NONE;
    double top = 0;
    chart_series(&chart, "80% range", MARK_BAND, SKY);
    for (const struct shown_run *run = item->shown; run < end; run++)
        chart_add_range(&chart, run->time, run->predicted.mib_s, run->predicted.low,
                        run->predicted.high);
    chart_series(&chart, "predicted", MARK_STROKE, BLUE);
    for (const struct shown_run *run = item->shown; run < end; run++)
        chart_add_point(&chart, run->time, run->predicted.mib_s);
    chart_series(&chart, "run", MARK_SPECKS, BLACK);
    for (const struct shown_run *run = item->shown; run < end; run++) {
        chart_add_point(&chart, run->time, run->mib_s);
        top = larger(top, run->mib_s);
    }
    mark_changes(&chart, &record->levels.changes, item, top);
    draw_plot(buffer, &chart);
}

static void write_patterns(struct buffer *buffer, const struct track_record *record)
{
    if (record->main.count == 0)
        return;
    html_element(buffer, "h2", "The patterns that run most");
    html_element(buffer, "p",
                 "Each run was predicted from earlier runs alone. At most one in four hours is "
                 "shown. A dashed line marks a change.");
    html_charts_begin(buffer);
    for (size_t i = 0; i < record->main.count; i++)
        draw_pattern(buffer, record, &record->main.items[i]);
    html_charts_end(buffer);
}

static void write_score(struct buffer *buffer, struct doc_section *s, const struct summary *summary)
{
    for (enum predictor p = 0; p < PREDICTORS; p++)
        for (enum score_span span = 0; span < SCORE_SPANS; span++) {
            struct accuracy a = score_accuracy(&summary->record->score, p, span, summary->time);
            if (a.runs == 0)
                continue;
            row_begin(s, false);
            put_text(s, NULL, "predicted by", p == BY_LEVELS ? "recent runs" : "the model alone");
            put_text(s, NULL, "period", span == SPAN_ALL ? "all" : "last 30 days");
            put_whole(s, NULL, "runs", (double)a.runs);
            put_number(s, doc_column_of(NULL, "median error", STYLE_FINE_PERCENT), a.median_error);
            put_number(s, doc_column_of(NULL, "mean error", STYLE_FINE_PERCENT), a.mean_error);
            put_percent(s, NULL, "in the 80% range", a.coverage);
        }
    section_say(s, s->first ? REMARK_AFTER : REMARK_BEFORE, "%s",
                s->first ? "An error is the difference between the predicted bandwidth and the "
                           "run's, as a share of the run's."
                         : "No run could be predicted yet.");
    html_section_head(buffer, "h2", s);
    html_section_body(buffer, s, false);
}

static void write_time_saved(struct buffer *buffer, const struct track_record *record)
{
    struct time_saved saved = savings_total(&record->savings);
    html_element(buffer, "h2", "Time saved");
    if (saved.moves == 0)
        html_element(
            buffer, "p",
            "No recurring job has yet been measured at both its former count and the advised one.");
    paragraph(buffer, "p", time_saved_sentence(&saved));
    paragraph(buffer, "p", unmeasured_sentence(&saved));
    html_element(
        buffer, "p class=\"note\"",
        "Runs at the advised count are compared with the application's own runs at its "
        "former count, corrected for the speed of the whole file system, for up to 90 days.");
}

static void write_sources(struct buffer *buffer, struct doc_section *s,
                          const struct summary *summary)
{
    if (summary->source_count == 0)
        return;
    for (size_t i = 0; i < summary->source_count; i++) {
        const struct source_health *source = &summary->sources[i];
        bool is_stale = source_is_stale(source, summary->time);
        row_begin(s, is_stale);
        put_text(s, NULL, "source", source->name);
        put_text(s, NULL, "state", is_stale ? "stale" : "fresh");
        put_text(s, NULL, "last read",
                 is_known(source->last_success) ? time_shown(source->last_success).text : "never");
        if (source->error)
            put_text(s, NULL, "last error", source->error);
    }
    html_section_head(buffer, "h2", s);
    html_section_body(buffer, s, false);
}

void report_monitor_page(struct buffer *buffer, const struct summary *summary,
                         const struct load_chart *load, const char *source, const char *version)
{
    struct document *document = document_new(buffer);
    if (!document)
        return;
    const struct track_record *record = summary->record;
    const char *name =
        summary->filesystem && *summary->filesystem ? summary->filesystem : "The file system";
    html_begin(buffer, phrase_of("%s in production", name).text,
               phrase_of("From %s, as of %s", source, time_shown(summary->time).text).text);
    write_verdict(buffer, section_begin(document, NULL, ""), summary);
    write_tiles(buffer, summary);
    write_targets(buffer, document, summary, load);
    if (record->runs > 0) {
        write_patterns(buffer, record);
        write_changes(buffer, document, record);
        write_score(buffer, section_begin(document, NULL, "How well predictions held"), summary);
        write_time_saved(buffer, record);
    }
    write_sources(buffer, section_begin(document, NULL, "Sources"), summary);
    html_end(buffer,
             phrase_of("Made by stripecast %s. It names applications and users.", version).text);
    document_free(buffer, document);
}

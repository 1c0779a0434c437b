#include "report/monitor_replay_report.h"

#include "output/result.h"
#include "report/track_record_view.h"

enum { FLUSH_BYTES = 1 << 16 };

static void say(struct buffer *buffer, struct phrase sentence)
{
    if (*sentence.text)
        buffer_paragraph(buffer, 0, "%s", sentence.text);
}

static void write_change(struct buffer *buffer, const struct lasting_change *change,
                         const struct schema *schema)
{
    buffer_add(buffer, "\n");
    say(buffer, change_sentence(change));
    for (const struct change_part *p = change->parts; p < change->parts + parts_kept(change); p++)
        buffer_paragraph(buffer, 2, "%s: %.2f times the speed%s%s.", part_subject(p, schema).text,
                         p->ratio, is_known(p->ended) ? ", until " : "",
                         is_known(p->ended) ? date_shown(p->ended).text : "");
    if (change->part_count > parts_kept(change))
        buffer_paragraph(buffer, 2, "And %zu more.", change->part_count - parts_kept(change));
}

static void write_text(struct buffer *buffer, const struct replayed_filesystem *filesystem)
{
    const struct track_record *record = filesystem->record;
    const char *name = filesystem->name.text;
    size_t patterns = record->levels.keys.count;
    buffer_add(buffer, "%s%s%llu run%s of %zu pattern%s", name, *name ? ": " : "",
               (unsigned long long)record->runs, plural(record->runs), patterns, plural(patterns));
    if (record->runs > 0)
        buffer_add(buffer, ", from %s to %s", date_shown(record->first_time).text,
                   date_shown(record->last_time).text);
    buffer_add(buffer, "\n\n");
    if (record->score.all[BY_LEVELS].runs == 0)
        say(buffer, phrase_of("No pattern ran twice, so nothing could be predicted."));
    bool is_long = record->last_time - record->first_time > SCORE_DAYS * DAY_SECONDS;
    for (enum predictor p = 0; p < PREDICTORS; p++)
        for (enum score_span span = 0; span <= (is_long ? SPAN_RECENT : SPAN_ALL); span++)
            say(buffer, accuracy_sentence(record, p, span, record->last_time));
    struct time_saved saved = savings_total(&record->savings);
    buffer_repeat(buffer, "\n", saved.moves + saved.unmeasured_runs > 0);
    say(buffer, time_saved_sentence(&saved));
    say(buffer, unmeasured_sentence(&saved));
    const struct change_list *list = &record->levels.changes;
    if (list->count == 0)
        buffer_add(buffer, "\nNo lasting change was found.\n");
    if (list->total > list->count)
        buffer_add(buffer, "\nOf %llu changes, these are the last %zu.\n",
                   (unsigned long long)list->total, list->count);
    for (size_t i = 0; i < list->count; i++)
        write_change(buffer, &list->items[i], &record->schema);
}

/* Those of all file systems, as they were found. */
static json_t *changes_json(const struct table_replay *replay)
{
    size_t taken[MAX_REPLAYED_FILESYSTEMS] = {0};
    json_t *changes = json_array();
    for (;;) {
        const struct lasting_change *next = NULL;
        size_t from = 0;
        for (size_t i = 0; i < replay->filesystem_count; i++) {
            const struct change_list *list = &replay->filesystems[i].record->levels.changes;
            if (taken[i] < list->count &&
                (!next || list->items[taken[i]].detected < next->detected)) {
                next = &list->items[taken[i]];
                from = i;
            }
        }
        if (!next)
            return changes;
        taken[from]++;
        changes = json_then(changes, json_with(change_json(next, &replay->schema), "filesystem",
                                               json_text(replay->filesystems[from].name.text)));
    }
}

static json_t *head_json(const struct table_replay *replay)
{
    json_t *filesystems = json_array();
    for (size_t i = 0; i < replay->filesystem_count; i++) {
        const struct track_record *record = replay->filesystems[i].record;
        json_t *o =
            json_with(json_object(), "filesystem", json_text(replay->filesystems[i].name.text));
        o = json_with(o, "score", score_json(record, record->last_time));
        filesystems = json_then(filesystems, json_with(o, "time_saved", time_saved_json(record)));
    }
    return json_with(json_with(json_object(), "filesystems", filesystems), "changes",
                     changes_json(replay));
}

static json_t *run_json(const struct table_replay *replay, const struct replayed_run *run)
{
    const char *filesystem =
        is_known(run->time) ? replay->filesystems[run->filesystem].name.text : "";
    json_t *o = json_with(json_object(), "line", json_integer(run->line));
    o = json_with(o, "time", json_time(run->time));
    o = json_with(o, "filesystem", json_text(filesystem));
    o = json_with(o, "application", json_text(table_replay_run(replay, run).application));
    o = json_with(o, "measured_mib_s", json_figure(run->mib_s));
    o = json_with(o, "mib_s", json_figure(run->predicted.mib_s));
    o = json_with(o, "low", json_figure(run->predicted.low));
    return json_with(o, "high", json_figure(run->predicted.high));
}

scast_status report_monitor_replay(struct buffer *buffer, enum format format,
                                   const struct table_replay *replay,
                                   scast_status (*flush)(struct buffer *, scast_error *),
                                   scast_error *err)
{
    for (size_t i = 0; format == FORMAT_TEXT && i < replay->filesystem_count; i++) {
        buffer_repeat(buffer, "\n", i > 0);
        write_text(buffer, &replay->filesystems[i]);
    }
    if (format == FORMAT_TEXT)
        return SCAST_OK;
    struct result_writer writer = {.buffer = buffer, .format = format, .rows = "runs"};
    result_columns(&writer, "line time filesystem application measured_mib_s mib_s low high");
    result_begin(&writer, head_json(replay));
    for (size_t i = 0; i < replay->run_count; i++) {
        result_add(&writer, run_json(replay, &replay->runs[i]));
        scast_status status = buffer->size > FLUSH_BYTES ? flush(buffer, err) : SCAST_OK;
        if (status != SCAST_OK) {
            result_free(&writer);
            return status;
        }
    }
    result_end(&writer);
    return SCAST_OK;
}

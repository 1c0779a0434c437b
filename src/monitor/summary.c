#include "monitor/summary.h"

#include "base/clock.h"
#include "data/pattern_json.h"

json_t *json_time(double time)
{
    return is_known(time) ? json_string(time_shown(time).text) : json_null();
}

struct phrase pattern_id(uint64_t key)
{
    return phrase_of("%016llx", (unsigned long long)key);
}

static json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

json_t *score_json(const struct track_record *record, double now)
{
    json_t *predictors = json_object();
    for (enum predictor p = 0; p < PREDICTORS; p++) {
        json_t *spans = json_object();
        for (enum score_span span = 0; span < SCORE_SPANS; span++) {
            struct accuracy a = score_accuracy(&record->score, p, span, now);
            json_t *o = json_with(json_object(), "runs", json_count(a.runs));
            o = json_with(o, "median_error", json_figure(a.median_error));
            o = json_with(o, "mean_error", json_figure(a.mean_error));
            o = json_with(o, "coverage", json_figure(a.coverage));
            spans = json_with(spans, score_span_name(span), o);
        }
        predictors = json_with(predictors, predictor_name(p), spans);
    }
    return predictors;
}

json_t *time_saved_json(const struct track_record *record)
{
    struct time_saved saved = savings_total(&record->savings);
    json_t *o = json_with(json_object(), "seconds", json_figure(saved.seconds.mean));
    o = json_with(o, "seconds_low", json_figure(saved.seconds.low));
    o = json_with(o, "seconds_high", json_figure(saved.seconds.high));
    o = json_with(o, "runs", json_count(saved.runs));
    o = json_with(o, "moves", json_count(saved.moves));
    o = json_with(o, "slower_moves", json_count(saved.slower_moves));
    return json_with(o, "unmeasured_runs", json_count(saved.unmeasured_runs));
}

static json_t *with_names(json_t *o, uint64_t key, const char *application, int64_t user)
{
    o = json_with(o, "id", json_string(pattern_id(key).text));
    o = json_with(o, "application", json_text(application));
    return json_with(o, "user", user >= 0 ? json_integer(user) : json_null());
}

static json_t *part_json(const struct change_part *part, const struct schema *schema)
{
    json_t *o = json_with(json_object(), "kind", json_string(part_kind_name(part->kind)));
    if (part->kind == PART_PATTERN) {
        o = with_names(o, part->series, part->application, part->user);
        o = json_with(o, "pattern", json_pattern(schema, &part->pattern));
        o = json_with(o, "count", json_unless_zero(part->count));
    } else if (part->kind == PART_OPERATION) {
        o = json_with(o, "operation", json_string(part->series ? "read" : "write"));
    } else {
        o = json_with(o, "target", json_count(part->series));
    }
    o = json_with(o, "ratio", json_figure(part->ratio));
    o = json_with(o, "since", json_time(part->since));
    return json_with(o, "ended", json_time(part->ended));
}

json_t *change_json(const struct lasting_change *change, const struct schema *schema)
{
    json_t *parts = json_array();
    for (size_t i = 0; i < parts_kept(change); i++)
        parts = json_then(parts, part_json(&change->parts[i], schema));
    json_t *o = json_with(json_object(), "detected", json_time(change->detected));
    o = json_with(o, "since", json_time(change->since));
    o = json_with(o, "is_recovery", json_boolean(change->is_recovery));
    o = json_with(o, "holds", json_boolean(change_holds(change)));
    o = json_with(o, "part_count", json_count(change->part_count));
    return json_with(o, "parts", parts);
}

struct bandwidth_range main_pattern_level(const struct track_record *record,
                                          const struct main_pattern *item, double now)
{
    struct finished_run next = item->last;
    next.time = now;
    return levels_predict(&record->levels, &next, NAN);
}

static json_t *level_json(const struct summary *summary, const struct main_pattern *item)
{
    const struct finished_run *last = &item->last;
    struct bandwidth_range level = main_pattern_level(summary->record, item, summary->time);
    json_t *o = with_names(json_object(), item->key, last->application, last->user);
    o = json_with(o, "pattern", json_pattern(&summary->record->schema, &last->pattern));
    o = json_with(o, "count", json_unless_zero(last->striping.count));
    o = json_with(o, "runs", json_count(item->runs));
    o = json_with(o, "last_run", json_time(last->time));
    o = json_with(o, "mib_s", json_figure(level.mib_s));
    o = json_with(o, "low", json_figure(level.low));
    return json_with(o, "high", json_figure(level.high));
}

bool source_is_stale(const struct source_health *source, double now)
{
    return !(now <= source->last_success + source->stale_after);
}

static json_t *source_json(const struct source_health *source, double now)
{
    json_t *o = json_with(json_object(), "name", json_text(shown(source->name).text));
    o = json_with(o, "last_success", json_time(source->last_success));
    o = json_with(o, "stale_after_s", json_figure(source->stale_after));
    o = json_with(o, "is_stale", json_boolean(source_is_stale(source, now)));
    struct phrase error = phrase_of("%s", source->error ? source->error : "");
    text_make_printable(error.text);
    return json_with(o, "error", json_text(error.text));
}

static json_t *target_json(const struct target_load *target)
{
    json_t *o = json_with(json_object(), "name", json_text(target->name));
    o = json_with(o, "index", target->index == NO_TARGET ? json_null() : json_count(target->index));
    o = json_with(o, "health", json_string(health_name(target->health)));
    o = json_with(o, "read_mib_s", json_figure(target->mib_s[OPERATION_READ]));
    return json_with(o, "write_mib_s", json_figure(target->mib_s[OPERATION_WRITE]));
}

json_t *summary_json(const struct summary *summary)
{
    const struct track_record *record = summary->record;
    const struct load *load = summary->load;
    json_t *sources = json_array();
    for (size_t i = 0; i < summary->source_count; i++)
        sources = json_then(sources, source_json(&summary->sources[i], summary->time));
    json_t *targets = json_array();
    for (size_t i = 0; load && !load_is_stale(load, summary->time) && i < load->target_count; i++)
        targets = json_then(targets, target_json(&load->targets[i]));
    json_t *changes = json_array();
    const struct change_list *list = &record->levels.changes;
    for (size_t i = list->count - size_min(list->count, SUMMARY_CHANGES); i < list->count; i++)
        changes = json_then(changes, change_json(&list->items[i], &record->schema));
    json_t *levels = json_array();
    for (size_t i = 0; i < record->main.count; i++)
        levels = json_then(levels, level_json(summary, &record->main.items[i]));

    json_t *o = json_with(json_object(), "version", json_integer(SUMMARY_VERSION));
    o = json_with(o, "filesystem", json_text(summary->filesystem));
    o = json_with(o, "time", json_time(summary->time));
    o = json_with(o, "sources", sources);
    o = json_with(o, "targets", targets);
    o = json_with(o, "finished_runs", json_count(record->runs));
    o = json_with(o, "last_run", json_time(record->last_time));
    o = json_with(o, "score", score_json(record, summary->time));
    o = json_with(o, "time_saved", time_saved_json(record));
    o = json_with(o, "changes", changes);
    return json_with(o, "levels", levels);
}

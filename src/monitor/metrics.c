#include "monitor/metrics.h"

#include <string.h>

#include "base/units.h"

/* Each set of labels is a series that Prometheus keeps, so their number has a limit. */
enum { MOST_JOB_SERIES = 50, MOST_CHANGES = 10 };

static const double CHANGE_SHOWN_FOR = 90 * DAY_SECONDS;

static const char *const OPERATIONS[] = {[OPERATION_WRITE] = "write", [OPERATION_READ] = "read"};

struct writer {
    struct buffer *buffer;
    const struct summary *summary;
    const char *name; /* of the family that is being written */
};

static void family(struct writer *w, const char *name, const char *type, const char *help)
{
    w->name = name;
    buffer_add(w->buffer, "# HELP stripecast_%s %s\n# TYPE stripecast_%s %s\n", name, help, name,
               type);
}

static void add_label_value(struct buffer *buffer, const char *text)
{
    struct phrase value = phrase_of("%s", text ? text : "");
    text_make_printable(value.text);
    buffer_add(buffer, "\"");
    for (const char *at = value.text; *at; at++)
        buffer_add(buffer, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    buffer_add(buffer, "\"");
}

/* `labels` are names and values in turn, up to a NULL name. An unknown value has no sample. */
static void write_sample(const struct writer *w, double value, const char *const *labels)
{
    if (!isfinite(value))
        return;
    buffer_add(w->buffer, "stripecast_%s{filesystem=", w->name);
    const char *name = w->summary->filesystem;
    add_label_value(w->buffer,
                    name && *name ? name : "default"); /* to Prometheus, "" is no label */
    for (; *labels; labels += 2) {
        if (!labels[1] || !*labels[1])
            continue;
        buffer_add(w->buffer, ",%s=", labels[0]);
        add_label_value(w->buffer, labels[1]);
    }
    buffer_add(w->buffer, "} %.15g\n", rounded(value));
}

#define SAMPLE(w, value, ...) write_sample(w, value, (const char *const[]){__VA_ARGS__, NULL})

static struct phrase user_label(const struct writer *w, int64_t user)
{
    return w->summary->shows_names && user >= 0 ? phrase_of("%lld", (long long)user)
                                                : (struct phrase){""};
}

static struct phrase target_label(const struct target_load *target)
{
    return target->name && *target->name ? phrase_of("%s", target->name)
                                         : phrase_of("%u", target->index);
}

/* Times and not ages, so that a file that is no longer written shows as stale. */
static void write_sources(struct writer *w)
{
    const struct summary *s = w->summary;
    const struct source_health *end = s->source_count ? s->sources + s->source_count : s->sources;
    family(w, "collector_timestamp_seconds", "gauge", "When the collector wrote these metrics.");
    SAMPLE(w, s->time, NULL);
    family(w, "source_last_success_timestamp_seconds", "gauge",
           "When the source was last read; 0 if never.");
    for (size_t i = 0; i < s->source_count; i++)
        SAMPLE(w, fmax(s->sources[i].last_success, 0), "source", s->sources[i].name);
    family(w, "source_stale_after_seconds", "gauge", "The age at which the source is stale.");
    for (const struct source_health *source = s->sources; source != end; source++)
        SAMPLE(w, source->stale_after, "source", source->name);
    family(w, "source_up", "gauge", "Whether the last try to read the source worked.");
    for (const struct source_health *source = s->sources; source != end; source++)
        SAMPLE(w, !source->error && is_known(source->last_success), "source", source->name);
}

static void write_load(struct writer *w, const struct load *load)
{
    const struct target_load *end = load->targets + load->target_count;
    family(w, "target_bytes_per_second", "gauge", "The measured load of all jobs on the target.");
    for (const struct target_load *t = load->targets; t < end; t++)
        for (size_t op = 0; op < COUNT_OF(OPERATIONS); op++)
            SAMPLE(w, t->mib_s[op] * MIB, "target", target_label(t).text, "operation",
                   OPERATIONS[op]);
    family(w, "target_slowness_ratio", "gauge", "How many times as long as its peers it takes.");
    for (const struct target_load *t = load->targets; t < end; t++)
        SAMPLE(w, t->slowness, "target", target_label(t).text);
    family(w, "target_health", "gauge", "1, with the state: up, slow, full or down.");
    for (const struct target_load *t = load->targets; t < end; t++)
        SAMPLE(w, 1, "target", target_label(t).text, "state", health_name(t->health));
    if (!w->summary->shows_names)
        return;
    family(w, "job_bytes_per_second", "gauge", "The heaviest loads of one job on one target.");
    for (size_t i = 0; i < size_min(load->job_count, MOST_JOB_SERIES); i++) {
        const struct job_load *job = &load->jobs[i];
        SAMPLE(w, both_operations(job->mib_s) * MIB, "job_id", job->job_id, "user",
               user_label(w, job->user).text, "target",
               job->target < load->target_count ? target_label(&load->targets[job->target]).text
                                                : "");
    }
}

static void write_scores(struct writer *w)
{
    static const char *const FAMILIES[][2] = {
        {"predictions", "The runs that were predicted, and so scored."},
        {"prediction_median_error_ratio", "The median of |predicted - measured| / measured."},
        {"prediction_mean_error_ratio", "The mean of |predicted - measured| / measured."},
        {"prediction_coverage_ratio", "The share of runs within their 80% range."}};
    const struct track_record *record = w->summary->record;
    family(w, "finished_runs_total", "counter", "The groups of files of finished jobs.");
    SAMPLE(w, (double)record->runs, NULL);
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        family(w, FAMILIES[i][0], "gauge", FAMILIES[i][1]);
        for (enum predictor p = 0; p < PREDICTORS; p++)
            for (enum score_span span = 0; span < SCORE_SPANS; span++) {
                struct accuracy a = score_accuracy(&record->score, p, span, w->summary->time);
                const double values[] = {(double)a.runs, a.median_error, a.mean_error, a.coverage};
                SAMPLE(w, values[i], "predictor", predictor_name(p), "span", score_span_name(span));
            }
    }
}

static void write_time_saved(struct writer *w)
{
    struct time_saved saved = savings_total(&w->summary->record->savings);
    family(w, "time_saved_seconds", "gauge",
           "Measured time that followed advice saved, less what it lost, with its 95% interval.");
    SAMPLE(w, saved.seconds.mean, "bound", "estimate");
    SAMPLE(w, saved.seconds.low, "bound", "low");
    SAMPLE(w, saved.seconds.high, "bound", "high");
    family(w, "advice_moves", "gauge", "Measured moves of a pattern to the advised count.");
    SAMPLE(w, (double)(saved.moves - saved.slower_moves), "outcome", "faster");
    SAMPLE(w, (double)saved.slower_moves, "outcome", "slower");
}

static const char *operation_of(const struct pattern *pattern)
{
    return OPERATIONS[pattern->value[FEATURE_OPERATION] == OPERATION_READ];
}

/* Changes are numbered from 1 as they are found. */
static struct phrase change_label(const struct change_list *list, size_t at)
{
    uint64_t number = list->total - list->count + at + 1;
    return phrase_of("%llu", (unsigned long long)number);
}

static void write_part(const struct writer *w, const char *change, const struct change_part *part,
                       double value)
{
    bool is_pattern = part->kind == PART_PATTERN;
    SAMPLE(w, value, "change", change, "kind", part_kind_name(part->kind), "operation",
           is_pattern                     ? operation_of(&part->pattern)
           : part->kind == PART_OPERATION ? OPERATIONS[part->series != 0]
                                          : "",
           "target_index",
           part->kind == PART_TARGET ? phrase_of("%llu", (unsigned long long)part->series).text
                                     : "",
           "pattern", is_pattern ? pattern_id(part->series).text : "", "application",
           w->summary->shows_names ? part->application : "", "user",
           user_label(w, is_pattern ? part->user : NO_USER).text);
}

/* The parts that still hold, of the newest changes. */
static void write_parts(const struct writer *w, bool wants_since)
{
    const struct change_list *list = &w->summary->record->levels.changes;
    for (size_t i = list->count - size_min(list->count, MOST_CHANGES); i < list->count; i++) {
        const struct lasting_change *change = &list->items[i];
        if (!change_holds(change) || w->summary->time > change->detected + CHANGE_SHOWN_FOR)
            continue;
        for (const struct change_part *p = change->parts; p < change->parts + parts_kept(change);
             p++)
            if (!is_known(p->ended))
                write_part(w, change_label(list, i).text, p, wants_since ? p->since : p->ratio);
    }
}

static void write_changes(struct writer *w)
{
    family(w, "changes_total", "counter", "The lasting changes of speed that were found.");
    SAMPLE(w, (double)w->summary->record->levels.changes.total, NULL);
    family(w, "change_speed_ratio", "gauge", "Speed since a change that holds, over that before.");
    write_parts(w, false);
    family(w, "change_since_timestamp_seconds", "gauge", "When a change that holds began.");
    write_parts(w, true);
    family(w, "change_detected_timestamp_seconds", "gauge",
           "When each of the last changes was found.");
    const struct change_list *list = &w->summary->record->levels.changes;
    for (size_t i = list->count - size_min(list->count, MOST_CHANGES); i < list->count; i++)
        SAMPLE(w, list->items[i].detected, "change", change_label(list, i).text);
}

static void write_levels(struct writer *w)
{
    const struct track_record *record = w->summary->record;
    family(w, "pattern_bytes_per_second", "gauge",
           "The predicted bandwidth of a main pattern's next run, with its 80% range.");
    for (size_t i = 0; i < record->main.count; i++) {
        const struct main_pattern *item = &record->main.items[i];
        struct bandwidth_range level = main_pattern_level(record, item, w->summary->time);
        static const char *const BOUNDS[] = {"estimate", "low", "high"};
        const double values[] = {level.mib_s, level.low, level.high};
        for (size_t b = 0; b < COUNT_OF(BOUNDS); b++)
            SAMPLE(w, values[b] * MIB, "pattern", pattern_id(item->key).text, "operation",
                   operation_of(&item->last.pattern), "application",
                   w->summary->shows_names ? item->last.application : "", "user",
                   user_label(w, item->last.user).text, "bound", BOUNDS[b]);
    }
}

void metrics_write(struct buffer *buffer, const struct summary *summary)
{
    struct writer w = {.buffer = buffer, .summary = summary};
    write_sources(&w);
    if (summary->load && summary->load->target_count > 0 &&
        !load_is_stale(summary->load, summary->time))
        write_load(&w, summary->load);
    write_scores(&w);
    write_time_saved(&w);
    write_changes(&w);
    write_levels(&w);
}

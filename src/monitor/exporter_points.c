#include "monitor/exporter_points.h"

#include <stdlib.h>

const char *const LABEL_NAMES[LABELS] = {
    [LABEL_TARGET] = "target",      [LABEL_COMPONENT] = "component", [LABEL_JOBID] = "jobid",
    [LABEL_DAEMON] = "ceph_daemon", [LABEL_INSTANCE] = "instance",   [LABEL_SCRAPE] = "job"};

static bool is_target(uint32_t *index, const char *name, bool is_ceph)
{
    if (!is_ceph)
        return is_lustre_target(index, name);
    uint64_t number;
    const char *digits = after_prefix(name, "osd.");
    const char *end = digits ? scan_count(&number, digits) : NULL;
    *index = end && !*end && number < NO_TARGET ? (uint32_t)number : NO_TARGET;
    return *index != NO_TARGET;
}

scast_status exporter_series(struct exporter_point *out, struct exporter_points *points,
                             struct dump_reader *reader, const struct exporter_metric *metric,
                             const char *const labels[LABELS], scast_error *err)
{
    *out = (struct exporter_point){0};
    const char *target = labels[metric->is_ceph ? LABEL_DAEMON : LABEL_TARGET];
    const char *component = labels[LABEL_COMPONENT];
    uint32_t index;
    if (!target || !is_target(&index, target, metric->is_ceph) ||
        (component && !metric->is_ceph && !word_in(component, "ost mdt")))
        return SCAST_OK;

    /* Prometheus drops an empty label. Older exporters keep Lustre's quotes, and all its escapes.
     */
    const char *id = labels[LABEL_JOBID] ? labels[LABEL_JOBID] : "";
    size_t length = strlen(id);
    bool is_quoted = length >= 2 && id[0] == '"' && id[length - 1] == '"';
    char job_id[JOB_ID_SIZE];
    if (!copy_name(job_id, id + is_quoted, is_quoted ? length - 2 : length, true) ||
        strlen(target) >= NAME_SIZE || !text_is_printable(target)) {
        dump_note_damage(reader);
        return SCAST_OK;
    }
    TRY_MEMORY(text_set_add(&points->texts, target, &out->target) &&
                   text_set_add(&points->texts, metric->is_of_job ? job_id : NULL, &out->job),
               err);
    const char *instance = labels[LABEL_INSTANCE];
    if (instance) {
        struct phrase origin =
            phrase_of("%s/%s", instance, labels[LABEL_SCRAPE] ? labels[LABEL_SCRAPE] : "");
        (void)text_make_printable(origin.text);
        TRY_MEMORY(text_set_add(&points->texts, origin.text, &out->origin), err);
        const char *port = strrchr(instance, ':');
        origin.text[size_min(port ? (size_t)(port - instance) : strlen(instance),
                             sizeof origin.text - 1)] = '\0';
        (void)text_make_printable(origin.text);
        /* Every manager of Ceph shows the same counters. */
        TRY_MEMORY(metric->is_ceph || text_set_add(&points->texts, origin.text, &out->server), err);
    }
    out->metric = metric;
    return SCAST_OK;
}

scast_status exporter_add(struct exporter_points *points, struct dump_reader *reader,
                          struct exporter_point series, double time, const char *value,
                          scast_error *err)
{
    series.time = time > 0 ? time : 0;
    bool is_time = series.metric->meaning == METRIC_BUSY_SECONDS;
    if (is_time)
        series.seconds = scan_real(value);
    if (is_time ? !(series.seconds >= 0) : !scan_amount(&series.count, value)) {
        dump_note_damage(reader);
        return SCAST_OK;
    }
    if (points->count == MAX_EXPORTER_POINTS)
        return FAIL(err, SCAST_ELIMIT, "it has more than the limit of %d values; ask for less time",
                    MAX_EXPORTER_POINTS);
    TRY_MEMORY(array_reserve(&points->list, &points->capacity, points->count + 1, sizeof series),
               err);
    points->list[points->count++] = series;
    return SCAST_OK;
}

#define ORDER_BY(a, b)                                                                             \
    if ((a) != (b))                                                                                \
    return (a) < (b) ? -1 : 1

static int by_series(const struct exporter_point *a, const struct exporter_point *b)
{
    ORDER_BY(a->origin, b->origin);
    ORDER_BY(a->target, b->target);
    ORDER_BY(a->job, b->job);
    return 0;
}

static int by_time_first(const void *left, const void *right)
{
    const struct exporter_point *a = left;
    const struct exporter_point *b = right;
    ORDER_BY(a->time, b->time);
    return by_series(a, b);
}

static int by_series_first(const void *left, const void *right)
{
    int order = by_series(left, right);
    return order ? order : by_time_first(left, right);
}

static struct sample sample_at(enum sample_kind kind, const struct exporter_points *points,
                               const struct exporter_point *point)
{
    struct sample sample = sample_of(kind);
    sample.target = text_set_at(&points->texts, point->target);
    sample.job_id = kind == SAMPLE_COUNTER ? text_set_at(&points->texts, point->job) : NULL;
    sample.origin = text_set_at(&points->texts, point->origin);
    sample.server = text_set_at(&points->texts, point->server);
    sample.time = point->time > 0 ? point->time : NAN;
    (void)is_target(&sample.index, sample.target, point->metric->is_ceph);
    return sample;
}

/* Of two values of one metric, the later holds. */
static scast_status give_joined(const struct exporter_points *points, struct dump_reader *reader,
                                const struct exporter_point *first,
                                const struct exporter_point *last, scast_error *err)
{
    struct sample counter = sample_at(SAMPLE_COUNTER, points, last);
    struct sample state = sample_at(SAMPLE_STATE, points, last);
    double used = NAN;
    for (const struct exporter_point *point = first; point <= last; point++) {
        const struct exporter_metric *metric = point->metric;
        switch (metric->meaning) {
        case METRIC_BYTES:
            counter.bytes[metric->operation] = point->count;
            counter.has_bytes[metric->operation] = true;
            break;
        case METRIC_CALLS:
            counter.calls[metric->operation] = (double)point->count;
            break;
        case METRIC_BUSY_SECONDS:
            counter.busy_seconds[metric->operation] = point->seconds;
            break;
        case METRIC_IS_SERVING:
            state.down = fmax(state.down, point->count == 0);
            break;
        case METRIC_CAPACITY:
            state.capacity_bytes = (double)point->count * metric->factor;
            break;
        case METRIC_FREE:
            state.free_bytes = (double)point->count * metric->factor;
            break;
        case METRIC_USED:
            used = (double)point->count * metric->factor;
            break;
        }
    }
    if (!isnan(used))
        state.free_bytes = state.capacity_bytes - used;
    if (counter.has_bytes[0] || counter.has_bytes[1])
        TRY(dump_give(reader, &counter, err));
    bool has_state = !isnan(state.down) || !isnan(state.capacity_bytes) || !isnan(state.free_bytes);
    return has_state ? dump_give(reader, &state, err) : SCAST_OK;
}

static scast_status give_all(struct exporter_points *points, struct dump_reader *reader,
                             bool is_whole, scast_error *err)
{
    bool wants_latest = reader->request->only_shows;
    if (points->count == 0)
        return SCAST_OK;
    qsort(points->list, points->count, sizeof *points->list,
          wants_latest ? by_series_first : by_time_first);
    const struct exporter_point *first = points->list;
    const struct exporter_point *end = points->list + points->count;
    for (const struct exporter_point *point = first; point < end; point++) {
        const struct exporter_point *next = point + 1;
        bool ends_list = next == end || next->origin != point->origin ||
                         next->target != point->target ||
                         (!wants_latest && next->time != point->time);
        if (ends_list || next->job != point->job) {
            TRY(give_joined(points, reader, first, point, err));
            first = next;
        }
        if (ends_list && is_whole && !point->metric->is_ceph) {
            struct sample list_end = sample_at(SAMPLE_LIST_END, points, point);
            TRY(dump_give(reader, &list_end, err));
        }
    }
    return SCAST_OK;
}

scast_status exporter_finish(struct exporter_points *points, struct dump_reader *reader,
                             bool is_whole, scast_status status, scast_error *err)
{
    if (status == SCAST_OK)
        status = give_all(points, reader, is_whole && reader->facts->damaged_lines == 0, err);
    text_set_free(&points->texts);
    free(points->list);
    return status;
}

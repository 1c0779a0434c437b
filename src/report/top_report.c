#include "report/top_report.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "output/document.h"
#include "output/result.h"

enum { MOST_SOUND_TARGETS = 24, JOBS_IN_A_LINE = 3 };

static struct phrase text_at(const json_t *object, const char *key)
{
    return shown(json_text_at(object, key));
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    return strcmp(json_text_at(object, key), text) == 0;
}

static struct phrase figure_at(const json_t *object, const char *key)
{
    return number_shown(STYLE_FIGURE, json_number_at(object, key));
}

static struct phrase name_of(const json_t *row)
{
    if (!has_text(row, "kind", "job"))
        return phrase_of("(%s)", text_at(row, "kind").text);
    return *json_text_at(row, "job") || isnan(json_number_at(row, "lease"))
               ? text_at(row, "job")
               : phrase_of("lease %.0f", json_number_at(row, "lease"));
}

static bool is_sound(const json_t *target)
{
    return has_text(target, "health", "up");
}

struct ranked_target {
    const json_t *json;
    size_t place;
};

static int compare_targets(const void *left, const void *right)
{
    const struct ranked_target *a = left;
    const struct ranked_target *b = right;
    double loads[] = {fmax(json_number_at(a->json, "mib_s"), 0),
                      fmax(json_number_at(b->json, "mib_s"), 0)};
    if (is_sound(a->json) != is_sound(b->json))
        return is_sound(a->json) ? 1 : -1;
    return loads[0] != loads[1] ? (loads[0] < loads[1]) - (loads[0] > loads[1])
                                : (a->place > b->place) - (a->place < b->place);
}

static void write_target(struct buffer *buffer, const json_t *target)
{
    buffer_add(buffer, "%s\t%s", text_at(target, "target").text, text_at(target, "health").text);
    if (has_text(target, "health", "slow"))
        buffer_add(buffer, " (%.1f times)", json_number_at(target, "slowness"));
    buffer_add(buffer, "\t%s\t%s\t", figure_at(target, "write_mib_s").text,
               figure_at(target, "read_mib_s").text);
    const json_t *jobs = json_object_get(target, "jobs");
    size_t written = 0;
    for (size_t j = 0; j < json_array_size(jobs); j++) {
        const json_t *row = json_array_get(jobs, j);
        if (json_number_at(row, "mib_s") > 0 &&
            (written < JOBS_IN_A_LINE || !has_text(row, "kind", "job")))
            buffer_add(buffer, "%s%s %s%s", written++ ? ", " : "", name_of(row).text,
                       has_text(row, "basis", "predicted") ? "~" : "",
                       figure_at(row, "mib_s").text);
    }
    buffer_add(buffer, "\n");
}

static void write_targets(struct buffer *buffer, const json_t *targets)
{
    size_t count = json_array_size(targets);
    struct ranked_target *ranked = calloc(count + 1, sizeof *ranked);
    if (!ranked) {
        buffer->failed = true;
        return;
    }
    size_t most = MOST_SOUND_TARGETS;
    for (size_t t = 0; t < count; t++) {
        ranked[t] = (struct ranked_target){json_array_get(targets, t), t};
        most += !is_sound(ranked[t].json);
    }
    qsort(ranked, count, sizeof *ranked, compare_targets);
    size_t start = buffer->size;
    buffer_add(buffer, "target\thealth\twrite\tread\tbusiest jobs\n");
    for (size_t t = 0; t < size_min(count, most); t++)
        write_target(buffer, ranked[t].json);
    buffer_align(buffer, start, "llrrl");
    if (count > most)
        buffer_add(buffer, "and %zu less busy; --format csv has all\n", count - most);
    free(ranked);
}

static void write_jobs(struct buffer *buffer, const json_t *top)
{
    const json_t *jobs = json_object_get(top, "jobs");
    bool is_asked = *json_text_at(top, "asked_job");
    if (!(json_number_at(json_array_get(jobs, 0), "share") > 0)) {
        buffer_add(buffer, is_asked ? "\nNo other job loads its targets.\n" : "\nAll is idle.\n");
        return;
    }
    buffer_add(buffer, "\n");
    size_t start = buffer->size;
    buffer_add(buffer, "%s\tuser\ttargets\tMiB/s\tshare of %s\n", is_asked ? "in its way" : "job",
               is_asked ? "their load" : "all");
    for (size_t j = 0; j < json_array_size(jobs); j++) {
        const json_t *row = json_array_get(jobs, j);
        double user = json_number_at(row, "user");
        if (json_number_at(row, "share") > 0)
            buffer_add(buffer, "%s\t%s\t%s\t%s%s\t%s\n", name_of(row).text,
                       isnan(user) ? "" : phrase_of("%.0f", user).text,
                       number_shown(STYLE_WHOLE, json_number_at(row, "targets")).text,
                       has_text(row, "basis", "predicted") ? "~" : "", figure_at(row, "mib_s").text,
                       number_shown(STYLE_PERCENT, json_number_at(row, "share")).text);
    }
    buffer_align(buffer, start, "llr");
}

static bool has_predictions(const json_t *top)
{
    const json_t *jobs = json_object_get(top, "jobs");
    for (size_t j = 0; j < json_array_size(jobs); j++)
        if (has_text(json_array_get(jobs, j), "basis", "predicted"))
            return true;
    return *json_text_at(top, "asked_job") && !json_is_true(json_object_get(top, "knows_jobs"));
}

static void write_text(struct buffer *buffer, const json_t *top)
{
    if (*json_text_at(top, "asked_job"))
        buffer_add(buffer, "The targets of job %s. ", text_at(top, "asked_job").text);
    buffer_add(buffer, "MiB/s, measured over the %s up to %s%s\n\n",
               duration_shown(fmax(json_number_at(top, "span_s"), 0)).text,
               text_at(top, "time").text,
               json_is_true(json_object_get(top, "stale")) ? " (stale)" : "");
    write_targets(buffer, json_object_get(top, "targets"));
    write_jobs(buffer, top);
    if (has_predictions(top))
        buffer_add(buffer, "\n~ is predicted from a lease.\n");
    if (!json_is_true(json_object_get(top, "sees_all")))
        buffer_add(buffer, "\nYou see your own jobs by name, and all others as one sum.\n");
}

void report_top(struct buffer *buffer, enum format format, json_t *top)
{
    if (format == FORMAT_TEXT) {
        write_text(buffer, top);
        return;
    }
    bool is_asked = *json_text_at(top, "asked_job");
    struct result_writer writer = {
        .buffer = buffer, .format = format, .rows = is_asked ? "jobs" : "targets.jobs"};
    result_columns(&writer, is_asked ? "kind job user lease basis targets mib_s share time stale"
                                     : "target index health slowness write_mib_s read_mib_s kind "
                                       "job user lease basis mib_s time stale");
    result_write(&writer, json_incref(top));
}

#include "report/compare_report.h"

#include <string.h>

#include "base/units.h"
#include "report/causes_report.h"

static const struct {
    const char *key, *shown;
} NOISE_SOURCES[] = {
    [NOISE_FLAG] = {"flag", "as you said"},
    [NOISE_REPEATS] = {"repeats", "as these repeats did"},
    [NOISE_MODEL] = {"model", "as the model's repeats did"},
    [NOISE_ASSUMED] = {"assumed",
                       "which is assumed; give -m, --noise, or folders of repeated runs"}};

static const struct {
    const char *key, *shown;
} FATES[CAUSE_FATES] = {{"gone", "Gone"}, {"stayed", "Still there"}, {"new", "New"}};

static const char *const OUTCOME_KEYS[] = {"faster", "slower", "no_clear_change", "unmatched"};

static const struct file_group *any_group(const struct group_change *change)
{
    return change->groups[change->groups[0] ? 0 : 1];
}

static json_t *json_phrases(const struct phrase *list, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = json_then(array, json_string(list[i].text));
    return array;
}

static json_t *json_speedup(const struct speedup *s)
{
    char paragraph[MAX_DOUBTS * sizeof(struct phrase)] = "";
    for (size_t i = 0; i < s->doubt_count; i++)
        text_append(paragraph, sizeof paragraph, "%s%s", i > 0 ? " " : "", s->doubts[i].text);
    bool is_clear = s->outcome <= OUTCOME_SLOWER && s->doubt_count == 0;
    return json_pack("{s:s, s:o, s:s, s:o, s:s, s:o, s:o, s:o, s:o, s:b, s:o, s:o}", "outcome",
                     OUTCOME_KEYS[s->outcome], "helped",
                     is_clear ? json_boolean(s->outcome == OUTCOME_FASTER) : json_null(), "basis",
                     "measured", "ratio", json_figure(s->ratio), "ratio_of",
                     s->is_of_time ? "time" : "speed", "low", json_figure(s->low), "high",
                     json_figure(s->high), "noise", json_figure(s->noise), "noise_from",
                     json_text(is_known(s->noise) ? NOISE_SOURCES[s->noise_source].key : NULL),
                     "cached", s->is_cached, "doubts", json_phrases(s->doubts, s->doubt_count),
                     "doubts_text", json_text(paragraph));
}

static json_t *json_side(const struct speedup *s, size_t when)
{
    return json_pack("{s:I, s:o, s:o}", "runs", (json_int_t)s->runs[when], "mib_s",
                     json_figure(s->mib_s[when]), "seconds", json_figure(s->seconds[when]));
}

static json_t *json_change(const struct group_change *change, const struct schema *schema)
{
    struct pattern pattern = group_pattern(any_group(change), schema);
    json_t *object = json_with(json_speedup(&change->speedup), "changed",
                               json_phrases(change->differences.list, change->differences.count));
    object = json_with(object, "pattern", json_pattern(schema, &pattern));
    object = json_with(object, "name", json_text(any_group(change)->name));
    for (size_t when = 0; when < 2; when++)
        object =
            json_with(object, when ? "after" : "before",
                      change->groups[when] ? json_with(json_side(&change->speedup, when), "group",
                                                       json_group(change->groups[when], schema))
                                           : json_null());
    return object;
}

static json_t *json_cost(const struct cause *cause)
{
    return cause ? json_pack("{s:o, s:o}", "seconds_low", json_figure(cause->low), "seconds_high",
                             json_figure(cause->high))
                 : json_null();
}

static json_t *json_fates(const struct comparison *comparison)
{
    json_t *object = json_object();
    for (enum cause_fate fate = 0; fate < CAUSE_FATES; fate++) {
        json_t *list = json_array();
        for (const struct cause_change *c = comparison->causes;
             c < comparison->causes + comparison->cause_count; c++)
            if (c->fate == fate)
                list = json_then(
                    list, json_pack("{s:s, s:s, s:o, s:o}", "code", finding_key(c->code), "title",
                                    cause_title(c->code), "before", json_cost(c->causes[0]),
                                    "after", json_cost(c->causes[1])));
        object = json_with(object, FATES[fate].key, list);
    }
    return object;
}

static json_t *json_comparison(const struct comparison *comparison, const struct schema *schema)
{
    json_t *job = json_speedup(&comparison->of_job);
    for (size_t when = 0; when < 2; when++)
        job = json_with(job, when ? "after" : "before",
                        json_with(json_side(&comparison->of_job, when), "run_time_s",
                                  json_figure(comparison->jobs[when]->log->run_seconds)));
    json_t *changes = json_array();
    for (size_t i = 0; i < comparison->count; i++)
        changes = json_then(changes, json_change(&comparison->changes[i], schema));
    return json_pack("{s:o, s:o, s:o}", "job", job, "causes", json_fates(comparison), "changes",
                     changes);
}

static bool has_doubt(const struct speedup *s, const struct phrase *doubt)
{
    for (size_t i = 0; s && i < s->doubt_count; i++)
        if (strcmp(s->doubts[i].text, doubt->text) == 0)
            return true;
    return false;
}

/* The doubts of `told`, which may be NULL, are not repeated. */
static void write_outcome(struct buffer *buffer, const struct speedup *s,
                          const struct speedup *told)
{
    static const char *const outcomes[] = {"Faster, by more than the noise",
                                           "Slower, by more than the noise",
                                           "No change beyond the noise"};
    if (s->is_cached)
        buffer_paragraph(buffer, 3, "No verdict, because of a cache.");
    else
        buffer_paragraph(buffer, 3, "%s: %s times %s (95%% interval %s to %s).%s",
                         outcomes[s->outcome], figure_shown(s->ratio).text,
                         s->is_of_time ? "as fast" : "the speed", figure_shown(s->low).text,
                         figure_shown(s->high).text,
                         told                                    ? ""
                         : s->outcome == OUTCOME_NO_CLEAR_CHANGE ? " More runs would narrow that."
                         : s->doubt_count > 0           ? " But your change may not be why:"
                         : s->outcome == OUTCOME_FASTER ? " The change helped."
                                                        : " The change hurt.");
    for (size_t i = 0; i < s->doubt_count; i++)
        if (!has_doubt(told, &s->doubts[i]))
            buffer_paragraph(buffer, 5, "%s", s->doubts[i].text);
}

static void write_whole_job(struct buffer *buffer, const struct comparison *comparison)
{
    const struct speedup *s = &comparison->of_job;
    double runs[] = {comparison->jobs[0]->log->run_seconds, comparison->jobs[1]->log->run_seconds};
    bool has_repeats = s->runs[0] + s->runs[1] > 2;
    buffer_paragraph(
        buffer, 0, "The whole job: I/O went from %s s to %s s%s (measured%s).",
        figure_shown(s->seconds[0]).text, figure_shown(s->seconds[1]).text,
        !has_repeats && runs[0] > 0 && runs[1] > 0
            ? phrase_of(", and the run from %s s to %s s", figure_shown(runs[0]).text,
                        figure_shown(runs[1]).text)
                  .text
            : "",
        has_repeats ? phrase_of(", means of %zu and %zu runs", s->runs[0], s->runs[1]).text : "");
    if (s->outcome != OUTCOME_UNMATCHED)
        write_outcome(buffer, s, NULL);
}

static struct phrase cost_shown(const struct cause_change *change, size_t when)
{
    const struct cause *cause = change->causes[when];
    return cause ? seconds_range_shown(cause->low, cause->high)
                 : phrase_of("%s", change->fate == CAUSE_STAYED ? "outranked" : "-");
}

static void write_fates(struct buffer *buffer, const struct comparison *comparison)
{
    if (comparison->cause_count == 0) {
        buffer_add(buffer, "\nNeither log shows a cause of slow I/O.\n");
        return;
    }
    buffer_add(buffer, "\nCauses, and their cost as estimated from the logs:\n");
    size_t start = buffer->size;
    buffer_add(buffer, "   \t\tbefore\tafter\n");
    for (enum cause_fate fate = 0; fate < CAUSE_FATES; fate++)
        for (const struct cause_change *c = comparison->causes;
             c < comparison->causes + comparison->cause_count; c++)
            if (c->fate == fate)
                buffer_add(buffer, "   %s\t%s\t%s\t%s\n", FATES[fate].shown, cause_title(c->code),
                           cost_shown(c, 0).text, cost_shown(c, 1).text);
    buffer_align(buffer, start, "l");
}

static void write_change(struct buffer *buffer, size_t number, const struct group_change *change,
                         const struct speedup *of_job)
{
    const struct file_group *group = any_group(change);
    const struct speedup *s = &change->speedup;
    buffer_add(buffer, "\n%zu. %s\n", number, *group->name ? group->name : "unnamed");
    if (s->outcome != OUTCOME_UNMATCHED && strcmp(group->name, change->groups[1]->name) != 0)
        buffer_add(buffer, "   Now %s\n", change->groups[1]->name);
    for (size_t when = 0; when < 2; when++)
        if (change->groups[when])
            buffer_paragraph(buffer, 3, "%s: %s %s in %s s%s; layout %s", when ? "After" : "Before",
                             group->pattern.value[FEATURE_OPERATION] == OPERATION_READ ? "read"
                                                                                       : "wrote",
                             size_shown(group_bytes(change->groups[when])).text,
                             figure_shown(s->seconds[when]).text,
                             is_known(s->mib_s[when])
                                 ? phrase_of(", %s MiB/s", figure_shown(s->mib_s[when]).text).text
                                 : "",
                             group_layout_shown(change->groups[when]).text);
    if (s->outcome == OUTCOME_UNMATCHED) {
        buffer_paragraph(buffer, 3,
                         "Nothing in the log %s matches these files by name or by bytes.",
                         change->groups[0] ? "after" : "before");
        return;
    }
    char list[MAX_DIFFERENCES * sizeof(struct phrase)] = "";
    for (size_t i = 0; i < change->differences.count; i++)
        text_append(list, sizeof list, "%s%s", i > 0 ? "; " : "", change->differences.list[i].text);
    if (*list)
        buffer_paragraph(buffer, 3, "Changed: %s.", list);
    write_outcome(buffer, s, of_job);
}

static void write_text(struct buffer *buffer, const struct comparison *comparison)
{
    const struct speedup *of_job = &comparison->of_job;
    write_whole_job(buffer, comparison);
    write_fates(buffer, comparison);
    for (size_t i = 0; i < comparison->count; i++)
        write_change(buffer, i + 1, &comparison->changes[i], of_job);
    if (comparison->count == 0)
        buffer_add(buffer, "\nNeither log shows data read from a file or written to one.\n");
    if (of_job->outcome != OUTCOME_UNMATCHED) {
        buffer_add(buffer, "\n");
        buffer_paragraph(buffer, 0, "Runs are taken to vary by %.0f%%, %s.", 100 * of_job->noise,
                         NOISE_SOURCES[of_job->noise_source].shown);
    }
}

void report_comparison(struct buffer *buffer, enum format format,
                       const struct comparison *comparison, const struct schema *schema)
{
    if (format == FORMAT_TEXT) {
        write_text(buffer, comparison);
        return;
    }
    struct result_writer writer = {.buffer = buffer, .format = format, .rows = "changes"};
    pattern_columns(&writer, schema);
    result_columns(&writer, "name count_before=before.group.layout.count mib_s_before=before.mib_s "
                            "count_after=after.group.layout.count mib_s_after=after.mib_s "
                            "outcome ratio low high noise noise_from doubts=doubts_text changed "
                            "job_ratio=job.ratio causes_gone=causes.gone.code");
    result_write(&writer, json_comparison(comparison, schema));
}

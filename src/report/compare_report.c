#include "report/compare_report.h"

#include "base/units.h"

static const struct {
    const char *key, *shown;
} NOISE_SOURCES[] = {
    [NOISE_FLAG] = {"flag", "as you said"},
    [NOISE_REPEATS] = {"repeats", "as these repeats did"},
    [NOISE_MODEL] = {"model", "as the model's repeats did"},
    [NOISE_ASSUMED] = {"assumed",
                       "which is assumed; give -m, --noise, or folders of repeated runs"}};

static const char *const OUTCOME_KEYS[] = {"faster", "slower", "no_clear_change", "unmatched"};

/* Null where the runs cannot tell. */
static json_t *json_helped(const struct group_change *change)
{
    bool is_clear = change->outcome <= OUTCOME_SLOWER && change->doubt_count == 0;
    return is_clear ? json_boolean(change->outcome == OUTCOME_FASTER) : json_null();
}

static const struct file_group *any_group(const struct group_change *change)
{
    return change->groups[change->groups[0] ? 0 : 1];
}

static json_t *json_side(const struct group_change *change, size_t when,
                         const struct schema *schema)
{
    if (!change->groups[when])
        return json_null();
    return json_pack("{s:I, s:o, s:o, s:o}", "runs", (json_int_t)change->runs[when], "mib_s",
                     json_figure(change->mib_s[when]), "seconds",
                     json_figure(change->seconds[when]), "group",
                     json_group(change->groups[when], schema));
}

static json_t *json_change(const struct group_change *change, const struct schema *schema)
{
    json_t *doubts = json_array();
    char paragraph[MAX_DOUBTS * sizeof(struct phrase)] = "";
    for (size_t i = 0; i < change->doubt_count; i++) {
        doubts = json_then(doubts, json_string(change->doubts[i].text));
        text_append(paragraph, sizeof paragraph, "%s%s", i > 0 ? " " : "", change->doubts[i].text);
    }
    json_t *object = json_pack(
        "{s:s, s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "outcome", OUTCOME_KEYS[change->outcome],
        "helped", json_helped(change), "basis", "measured", "ratio", json_figure(change->ratio),
        "low", json_figure(change->low), "high", json_figure(change->high), "noise",
        json_figure(change->noise), "noise_from",
        json_text(is_known(change->noise) ? NOISE_SOURCES[change->noise_source].key : NULL),
        "doubts", doubts);
    struct pattern pattern = group_pattern(any_group(change), schema);
    object = json_with(object, "doubts_text", json_text(paragraph));
    object = json_with(object, "pattern", json_pattern(schema, &pattern));
    object = json_with(object, "name", json_text(any_group(change)->name));
    object = json_with(object, "before", json_side(change, 0, schema));
    return json_with(object, "after", json_side(change, 1, schema));
}

static void write_text(struct buffer *buffer, size_t number, const struct group_change *change,
                       const struct schema *schema)
{
    static const char *const outcomes[] = {"Faster, by more than the noise",
                                           "Slower, by more than the noise",
                                           "No change beyond the noise"};
    struct pattern pattern = group_pattern(any_group(change), schema);
    buffer_add(buffer, "%s%zu. %s\n", number > 1 ? "\n" : "", number, any_group(change)->name);
    buffer_paragraph(buffer, 3, "Pattern: %s", pattern_shown(schema, &pattern).text);
    if (change->doubt_count > 0 && change->outcome != OUTCOME_UNMATCHED) {
        struct pattern after = group_pattern(change->groups[1], schema);
        if (pattern_compare(&pattern, &after) != 0)
            buffer_paragraph(buffer, 3, "Pattern after: %s", pattern_shown(schema, &after).text);
    }
    for (size_t when = 0; when < 2; when++)
        if (change->groups[when])
            buffer_paragraph(buffer, 3, "%s: %s MiB/s for %s s (measured, %zu run%s); layout %s",
                             when ? "After" : "Before", figure_shown(change->mib_s[when]).text,
                             figure_shown(change->seconds[when]).text, change->runs[when],
                             plural(change->runs[when]),
                             group_layout_shown(change->groups[when]).text);
    if (change->outcome == OUTCOME_UNMATCHED) {
        buffer_paragraph(buffer, 3, "The log %s has no such files.",
                         change->groups[0] ? "after" : "before");
        return;
    }
    buffer_add(buffer, "\n");
    buffer_paragraph(buffer, 3, "%s: %s times the speed (95%% interval %s to %s).%s",
                     outcomes[change->outcome], figure_shown(change->ratio).text,
                     figure_shown(change->low).text, figure_shown(change->high).text,
                     change->outcome == OUTCOME_NO_CLEAR_CHANGE ? " More runs would narrow that."
                     : change->doubt_count > 0                  ? " But the layout may not be why:"
                     : change->outcome == OUTCOME_FASTER        ? " The change helped."
                                                                : " The change hurt.");
    for (size_t i = 0; i < change->doubt_count; i++)
        buffer_paragraph(buffer, 5, "%s", change->doubts[i].text);
    buffer_paragraph(buffer, 3, "Runs are taken to vary by %.0f%%, %s.", 100 * change->noise,
                     NOISE_SOURCES[change->noise_source].shown);
}

void report_comparison(struct buffer *buffer, enum format format,
                       const struct comparison *comparison, const struct schema *schema)
{
    if (format == FORMAT_TEXT) {
        for (size_t i = 0; i < comparison->count; i++)
            write_text(buffer, i + 1, &comparison->changes[i], schema);
        if (comparison->count == 0)
            buffer_add(buffer, "Neither log shows data read from a file or written to one.\n");
        return;
    }
    json_t *changes = json_array();
    for (size_t i = 0; i < comparison->count; i++)
        changes = json_then(changes, json_change(&comparison->changes[i], schema));
    struct result_writer writer = {.buffer = buffer, .format = format, .rows = "changes"};
    pattern_columns(&writer, schema);
    result_columns(&writer, "name count_before=before.group.layout.count mib_s_before=before.mib_s "
                            "count_after=after.group.layout.count mib_s_after=after.mib_s "
                            "outcome ratio low high noise noise_from doubts=doubts_text");
    result_write(&writer, json_with(json_object(), "changes", changes));
}

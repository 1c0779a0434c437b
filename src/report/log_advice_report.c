#include "report/log_advice_report.h"

#include <string.h>

#include "advise/log_commands.h"
#include "base/units.h"
#include "report/advice_json.h"
#include "report/causes_report.h"
#include "report/explanation_report.h"
#include "report/model_report.h"

static const char *const CURRENT_SOURCES[] = {
    [CURRENT_FROM_LOG] = "log", [CURRENT_FROM_FLAG] = "flag", [CURRENT_FROM_DEFAULT] = "default"};

static json_t *json_with_commands(json_t *object, const struct group_advice *a)
{
    static const char *const keys[] = {"show", "commands", "undo"};
    json_t *lists[] = {json_object(), json_object(), json_object()};
    struct arena arena = {0};
    for (unsigned type = 0; type < FS_TYPE_COUNT; type++) {
        struct layout_commands commands = group_commands(&arena, a, type);
        const char *texts[] = {commands.show, commands.apply, commands.undo};
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            if (texts[i])
                lists[i] = json_with(lists[i], FS_TYPES[type]->key, json_string(texts[i]));
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        object = json_with(object, keys[i], lists[i]);
    struct layout_commands sole = sole_commands(&arena, a);
    object = json_with(object, "command", json_text(sole.apply));
    return json_unless_failed(json_with(object, "undo_command", json_text(sole.undo)), &arena);
}

static json_t *json_group_advice(const struct group_advice *a, const struct findings *of_job,
                                 const struct schema *schema)
{
    struct pattern pattern = group_pattern(a->group, schema);
    json_t *object = a->advisor
                         ? json_advice(&(struct advice_report){.advisor = a->advisor,
                                                               .model = a->advisor->model,
                                                               .schema = &a->advisor->schema},
                                       &a->answer)
                         : json_pack("{s:n, s:o, s:b, s:[]}", "count", "pattern",
                                     json_pattern(schema, &pattern), "in_range", false, "curve");
    object = json_with(object, "verdict", json_string(verdict_key(a->verdict)));
    object = json_with(object, "summary", json_string(verdict_shown(a).text));
    object = json_with(object, "current_layout",
                       a->current_from ? json_with(json_striping(a->current), "from",
                                                   json_string(CURRENT_SOURCES[a->current_from]))
                                       : json_null());
    object = json_with(object, "advised_layout",
                       a->has_advised ? json_striping(a->advised) : json_null());
    object = json_with(object, "seconds_saved",
                       is_known(a->saved)
                           ? json_pack("{s:o, s:o, s:o, s:s}", "expected", json_figure(a->saved),
                                       "low", json_figure(a->saved_low), "high",
                                       json_figure(a->saved_high), "basis", "predicted")
                           : json_null());
    object = json_with_findings(object, &a->findings, of_job);
    object = json_with(object, "section",
                       json_text(a->advisor ? shown(a->advisor->site.name).text : ""));
    return json_with(json_with_commands(object, a), "group", json_group(a->group, schema));
}

static void write_commands(struct buffer *buffer, struct arena *arena, const struct group_advice *a,
                           unsigned type)
{
    struct layout_commands commands = group_commands(arena, a, type);
    if (!commands.apply)
        return;
    /* A new directory has no old layout to show or to return to. */
    bool is_new = !commands.moves_data && !a->directory;
    buffer_add(buffer, "\n   On %s%s:\n", FS_TYPES[type]->title,
               is_new ? ", with a new directory for these files as DIR" : "");
    if (commands.show && !is_new)
        buffer_add(buffer, "     Note the old layout  %s\n", commands.show);
    buffer_add(buffer, "     Apply                %s\n", commands.apply);
    if (commands.undo)
        buffer_add(buffer, "     Undo                 %s\n", commands.undo);
    if (commands.moves_data)
        buffer_paragraph(buffer, 5, "That copies the data, and blocks other access meanwhile.%s",
                         a->group->files > 1 ? " Run it on each file." : "");
    else
        buffer_paragraph(buffer, 5, "Only new files are affected%s.%s",
                         a->group->is_input ? ", so copy the input anew" : "",
                         is_new && !has_finding(&a->findings, FINDING_SHARED_DIRECTORY)
                             ? " The log names no directory that is safe to change."
                             : "");
    if (!commands.moves_data && !is_new)
        buffer_paragraph(buffer, 5, "%s If the first command showed another layout, set that one.",
                         commands.undo_is_default ? "The undo returns to the file system's default."
                         : commands.undo          ? "The undo sets the layout that the files had."
                                                  : "The log gives no undo.");
}

static struct phrase span_shown(double low, double high)
{
    struct phrase from = figure_shown(low);
    struct phrase to = figure_shown(high);
    return strcmp(from.text, to.text) == 0 ? phrase_of("about %s", to.text)
                                           : phrase_of("%s to %s", from.text, to.text);
}

static void write_outside(struct buffer *buffer, const struct group_advice *a)
{
    const struct advice *answer = &a->answer;
    if (advisor_is_rule(a->advisor)) {
        for (size_t i = a->pattern_outliers;
             i < answer->outlier_count && a->verdict != VERDICT_NOT_STRIPING; i++)
            buffer_paragraph(buffer, 3, "Note that %s.", answer->outliers[i].reason.text);
        return;
    }
    if (answer->outlier_count > 0 && a->verdict == VERDICT_NOT_STRIPING) {
        buffer_paragraph(buffer, 3, "It is also outside what was measured.");
        return;
    }
    if (answer->outlier_count > 0 && a->verdict != VERDICT_NO_ADVICE)
        buffer_paragraph(buffer, 3, "The job is outside what was measured%s:",
                         a->has_advised && a->verdict == VERDICT_TRY &&
                                 !model_has_curves(a->advisor->model)
                             ? ", so this is a guess"
                             : "");
    for (size_t i = 0; i < answer->outlier_count; i++)
        buffer_paragraph(buffer, 5, "%s", answer->outliers[i].reason.text);
}

static void write_model_answer(struct buffer *buffer, const struct group_advice *a)
{
    const struct advice *answer = &a->answer;
    const struct platform *platform = &a->advisor->model->platform;
    struct pattern nothing = pattern_unknown();
    const char *basis = advisor_is_rule(a->advisor) ? "by rule"
                        : answer->outlier_count > 0 ? "extrapolated"
                                                    : "predicted";
    bool has_gain = answer->has_current && is_known(answer->gain) &&
                    !has_finding(&a->findings, FINDING_SMALL_FILES) &&
                    !has_finding(&a->findings, FINDING_SAME_FILES);
    if (is_known(a->saved) && answer->gain_low >= 1)
        buffer_paragraph(buffer, 3, "That %s %s s of the %s (%s).",
                         a->verdict == VERDICT_CHANGE ? "saves" : "may save",
                         span_shown(a->saved_low, a->saved_high).text,
                         figure_shown(a->group->seconds).text, basis);
    else if (a->has_advised && has_gain)
        buffer_paragraph(buffer, 3, "It %s run at %s times the speed (%s).",
                         answer->outlier_count > 0 ? "may" : "would",
                         span_shown(answer->gain_low, answer->gain_high).text, basis);
    else if (a->verdict == VERDICT_KEEP && answer->outlier_count > 0 && has_gain &&
             answer->chosen->striping.count != a->current.count)
        buffer_paragraph(buffer, 3, "The best estimate is %s, at %s times the speed (%s).",
                         striping_shown(platform, answer->chosen->striping).text,
                         span_shown(answer->gain_low, answer->gain_high).text, basis);
    else if (!a->has_advised && a->verdict != VERDICT_NO_ADVICE && answer->outlier_count == 0)
        buffer_paragraph(buffer, 3, "For this pattern the model gives %s (%s).",
                         striping_shown(platform, answer->chosen->striping).text,
                         basis_name(answer->chosen->basis));
    write_outside(buffer, a);
    if (pattern_compare(&a->advisor->question.pattern, &nothing) != 0)
        buffer_paragraph(buffer, 3, "By your flags, the model was asked with: %s.",
                         pattern_shown(&a->advisor->schema, &a->advisor->question.pattern).text);
    if (a->current_from == CURRENT_FROM_DEFAULT)
        buffer_paragraph(buffer, 3, "The current count is taken to be the site's default, %u.",
                         a->current.count);
    if (answer->more_may_help && a->has_advised && a->verdict != VERDICT_FEWER &&
        !a->advisor->question.targets)
        buffer_paragraph(buffer, 3, "No larger count was measured, so more might be faster still.");
    if (answer->has_barred && a->has_advised)
        buffer_paragraph(buffer, 3, "%s would be faster still, but is not allowed.",
                         striping_shown(platform, answer->barred.striping).text);
}

static bool have_same_source(const struct advisor *a, const struct advisor *b)
{
    return a && b &&
           (a->model == b->model || (advisor_is_rule(a) && advisor_is_rule(b) &&
                                     a->question.targets == b->question.targets));
}

static void write_text(struct buffer *buffer, const struct job_profile *profile,
                       const struct log_advice *advice, const struct schema *schema)
{
    write_job(buffer, profile, &advice->diagnosis.findings);
    for (size_t i = 0; i < advice->count; i++) {
        const struct group_advice *a = &advice->groups[i];
        write_group(buffer, i + 1, a->group, schema);
        buffer_add(buffer, "\n");
        buffer_paragraph(buffer, 3, "%s", verdict_shown(a).text);
        if (a->advisor)
            write_model_answer(buffer, a);
        write_findings(buffer, 3, &a->findings);
        if (a->advisor && a->verdict != VERDICT_NO_ADVICE)
            write_explanation(buffer, 3, &a->advisor->model->platform, &a->advisor->schema,
                              &a->answer);
        struct arena arena = {0};
        for (unsigned type = 0; type < FS_TYPE_COUNT; type++)
            write_commands(buffer, &arena, a, type);
        buffer->failed |= arena.failed;
        arena_free(&arena);
    }
    size_t rest = profile->group_count + profile->groups_left_out - advice->count;
    if (rest > 0)
        buffer_add(buffer,
                   "\nLeft out: %zu group%s with little of the data and time; see 'inspect'.\n",
                   rest, plural(rest));
    for (size_t i = 0; i < advice->count; i++) {
        const struct advisor *advisor = advice->groups[i].advisor;
        size_t first = 0;
        while (first < i && !have_same_source(advice->groups[first].advisor, advisor))
            first++;
        if (first < i || !advisor)
            continue;
        if (advisor_is_rule(advisor)) {
            buffer_add(buffer, "\n");
            buffer_paragraph(buffer, 0, "%s", rule_notice(advisor).text);
        } else {
            write_model_summary(buffer, advisor->model);
        }
    }
}

void report_log_advice(struct buffer *buffer, enum format format, bool explains,
                       const struct job_profile *profile, const struct log_advice *advice,
                       const struct schema *schema)
{
    if (format == FORMAT_TEXT) {
        write_text(buffer, profile, advice, schema);
        return;
    }
    struct result_writer writer = {.buffer = buffer, .format = format, .rows = "advice.group"};
    group_columns(&writer, schema);
    result_columns(&writer, "verdict count in_range advised_count=advised_layout.count "
                            "saved_s=seconds_saved.expected saved_low_s=seconds_saved.low "
                            "saved_high_s=seconds_saved.high findings=finding_codes command "
                            "undo=undo_command basis");
    if (explains)
        explanation_columns(&writer);
    const struct advisor *first = advice->count > 0 ? advice->groups->advisor : NULL;
    result_begin(&writer, json_pack("{s:o, s:o, s:o, s:o}", "causes", json_causes(profile, advice),
                                    "findings", json_findings(&advice->diagnosis.findings), "model",
                                    json_measured_model(first ? first->model : NULL), "job",
                                    json_job(profile)));
    for (size_t i = 0; i < advice->count; i++)
        result_add(&writer,
                   json_group_advice(&advice->groups[i], &advice->diagnosis.findings, schema));
    result_end(&writer);
}

#include "report/log_advice_report.h"

#include "advise/log_commands.h"
#include "report/advice_json.h"
#include "report/causes_report.h"
#include "report/conclusion.h"
#include "report/explanation_report.h"
#include "report/log_advice_text.h"
#include "report/reply.h"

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
                                                               .group = a,
                                                               .model = a->advisor->model,
                                                               .schema = &a->advisor->schema},
                                       &a->answer)
                         : json_pack("{s:n, s:n, s:o, s:b, s:[]}", "count", "seconds", "pattern",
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

static json_t *json_head(const struct job_profile *profile, const struct log_advice *advice)
{
    const struct advisor *first = advice->count > 0 ? advice->groups->advisor : NULL;
    struct conclusion conclusion = conclude(profile, advice);
    return json_pack("{s:s, s:o, s:o, s:o, s:o}", "conclusion", conclusion.code, "causes",
                     json_causes(profile, advice), "findings",
                     json_findings(&advice->diagnosis.findings), "model",
                     json_measured_model(first ? first->model : NULL), "job", json_job(profile));
}

static void write_markdown(struct buffer *buffer, const struct job_profile *profile,
                           const struct log_advice *advice)
{
    json_t *facts = json_reply_facts(profile, advice);
    buffer->failed |= !facts;
    write_reply(buffer, profile->program.text, 1, facts);
    json_decref(facts);
}

void report_log_advice(struct buffer *buffer, enum format format, bool explains,
                       const struct job_profile *profile, const struct log_advice *advice,
                       const struct schema *schema)
{
    if (format == FORMAT_TEXT) {
        write_log_advice(buffer, profile, advice);
        return;
    }
    if (format == FORMAT_MARKDOWN) {
        write_markdown(buffer, profile, advice);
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
    result_columns(&writer, "cause=causes.0.code cause_low_s=causes.0.seconds_low "
                            "cause_high_s=causes.0.seconds_high");
    seconds_columns(&writer);
    result_begin(&writer, json_head(profile, advice));
    for (size_t i = 0; i < advice->count; i++)
        result_add(&writer,
                   json_group_advice(&advice->groups[i], &advice->diagnosis.findings, schema));
    result_end(&writer);
}

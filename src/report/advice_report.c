#include "report/advice_report.h"

#include "fs/fs.h"
#include "report/curves_report.h"
#include "report/model_report.h"

static json_t *json_point(const struct model *model, const struct advice_point *point)
{
    bool timed = model->platform.runtime_only;
    json_t *object =
        json_with_result(json_striping(point->striping), &model->platform, point->mib_s);
    object = json_with(object, "low", timed ? json_null() : json_figure(point->low));
    object = json_with(object, "high", timed ? json_null() : json_figure(point->high));
    if (timed) {
        object = json_with(object, "runtime_low_s", json_figure(1 / point->high));
        object = json_with(object, "runtime_high_s", json_figure(1 / point->low));
    }
    object = json_with(object, "chance", json_figure(point->chance));
    return json_with(object, "basis", json_string(basis_name(point->basis)));
}

static json_t *json_with_points(json_t *object, const struct model *model,
                                const struct advice *advice)
{
    json_t *curve = json_array();
    json_t *votes = json_array();
    for (const struct advice_point *p = advice->points; p < advice->points + advice->point_count;
         p++)
        if (model_has_curves(model))
            curve = json_then(curve, json_point(model, p));
        else
            votes = json_then(
                votes, json_with(json_striping(p->striping), "share", json_figure(p->chance)));
    return json_with(json_with(object, "curve", curve), "votes", votes);
}

static json_t *json_current(const struct model *model, const struct advice *advice)
{
    if (!advice->has_current)
        return json_null();
    json_t *object = json_point(model, &advice->current);
    if (advice->current_size_is_open)
        object = json_with(object, "stripe_size", json_null());
    object = json_with(object, "gain", json_figure(advice->gain));
    object = json_with(object, "gain_low", json_figure(advice->gain_low));
    return json_with(object, "gain_high", json_figure(advice->gain_high));
}

static json_t *json_open_feature(const struct schema *schema, const struct open_feature *open)
{
    json_t *answers = json_array();
    for (const struct answer *a = open->answers; a < open->answers + open->answer_count; a++)
        answers = json_then(answers, json_with(json_striping(a->striping), "value",
                                               json_feature(schema, open->feature, a->value)));
    json_t *object = json_pack("{s:s, s:b}", "feature", schema->features[open->feature].name,
                               "changes_answer", open->matters);
    return json_with(object, "answers", answers);
}

static json_t *json_with_caveats(json_t *object, const struct advice_report *report,
                                 const struct advice *advice)
{
    json_t *outside = json_array();
    for (size_t i = 0; i < advice->outlier_count; i++)
        outside = json_then(outside, json_pack("{s:s, s:s}", "feature", advice->outliers[i].feature,
                                               "reason", advice->outliers[i].reason.text));
    json_t *averaged = json_array();
    for (size_t i = 0; i < advice->open_count; i++)
        averaged = json_then(averaged, json_open_feature(report->schema, &advice->open[i]));
    json_t *unmeasured = json_array();
    for (size_t f = 0; f < report->schema->count; f++)
        if (is_known(advice->pattern.value[f]) && !domain_has(&report->model->domain, f))
            unmeasured = json_then(unmeasured, json_string(report->schema->features[f].name));
    object = json_with(object, "in_range", json_boolean(advice->outlier_count == 0));
    object = json_with(object, "outside", outside);
    object = json_with(object, "averaged_over", averaged);
    object = json_with(object, "not_measured", unmeasured);
    return json_with(object, "more_may_help", json_boolean(advice->more_may_help));
}

static json_t *json_commands(const struct advice_report *report, struct striping striping)
{
    json_t *commands = json_object();
    for (unsigned i = 0; i < FS_TYPE_COUNT; i++) {
        char command[COMMAND_SIZE];
        if (report->fs_types >> i & 1U &&
            fs_layout_command(command, &FS_TYPES[i], striping, report->directory, NULL) == SCAST_OK)
            commands = json_with(commands, FS_TYPES[i].key, json_string(command));
    }
    return commands;
}

json_t *json_advice(const struct advice_report *report, const struct advice *advice)
{
    const struct model *model = report->model;
    json_t *object = json_point(model, advice->chosen);
    object = json_with(object, "resource", json_string(resource_key(model->platform.resource)));
    object = json_with(object, "tolerance", json_figure(advice->tolerance));
    object = json_with(object, "pattern", json_pattern(report->schema, &advice->pattern));
    object = json_with_caveats(object, report, advice);
    object = json_with_points(object, model, advice);
    object = json_with(object, "current", json_current(model, advice));
    object = json_with(object, "not_allowed",
                       advice->has_barred ? json_point(model, &advice->barred) : json_null());
    object = json_with(object, "line", json_exact(report->line ? (double)report->line : NAN));
    json_t *nearest = json_array();
    for (size_t i = 0; i < advice->nearest_count; i++)
        nearest =
            json_then(nearest, json_curve(&model->platform, advice->nearest[i], advice->tolerance));
    object = json_with(object, "nearest", nearest);
    if (advice->explanation)
        object = json_with(object, "explanation", json_explanation(report->schema, advice));
    return json_with(object, "commands", json_commands(report, advice->chosen->striping));
}

static void write_csv(struct buffer *buffer, const struct advice_report *report,
                      const struct advice *advice)
{
    const struct platform *platform = &report->model->platform;
    const struct advice_point *chosen = advice->chosen;
    char outside[1024] = "";
    char averaged[1024] = "";
    char matters[1024] = "";
    for (size_t i = 0; i < advice->outlier_count; i++)
        text_list(outside, sizeof outside, advice->outliers[i].feature);
    for (size_t i = 0; i < advice->open_count; i++) {
        const char *name = report->schema->features[advice->open[i].feature].name;
        text_list(averaged, sizeof averaged, name);
        if (advice->open[i].matters)
            text_list(matters, sizeof matters, name);
    }
    csv_pattern(buffer, report->schema, &advice->pattern);
    csv_striping(buffer, chosen->striping);
    csv_text(buffer, resource_key(platform->resource));
    csv_number(buffer, advice->outlier_count == 0);
    csv_text(buffer, outside);
    csv_text(buffer, basis_name(chosen->basis));
    csv_number(buffer, rounded(result_shown(platform, chosen->mib_s)));
    csv_number(buffer, rounded(result_shown(platform,
                                            platform->runtime_only ? chosen->high : chosen->low)));
    csv_number(buffer, rounded(result_shown(platform,
                                            platform->runtime_only ? chosen->low : chosen->high)));
    csv_number(buffer, rounded(chosen->chance));
    csv_number(buffer, advice->has_current ? rounded(advice->gain) : NAN);
    csv_text(buffer, averaged);
    csv_text(buffer, matters);
    csv_number(buffer, report->line ? (double)report->line : NAN);
    if (report->explains)
        csv_explanation(buffer, report->schema, advice->explanation);
    csv_end_row(buffer);
}

void advice_report_begin(struct buffer *buffer, const struct advice_report *report)
{
    if (report->format == FORMAT_JSON) {
        buffer_add(buffer, "{\"model\": ");
        buffer_add_json(buffer, json_model(report->model));
        buffer_add(buffer, ",\n\"advice\": [");
    } else if (report->format == FORMAT_CSV) {
        csv_pattern_headings(buffer, report->schema);
        csv_headings(buffer, "count,stripe_size,resource,in_range,outside,basis");
        csv_headings(buffer, report->model->platform.runtime_only
                                 ? "runtime_s,runtime_low_s,runtime_high_s"
                                 : "mib_s,low,high");
        csv_headings(buffer, "chance,gain,averaged_over,changes_answer,line");
        if (report->explains)
            csv_headings(buffer, EXPLANATION_HEADINGS);
        csv_end_row(buffer);
    }
}

void advice_report_add(struct buffer *buffer, struct advice_report *report,
                       const struct advice *advice)
{
    if (report->format == FORMAT_JSON) {
        buffer_add(buffer, "%s\n", report->written > 0 ? "," : "");
        buffer_add_json(buffer, json_advice(report, advice));
    } else if (report->format == FORMAT_CSV) {
        write_csv(buffer, report, advice);
    } else if (report->total == 1) {
        write_advice(buffer, report, advice);
    } else {
        write_brief_advice(buffer, report, advice);
        write_explanation(buffer, 3, report, advice);
        buffer_repeat(buffer, "\n", report->explains);
    }
    report->written++;
}

void advice_report_end(struct buffer *buffer, const struct advice_report *report)
{
    if (report->format == FORMAT_JSON)
        buffer_add(buffer, "\n]}\n");
}

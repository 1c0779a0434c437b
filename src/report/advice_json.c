#include "report/advice_json.h"

#include "advise/decide.h"
#include "advise/targets.h"
#include "fs/commands.h"
#include "report/curves_report.h"
#include "report/explanation_report.h"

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

static json_t *json_current(const struct timed_io *io)
{
    const struct advice *advice = io->advice;
    if (!advice->has_current)
        return json_null();
    json_t *object = json_point(io->model, &advice->current);
    object = json_with(object, "seconds", json_seconds(io, &advice->current));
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
    json_t *decisive = json_array();
    for (const struct open_feature *o = advice->open; o < advice->open + advice->open_count; o++) {
        averaged = json_then(averaged, json_open_feature(report->schema, o));
        if (o->matters)
            decisive = json_then(decisive, json_string(report->schema->features[o->feature].name));
    }
    object = json_with(object, "in_range", json_boolean(advice->outlier_count == 0));
    object = json_with(object, "outside", outside);
    object = json_with(object, "averaged_over", averaged);
    return json_with(object, "changes_answer", decisive);
}

/* What the advice rests on and was limited by. CSV has no columns for these. */
static json_t *json_with_grounds(json_t *object, const struct advice_report *report,
                                 const struct advice *advice)
{
    const struct advisor *advisor = report->advisor;
    json_t *unmeasured = json_array();
    for (size_t f = 0; f < report->schema->count; f++)
        if (feature_is_unrecorded(report->model, advice, f))
            unmeasured = json_then(unmeasured, json_string(report->schema->features[f].name));
    object = json_with(object, "tolerance", json_figure(advice->tolerance));
    object =
        json_with(object, "targets", json_unless_zero(advisor ? advisor->question.targets : 0));
    object = json_with(object, "targets_from",
                       json_text(advisor ? targets_source_key(advisor->targets_from) : NULL));
    object = json_with(object, "not_measured", unmeasured);
    object = json_with(object, "compared_by_jobs",
                       advice->most_compared ? json_pack("[i,i]", (int)advice->least_compared,
                                                         (int)advice->most_compared)
                                             : json_null());
    object = json_with(object, "more_may_help", json_boolean(advice->more_may_help));
    return json_with(object, "not_allowed",
                     advice->has_barred ? json_point(report->model, &advice->barred) : json_null());
}

static json_t *json_commands(const struct advice_report *report, const struct advice *advice)
{
    struct layout layout = advised_layout(advice, report->current);
    json_t *commands = json_object();
    struct arena arena = {0};
    for (unsigned i = 0; i < FS_TYPE_COUNT; i++) {
        const char *command =
            report->fs_types >> i & 1U
                ? fs_command(&arena, FS_TYPES[i], FS_SET, &layout, report->directory, NULL)
                : NULL;
        if (command)
            commands = json_with(commands, FS_TYPES[i]->key, json_string(command));
    }
    return json_unless_failed(commands, &arena);
}

json_t *json_advice_row(const struct advice_report *report, const struct advice *advice)
{
    const struct model *model = report->model;
    json_t *object = json_point(model, advice->chosen);
    object = json_with(object, "resource", json_string(resource_key(model->platform.resource)));
    object = json_with(object, "pattern", json_pattern(report->schema, &advice->pattern));
    object = json_with_caveats(object, report, advice);
    struct timed_io io = timed_io_of(report, advice);
    object = json_with(object, "seconds", json_seconds(&io, advice->chosen));
    object = json_with(object, "current", json_current(&io));
    object = json_with(object, "line", json_unless_zero(report->line));
    return advice->explanation
               ? json_with(object, "explanation", json_explanation(report->schema, advice))
               : object;
}

json_t *json_advice(const struct advice_report *report, const struct advice *advice)
{
    const struct model *model = report->model;
    json_t *curve = json_array();
    json_t *votes = json_array();
    for (const struct advice_point *p = advice->points; p < advice->points + advice->point_count;
         p++)
        if (model_has_curves(model))
            curve = json_then(curve, json_point(model, p));
        else
            votes = json_then(
                votes, json_with(json_striping(p->striping), "share", json_figure(p->chance)));
    json_t *object = json_with_grounds(json_advice_row(report, advice), report, advice);
    object = json_with(json_with(object, "curve", curve), "votes", votes);
    const struct curve *curves[NEAREST_SHOWN];
    size_t count = advice_nearest(curves, advice, model);
    json_t *nearest = json_array();
    for (size_t i = 0; i < count; i++)
        nearest = json_then(nearest, json_curve(&model->platform, curves[i], advice->tolerance));
    object = json_with(object, "nearest", nearest);
    return json_with(object, "commands", json_commands(report, advice));
}

#include "report/advice_report.h"

#include "advise/decide.h"
#include "advise/targets.h"
#include "base/units.h"
#include "fs/commands.h"
#include "report/curves_report.h"
#include "report/model_report.h"

enum { BAR_WIDTH = 24 };

/* Below this chance of being near the peak, the answer is called a close call. */
static const double FAIRLY_SURE = 0.6;

/* A smaller influence is within the noise of the estimate. */
static const double MIN_INFLUENCE = 0.05;

struct phrase rule_notice(const struct advisor *advisor)
{
    uint32_t targets = advisor->question.targets;
    return phrase_of(
        "There is no model, so this goes by rule, for %u target%s%s. 'stripecast "
        "calibrate' would fit the counts to this file system, and add the bandwidth to expect.",
        targets, plural(targets),
        advisor->targets_from == TARGETS_FROM_LOG ? ", as far as the log shows them" : "");
}

json_t *json_measured_model(const struct model *model)
{
    return model && !model_is_rule(model) ? json_model(model) : json_null();
}

static struct phrase turn_shown(const struct schema *schema, const struct turning_point *turn)
{
    return phrase_of("%s %s", schema->features[turn->feature].name,
                     feature_shown(schema, turn->feature, turn->value).text);
}

void write_explanation(struct buffer *buffer, size_t indent, const struct platform *platform,
                       const struct schema *schema, const struct advice *advice)
{
    const struct explanation *e = advice->explanation;
    if (!e)
        return;
    buffer_add(buffer, "\n");
    buffer_paragraph(
        buffer, indent, "Why %u: for the measured patterns the model advises %.1f %s on average.%s",
        advice->chosen->striping.count, e->usual_count, resource_word(platform->resource, 2),
        e->influence_count > 0 ? " This job's features move that by:" : "");
    size_t start = buffer->size;
    for (const struct influence *i = e->influences; i < e->influences + e->influence_count; i++)
        buffer_add(buffer, "%*s%s %s\t%s\n", (int)indent + 2, "", schema->features[i->feature].name,
                   feature_shown(schema, i->feature, advice->pattern.value[i->feature]).text,
                   fabs(i->counts) < MIN_INFLUENCE ? "0.0" : phrase_of("%+.1f", i->counts).text);
    buffer_align(buffer, start, "lr");
    buffer_paragraph(
        buffer, indent, "%s",
        e->turn_count > 0
            ? "The smallest changes that would alter the answer, nearest first:"
            : "No change of one feature, within what was measured, would alter the answer.");
    start = buffer->size;
    for (const struct turning_point *t = e->turns; t < e->turns + e->turn_count; t++)
        buffer_add(buffer, "%*s%s\t%s\n", (int)indent + 2, "", turn_shown(schema, t).text,
                   striping_shown(platform, t->striping).text);
    buffer_align(buffer, start, "l");
}

static json_t *json_explanation(const struct schema *schema, const struct advice *advice)
{
    const struct explanation *e = advice->explanation;
    json_t *influences = json_array();
    json_t *moved_by = json_array();
    for (const struct influence *i = e->influences; i < e->influences + e->influence_count; i++) {
        const char *name = schema->features[i->feature].name;
        influences = json_then(
            influences, json_pack("{s:s, s:o}", "feature", name, "counts", json_figure(i->counts)));
        if (fabs(i->counts) >= MIN_INFLUENCE)
            moved_by =
                json_then(moved_by, json_string(phrase_of("%s %+.2f", name, i->counts).text));
    }
    json_t *changes = json_array();
    for (const struct turning_point *t = e->turns; t < e->turns + e->turn_count; t++) {
        json_t *change = json_with(json_striping(t->striping), "feature",
                                   json_string(schema->features[t->feature].name));
        change = json_with(change, "value", json_feature(schema, t->feature, t->value));
        changes = json_then(changes, json_with(change, "distance", json_figure(t->distance)));
    }
    json_t *object = json_with(json_object(), "usual_count", json_figure(e->usual_count));
    object = json_with(object, "moved_by", moved_by);
    if (e->turn_count > 0) {
        object =
            json_with(object, "smallest_change", json_string(turn_shown(schema, e->turns).text));
        object = json_with(object, "count_after_change", json_integer(e->turns->striping.count));
    }
    return json_with(json_with(object, "influences", influences), "changes", changes);
}

void explanation_columns(struct result_writer *writer)
{
    result_columns(writer, "usual_count=explanation.usual_count moved_by=explanation.moved_by "
                           "smallest_change=explanation.smallest_change "
                           "count_after_change=explanation.count_after_change");
}

static struct phrase range_shown(const struct platform *platform, const struct advice_point *point)
{
    double a = result_shown(platform, point->low);
    double b = result_shown(platform, point->high);
    return phrase_of("%s to %s", figure_shown(fmin(a, b)).text, figure_shown(fmax(a, b)).text);
}

static struct phrase outcome_shown(const struct model *model, const struct advice_point *point)
{
    const struct platform *platform = &model->platform;
    if (model_is_rule(model))
        return phrase_of("by rule");
    if (!model_has_curves(model))
        return phrase_of("predicted by %.0f%% of the votes", 100 * point->chance);
    return phrase_of("%s %s %s (80%% range %s)", basis_name(point->basis),
                     figure_shown(result_shown(platform, point->mib_s)).text, result_unit(platform),
                     range_shown(platform, point).text);
}

/* A chance is estimated from a finite sample, so an estimate is never shown as 0% or 100%. */
static struct phrase chance_shown(const struct advice_point *point)
{
    if (point->basis == BASIS_MEASURED && (point->chance == 0 || point->chance == 1))
        return phrase_of("%s", point->chance > 0 ? "yes" : "no");
    if (point->chance < 0.01 || point->chance > 0.99)
        return phrase_of("%s", point->chance < 0.01 ? "<1%" : ">99%");
    return phrase_of("%.0f%%", 100 * point->chance);
}

/* Both lengths are shares of the full width: solid up to the median, shaded up to its upper bound.
 */
static void write_bar(struct buffer *buffer, const struct advice_report *report, double median,
                      double upper)
{
    size_t filled = (size_t)lround(BAR_WIDTH * fmax(fmin(median, 1), 0));
    size_t shaded = (size_t)lround(BAR_WIDTH * fmax(fmin(upper, 1), 0));
    buffer_repeat(buffer, report->unicode ? "\xE2\x96\x88" : "#", filled);
    buffer_repeat(buffer, report->unicode ? "\xE2\x96\x91" : "-",
                  shaded - size_min(filled, shaded));
}

static void draw_curve(struct buffer *buffer, const struct advice_report *report,
                       const struct advice *advice)
{
    const struct model *model = report->model;
    const struct platform *platform = &model->platform;
    const struct advice_point *end = advice->points + advice->point_count;
    bool sizes = model_varies_stripe_size(model);
    double scale = 0;
    for (const struct advice_point *p = advice->points; p < end; p++)
        scale = fmax(scale, fmin(p->high, 2 * p->mib_s));

    size_t start = buffer->size;
    buffer_add(buffer, "\t%s\t%s", resource_word(platform->resource, 2), sizes ? "stripe\t" : "");
    bool has_speeds = model_has_curves(model) && !model_is_rule(model);
    if (has_speeds)
        buffer_add(buffer, "%s\t80%% range\tnear peak\t%s\n", result_unit(platform),
                   platform->runtime_only ? "speed" : "");
    else
        buffer_add(buffer, "%s\n", model_is_rule(model) ? "near peak" : "votes");
    for (const struct advice_point *p = advice->points; p < end; p++) {
        buffer_add(buffer, "%s\t%u\t", p == advice->chosen ? ">" : "", p->striping.count);
        if (sizes)
            buffer_add(buffer, "%s\t", size_shown((double)p->striping.stripe_size).text);
        if (has_speeds) {
            buffer_add(buffer, "%s\t%s\t%s\t", figure_shown(result_shown(platform, p->mib_s)).text,
                       range_shown(platform, p).text, chance_shown(p).text);
            write_bar(buffer, report, p->mib_s / scale, p->high / scale);
            buffer_add(buffer, "\t%s\n", basis_name(p->basis));
        } else {
            buffer_add(
                buffer, "%s\t",
                (model_is_rule(model) ? chance_shown(p) : phrase_of("%.0f%%", 100 * p->chance))
                    .text);
            write_bar(buffer, report, p->chance, 0);
            buffer_add(buffer, "\n");
        }
    }
    const char *sides = has_speeds ? "rrrrrrl" : "rrrrl";
    buffer_align(buffer, start, sides + !sizes);
}

static void write_gain(struct buffer *buffer, const struct model *model,
                       const struct advice *advice)
{
    if (!advice->has_current)
        return;
    struct phrase current = striping_shown(&model->platform, advice->current.striping);
    if (striping_compare(&advice->current.striping, &advice->chosen->striping) == 0) {
        if (advice->current_size_is_open)
            buffer_paragraph(
                buffer, 0,
                "The current count is right. Check the stripe size too: give yours with "
                "--current N:SIZE.");
        else
            buffer_paragraph(buffer, 0, "Keep what you have: the current layout is %s.",
                             current.text);
        return;
    }
    if (advice->current_size_is_open)
        current =
            phrase_of("%s, taken at the best stripe size",
                      striping_shown(&model->platform,
                                     (struct striping){.count = advice->current.striping.count})
                          .text);
    if (!model_has_curves(model)) {
        buffer_paragraph(buffer, 0,
                         "A classifier cannot tell the gain over the current %s; a 'curve' "
                         "model can.",
                         current.text);
        return;
    }
    enum basis basis = advice->current.basis > advice->chosen->basis ? advice->current.basis
                                                                     : advice->chosen->basis;
    bool clear = advice->gain_low > 1 || advice->gain_high < 1;
    bool fewer = advice->chosen->striping.count < advice->current.striping.count;
    buffer_paragraph(
        buffer, 0,
        "Against the current %s: %.2f times the speed (%s; 80%% range %.2f to %.2f)%s%s.",
        current.text, advice->gain, basis == BASIS_RULE ? "by rule" : basis_name(basis),
        advice->gain_low, advice->gain_high, clear ? "" : ", which is no clear change",
        fewer ? phrase_of(", on fewer %s", resource_word(model->platform.resource, 2)).text : "");
}

static void write_open_feature(struct buffer *buffer, const struct advice_report *report,
                               const struct open_feature *open)
{
    const char *name = report->schema->features[open->feature].name;
    if (!domain_varies(&report->model->domain, open->feature)) {
        if (open->matters)
            buffer_paragraph(
                buffer, 0, "%s was left out, and it matters: for %s the answer is %s.", name,
                feature_shown(report->schema, open->feature, open->answers->value).text,
                striping_shown(&report->model->platform, open->answers->striping).text);
        return;
    }
    if (open->answer_count == 1) {
        buffer_paragraph(
            buffer, 0,
            "%s was left out. It is taken as %s, the only value that was measured for such jobs.",
            name, feature_shown(report->schema, open->feature, open->answers->value).text);
        return;
    }
    char answers[1024] = "";
    bool is_level = report->schema->features[open->feature].kind == KIND_CATEGORY;
    const struct answer *end = open->answers + open->answer_count;
    for (const struct answer *first = open->answers, *last; first < end; first = last + 1) {
        for (last = first; !is_level && last + 1 < end &&
                           striping_compare(&last[1].striping, &first->striping) == 0;)
            last++;
        text_append(answers, sizeof answers, "%s%s for %s", *answers ? "; " : "",
                    striping_shown(&report->model->platform, first->striping).text,
                    feature_shown(report->schema, open->feature, first->value).text);
        if (last > first)
            text_append(answers, sizeof answers, " to %s",
                        feature_shown(report->schema, open->feature, last->value).text);
    }
    buffer_paragraph(buffer, 0, "%s was left out and is averaged over. Knowing it %s%s%s.", name,
                     open->matters ? "could change the answer"
                     : *answers    ? "would not change the answer"
                                   : "alone would hardly change the answer",
                     open->matters && *answers ? ": " : "", open->matters ? answers : "");
}

/* The rule records nothing, so for it these are only the features that it cannot weigh. */
static bool is_unrecorded(const struct model *model, const struct advice *advice, size_t feature)
{
    return is_known(advice->pattern.value[feature]) && !domain_has(&model->domain, feature) &&
           (!model_is_rule(model) || feature == FEATURE_API);
}

/* What the rule takes for the features that were left out. */
static void write_rules_assumptions(struct buffer *buffer, const struct advice_report *report,
                                    const struct advice *advice)
{
    struct pattern assumed = backbone_complete(&advice->pattern);
    struct pattern nothing = pattern_unknown();
    bool has_size = is_known(advice->pattern.value[FEATURE_TOTALDATA]);
    for (size_t f = 0; f < STANDARD_FEATURES; f++)
        assumed.value[f] =
            is_known(advice->pattern.value[f]) || f == FEATURE_TOTALDATA || f == FEATURE_COLLECTIVE
                ? NAN
                : round(assumed.value[f]);
    struct phrase text = pattern_compare(&assumed, &nothing)
                             ? pattern_shown(report->schema, &assumed)
                             : (struct phrase){""};
    if (!has_size)
        text_list(text.text, sizeof text.text, "large files");
    if (*text.text)
        buffer_paragraph(buffer, 0, "Assumed: %s.", text.text);
}

static void write_caveats(struct buffer *buffer, const struct advice_report *report,
                          const struct advice *advice)
{
    const struct model *model = report->model;
    if (advice->has_barred)
        buffer_paragraph(buffer, 0,
                         "That is the peak of the allowed counts. %s, not allowed, would give %.2f "
                         "times the speed (%s).",
                         striping_shown(&model->platform, advice->barred.striping).text,
                         advice->barred.mib_s / advice->chosen->mib_s,
                         basis_name(advice->barred.basis));
    else if (advice->is_restricted && !model_has_curves(model))
        buffer_paragraph(buffer, 0,
                         "Votes for a count that is not allowed went to the nearest that is.");
    char failed[256] = "";
    for (size_t i = 0; advice->measured && i < advice->measured->failed_count; i++)
        text_list(failed, sizeof failed, phrase_of("%u", advice->measured->failed[i]).text);
    if (*failed)
        buffer_paragraph(buffer, 0, "Every run of this pattern failed at a count of %s.", failed);
    if (model_is_rule(model))
        write_rules_assumptions(buffer, report, advice);
    for (size_t i = 0; i < advice->open_count; i++)
        write_open_feature(buffer, report, &advice->open[i]);
    struct pattern assumed = pattern_unknown();
    char unmeasured[1024] = "";
    for (size_t f = 0; f < report->schema->count; f++)
        if (is_unrecorded(model, advice, f))
            text_list(unmeasured, sizeof unmeasured, report->schema->features[f].name);
        else if (!is_known(advice->pattern.value[f]) && !domain_varies(&model->domain, f))
            assumed.value[f] = model->domain.all[f].low;
    struct pattern nothing = pattern_unknown();
    if (pattern_compare(&assumed, &nothing) != 0)
        buffer_paragraph(buffer, 0, "Assumed, as in all the measurements: %s.",
                         pattern_shown(report->schema, &assumed).text);
    if (*unmeasured && model_is_rule(model))
        buffer_paragraph(buffer, 0, "Not used by the rule: %s.", unmeasured);
    else if (*unmeasured)
        buffer_paragraph(buffer, 0,
                         "Weighed by rule at most, as the measurements do not record it: %s.",
                         unmeasured);
    if (advice->chosen->chance < FAIRLY_SURE)
        buffer_paragraph(buffer, 0, "This is a close call: other counts could well be better.");
    if (advice->more_may_help)
        buffer_paragraph(buffer, 0,
                         "No larger count was measured, so more might be faster still.%s",
                         model_has_curves(model) && model->platform.resource == RESOURCE_TARGETS
                             ? " To weigh larger ones, " WAYS_TO_TARGETS "."
                             : "");
}

static void write_commands(struct buffer *buffer, const struct advice_report *report,
                           const struct advice *advice)
{
    struct layout layout = advised_layout(advice, report->current);
    double file_size = job_file_size(&advice->pattern);
    if (report->model->platform.resource != RESOURCE_TARGETS)
        return;
    buffer_add(buffer, "\nTo apply it to a directory that exists:\n");
    size_t start = buffer->size;
    /* The size tells apply which component of a progressive layout to change. */
    struct phrase size = size_typed(is_known(file_size) ? (uint64_t)ceil(file_size) : 0);
    struct arena arena = {0};
    const char *command = apply_command(
        &arena, advice->chosen->striping, report->directory,
        (const char *[]){is_known(file_size) ? "--totaldata" : NULL, size.text, NULL});
    if (command)
        buffer_add(buffer, "  With an undo\t%s\n", command);
    for (unsigned i = 0; i < FS_TYPE_COUNT; i++) {
        scast_error why;
        if (!(report->fs_types >> i & 1U))
            continue;
        command = fs_command(&arena, FS_TYPES[i], FS_SET, &layout, report->directory, &why);
        buffer_add(buffer, command ? "  %s\t%s\n" : "  %s\t(%s)\n", FS_TYPES[i]->title,
                   command ? command : why.text);
    }
    buffer->failed |= arena.failed;
    arena_free(&arena);
    buffer_align(buffer, start, "l");
    buffer_paragraph(
        buffer, 0, "Only new files are affected.%s",
        report->fs_types & fs_types_named("lustre")
            ? " The command for Lustre replaces the directory's layout, a progressive one too, "
              "and keeps only its pool; 'lfs getstripe -d' shows it first."
            : "");
}

/* The full text, for a single pattern: the answer, every reason to doubt it, then the evidence. */
static void write_advice(struct buffer *buffer, const struct advice_report *report,
                         const struct advice *advice)
{
    const struct model *model = report->model;
    const struct platform *platform = &model->platform;
    buffer_paragraph(buffer, 0, "Job: %s", pattern_shown(report->schema, &advice->pattern).text);
    buffer_add(buffer, "\n");
    if (advice->outlier_count > 0 && !model_is_rule(model)) {
        buffer_add(buffer, "OUTSIDE WHAT WAS MEASURED, so this is %s:\n",
                   model_has_curves(model) ? "extrapolated" : "only a guess");
        for (size_t i = 0; i < advice->outlier_count; i++)
            buffer_paragraph(buffer, 2, "%s", advice->outliers[i].reason.text);
        buffer_add(buffer, "\n");
    }
    buffer_paragraph(buffer, 0, "Use %s: %s.",
                     striping_shown(platform, advice->chosen->striping).text,
                     outcome_shown(model, advice->chosen).text);
    write_gain(buffer, model, advice);
    buffer_add(buffer, "\n");
    draw_curve(buffer, report, advice);
    buffer_add(buffer, "\n");
    buffer_paragraph(buffer, 0, "The aim is the fewest %s within %g%% of the peak.",
                     resource_word(platform->resource, 2), 100 * advice->tolerance);
    write_caveats(buffer, report, advice);
    write_explanation(buffer, 0, platform, report->schema, advice);

    if (model_is_rule(model)) {
        write_commands(buffer, report, advice);
        buffer_add(buffer, "\n");
        buffer_paragraph(buffer, 0, "%s", rule_notice(report->advisor).text);
        return;
    }
    buffer_add(buffer, "\nNearest measured patterns, as %s:%s with a star at the best:\n",
               resource_word(platform->resource, 2), result_unit(platform));
    for (size_t i = 0; i < advice->nearest_count; i++)
        write_curve(buffer, platform, advice->nearest[i], advice->tolerance);
    write_commands(buffer, report, advice);
    write_model_summary(buffer, model);
}

/* A few lines, for one pattern of many. */
static void write_brief_advice(struct buffer *buffer, const struct advice_report *report,
                               const struct advice *advice)
{
    const struct model *model = report->model;
    buffer_add(buffer, "Line %zu: %s\n", report->line,
               pattern_shown(report->schema, &advice->pattern).text);
    buffer_add(buffer, "   %s: %s", striping_shown(&model->platform, advice->chosen->striping).text,
               outcome_shown(model, advice->chosen).text);
    if (advice->has_current && model_has_curves(model))
        buffer_add(buffer, ", %.2f times the current", advice->gain);
    buffer_add(buffer, "\n");
    for (size_t i = 0; i < advice->outlier_count && !model_is_rule(model); i++)
        buffer_add(buffer, "   OUTSIDE WHAT WAS MEASURED: %s\n", advice->outliers[i].reason.text);
    for (size_t i = 0; i < advice->open_count; i++)
        buffer_add(buffer, "   %s %s, which %s change the answer\n",
                   domain_varies(&model->domain, advice->open[i].feature) ? "averaged over"
                                                                          : "assumed",
                   report->schema->features[advice->open[i].feature].name,
                   advice->open[i].matters ? "could" : "would not");
}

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
    json_t *decisive = json_array();
    for (const struct open_feature *o = advice->open; o < advice->open + advice->open_count; o++) {
        averaged = json_then(averaged, json_open_feature(report->schema, o));
        if (o->matters)
            decisive = json_then(decisive, json_string(report->schema->features[o->feature].name));
    }
    json_t *unmeasured = json_array();
    for (size_t f = 0; f < report->schema->count; f++)
        if (is_unrecorded(report->model, advice, f))
            unmeasured = json_then(unmeasured, json_string(report->schema->features[f].name));
    object = json_with(object, "in_range", json_boolean(advice->outlier_count == 0));
    object = json_with(object, "outside", outside);
    object = json_with(object, "averaged_over", averaged);
    object = json_with(object, "changes_answer", decisive);
    object = json_with(object, "not_measured", unmeasured);
    return json_with(object, "more_may_help", json_boolean(advice->more_may_help));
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

/* The part of the advice that has CSV columns. The rest would only slow a long table down. */
static json_t *json_answer(const struct advice_report *report, const struct advice *advice)
{
    const struct model *model = report->model;
    const struct advisor *advisor = report->advisor;
    json_t *object = json_point(model, advice->chosen);
    object = json_with(object, "resource", json_string(resource_key(model->platform.resource)));
    object = json_with(object, "tolerance", json_figure(advice->tolerance));
    object = json_with(object, "pattern", json_pattern(report->schema, &advice->pattern));
    object =
        json_with(object, "targets", json_unless_zero(advisor ? advisor->question.targets : 0));
    object = json_with(object, "targets_from",
                       json_text(advisor ? targets_source_key(advisor->targets_from) : NULL));
    object = json_with_caveats(object, report, advice);
    object = json_with(object, "current", json_current(model, advice));
    object = json_with(object, "not_allowed",
                       advice->has_barred ? json_point(model, &advice->barred) : json_null());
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
    json_t *object =
        json_with(json_with(json_answer(report, advice), "curve", curve), "votes", votes);
    json_t *nearest = json_array();
    for (size_t i = 0; i < advice->nearest_count; i++)
        nearest =
            json_then(nearest, json_curve(&model->platform, advice->nearest[i], advice->tolerance));
    object = json_with(object, "nearest", nearest);
    return json_with(object, "commands", json_commands(report, advice));
}

void advice_report_begin(struct buffer *buffer, struct advice_report *report)
{
    if (report->format == FORMAT_TEXT)
        return;
    struct result_writer *writer = &report->writer;
    *writer = (struct result_writer){.buffer = buffer, .format = report->format, .rows = "advice"};
    pattern_columns(writer, report->schema);
    result_columns(writer, "count stripe_size resource in_range outside=outside.feature basis");
    result_columns(writer, report->model->platform.runtime_only
                               ? "runtime_s runtime_low_s runtime_high_s"
                               : "mib_s low high");
    result_columns(writer, "chance gain=current.gain averaged_over=averaged_over.feature "
                           "changes_answer line");
    if (report->explains)
        explanation_columns(writer);
    result_begin(writer, json_with(json_object(), "model", json_measured_model(report->model)));
}

void advice_report_add(struct buffer *buffer, struct advice_report *report,
                       const struct advice *advice)
{
    if (report->format == FORMAT_JSON) {
        result_add(&report->writer, json_advice(report, advice));
    } else if (report->format == FORMAT_CSV) {
        result_add(&report->writer, json_answer(report, advice));
    } else if (report->total == 1) {
        write_advice(buffer, report, advice);
    } else {
        write_brief_advice(buffer, report, advice);
        write_explanation(buffer, 3, &report->model->platform, report->schema, advice);
        buffer_repeat(buffer, "\n", report->explains);
    }
}

void advice_report_end(struct advice_report *report)
{
    if (report->format != FORMAT_TEXT)
        result_end(&report->writer);
}

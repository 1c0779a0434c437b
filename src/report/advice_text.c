#include "report/advice_text.h"

#include "advise/decide.h"
#include "advise/targets.h"
#include "base/units.h"
#include "fs/commands.h"
#include "report/curves_report.h"
#include "report/explanation_report.h"
#include "report/model_report.h"

enum { BAR_WIDTH = 24 };

/* Below this chance of being near the peak, the answer is called a close call. */
static const double FAIRLY_SURE = 0.6;

static struct phrase range_shown(const struct platform *platform, const struct advice_point *point)
{
    double a = result_shown(platform, point->low);
    double b = result_shown(platform, point->high);
    return phrase_of("%s to %s", figure_shown(fmin(a, b)).text, figure_shown(fmax(a, b)).text);
}

static struct phrase outcome_shown(const struct model *model, const struct advice_point *point)
{
    const struct platform *platform = &model->platform;
    if (!model_has_runs(model))
        return phrase_of("by rule");
    if (!model_has_curves(model))
        return phrase_of("predicted by %.0f%% of the votes", 100 * point->chance);
    return phrase_of("%s %s %s (80%% range %s)",
                     point->basis == BASIS_RULE ? "by rule, about" : basis_name(point->basis),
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
    bool has_speeds = model_has_curves(model) && model_has_runs(model);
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

/* More targets are often likelier to be near the peak, so the table needs the reason for fewer. */
static void write_close_call(struct buffer *buffer, const struct model *model,
                             const struct advice *advice)
{
    const struct advice_point *chosen = advice->chosen;
    const struct advice_point *surest = chosen;
    for (size_t i = 0; i < advice->point_count; i++)
        surest = advice->points[i].chance > surest->chance ? &advice->points[i] : surest;
    bool gains_little = surest->striping.count > chosen->striping.count && !model_is_rule(model) &&
                        chosen->mib_s >= (1 - advice->tolerance) * surest->mib_s;
    buffer_paragraph(buffer, 0, "This is a close call: other counts could well be better.%s",
                     gains_little
                         ? phrase_of(" %s would be likelier to be near the peak, but the predicted "
                                     "gain is within the tolerance.",
                                     striping_shown(&model->platform, surest->striping).text)
                               .text
                         : "");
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
    if (advice->most_compared)
        buffer_paragraph(buffer, 0,
                         "Finished jobs like this one ran at counts from %u to %u, and correct the "
                         "curve between those.",
                         advice->least_compared, advice->most_compared);
    else if (model_is_taught(model))
        buffer_paragraph(buffer, 0,
                         "Finished jobs set only the speed here: how the counts compare is %s.",
                         model_is_rule(model) ? "the rule's" : "the calibration's");
    if (model_is_rule(model))
        write_rules_assumptions(buffer, report, advice);
    for (size_t i = 0; i < advice->open_count; i++)
        write_open_feature(buffer, report, &advice->open[i]);
    struct pattern assumed = pattern_unknown();
    char unmeasured[1024] = "";
    for (size_t f = 0; f < report->schema->count; f++)
        if (feature_is_unrecorded(model, advice, f))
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
        write_close_call(buffer, model, advice);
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

void write_advice(struct buffer *buffer, const struct advice_report *report,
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
    struct timed_io io = timed_io_of(report, advice);
    write_seconds(buffer, 0, &io);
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
        if (report->advisor)
            buffer_paragraph(buffer, 0, "%s", rule_notice(report->advisor).text);
        return;
    }
    buffer_add(buffer, "\nNearest measured patterns, as %s:%s with a star at the best:\n",
               resource_word(platform->resource, 2), result_unit(platform));
    const struct curve *nearest[NEAREST_SHOWN];
    size_t count = advice_nearest(nearest, advice, report->model);
    for (size_t i = 0; i < count; i++)
        write_curve(buffer, platform, nearest[i], advice->tolerance);
    write_commands(buffer, report, advice);
    write_model_summary(buffer, model);
}

void write_brief_advice(struct buffer *buffer, const struct advice_report *report,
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
    struct timed_io io = timed_io_of(report, advice);
    write_seconds(buffer, 3, &io);
    for (size_t i = 0; i < advice->outlier_count && !model_is_rule(model); i++)
        buffer_add(buffer, "   OUTSIDE WHAT WAS MEASURED: %s\n", advice->outliers[i].reason.text);
    for (size_t i = 0; i < advice->open_count; i++)
        buffer_add(buffer, "   %s %s, which %s change the answer\n",
                   domain_varies(&model->domain, advice->open[i].feature) ? "averaged over"
                                                                          : "assumed",
                   report->schema->features[advice->open[i].feature].name,
                   advice->open[i].matters ? "could" : "would not");
}

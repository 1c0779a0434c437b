#include "report/layout_verdicts.h"

#include <string.h>

#include "advise/remedy.h"
#include "base/units.h"
#include "report/advice_report.h"
#include "report/causes_report.h"
#include "report/explanation_report.h"
#include "report/log_fields.h"
#include "report/model_report.h"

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
    if (a->verdict == VERDICT_NOT_STRIPING)
        return;
    if (answer->outlier_count > 0 && a->verdict != VERDICT_NO_ADVICE)
        buffer_paragraph(buffer, 3, "The job is outside what was measured%s:",
                         a->has_advised && a->verdict == VERDICT_TRY &&
                                 !model_has_curves(a->advisor->model)
                             ? ", so this is a guess"
                             : "");
    for (size_t i = 0; i < answer->outlier_count; i++)
        buffer_paragraph(buffer, 5, "%s", answer->outliers[i].reason.text);
}

static void write_gain(struct buffer *buffer, const struct group_advice *a)
{
    const struct advice *answer = &a->answer;
    const struct platform *platform = &a->advisor->model->platform;
    const char *basis = advisor_is_rule(a->advisor) ? "by rule"
                        : answer->outlier_count > 0 ? "extrapolated"
                                                    : "predicted";
    bool has_gain = answer->has_current && is_known(answer->gain) &&
                    !has_finding(&a->findings, FINDING_SMALL_FILES) &&
                    !has_finding(&a->findings, FINDING_SAME_FILES);
    if (is_known(a->saved) && answer->gain_low >= 1 && a->saved_high > 0)
        buffer_paragraph(buffer, 3, "That %s %s of the %s (%s).",
                         a->verdict == VERDICT_CHANGE ? "saves" : "may save",
                         seconds_range_shown(a->saved_low, a->saved_high).text,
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
    else if (!a->has_advised && a->verdict != VERDICT_NO_ADVICE && answer->outlier_count == 0 &&
             answer->explanation)
        buffer_paragraph(buffer, 3, "For this pattern the model gives %s (%s).",
                         striping_shown(platform, answer->chosen->striping).text,
                         basis_name(answer->chosen->basis));
}

static void write_assumptions(struct buffer *buffer, const struct group_advice *a)
{
    const struct advice *answer = &a->answer;
    const struct platform *platform = &a->advisor->model->platform;
    struct pattern nothing = pattern_unknown();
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

/* The rank of the cause whose remedy has this group's layout, or 0. */
static size_t rank_of_layout(const struct diagnosis *diagnosis, const struct remedy *remedies,
                             const struct group_advice *a)
{
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct cause *cause = &diagnosis->causes[i];
        for (size_t g = 0; g < cause->group_count; g++)
            if (remedies[i].restriped[g] == a->group->largest ||
                (is_layout_cause(cause->code) && cause->groups[g] == a->group && !a->has_advised))
                return i + 1;
    }
    return 0;
}

/* The causes and the job's findings have the symptoms, and the steps have their own warnings. */
static void write_layout_findings(struct buffer *buffer, const struct group_advice *a,
                                  bool has_steps)
{
    for (enum finding f = CAUSE_COUNT; f < FINDING_COUNT; f++) {
        bool is_in_steps = f == FINDING_ROMIO_WRITERS || f == FINDING_SAME_FILES ||
                           f == FINDING_SHARED_DIRECTORY || f == FINDING_NO_COMMAND;
        if (has_finding(&a->findings, f) && !(has_steps && is_in_steps) && f != FINDING_LITTLE_IO &&
            f != FINDING_FEW_AGGREGATORS)
            buffer_paragraph(buffer, 3, "%s", a->findings.of[f].text);
    }
}

/* `rank` is that of rank_of_layout. */
static void write_verdict(struct buffer *buffer, const struct group_advice *a, size_t rank)
{
    if (!rank && a->has_advised) {
        json_t *steps = json_layout_steps(a);
        buffer->failed |= !steps;
        write_steps(buffer, steps);
        json_decref(steps);
    } else if (!rank) {
        buffer_paragraph(buffer, 3, "%s", verdict_shown(a).text);
    }
    if (a->advisor && !rank)
        write_gain(buffer, a);
    if (a->advisor)
        write_seconds(buffer, 3,
                      &(struct timed_io){a->advisor->model, a->advisor->load, &a->answer, a});
    if (a->advisor)
        write_assumptions(buffer, a);
    write_layout_findings(buffer, a, a->has_advised);
    if (a->advisor && a->verdict != VERDICT_NO_ADVICE)
        write_explanation(buffer, 3, &a->advisor->model->platform, &a->advisor->schema, &a->answer);
}

/* Where striping is not the cause, one line for the whole job says so. */
static bool has_own_verdict(const struct group_advice *a)
{
    return a->verdict != VERDICT_NOT_STRIPING || (a->advisor && a->answer.explanation) ||
           (has_finding(&a->findings, FINDING_UNSTRIPED) &&
            !has_finding(&a->findings, FINDING_LITTLE_IO));
}

/* `last` holds what was said of the group before. A cause's doubts are not told twice in a row. */
static void write_group_verdict(struct buffer *buffer, struct buffer *last,
                                const struct group_advice *a, size_t rank)
{
    const struct file_group *group = a->group;
    struct buffer body = {0};
    write_verdict(&body, a, rank);
    if (body.size > 0 && !(rank && last->size > 0 && strcmp(last->text, body.text) == 0)) {
        buffer_add(buffer, "\n%s %s\n",
                   rank ? phrase_of("More on cause %zu, for", rank).text : "The layout of",
                   *group->name ? group->name : "unnamed files");
        buffer_paragraph(
            buffer, 3, "%s %s at %s MiB/s; layout %s.", size_shown(group_bytes(group)).text,
            group->pattern.value[FEATURE_OPERATION] == OPERATION_READ ? "read" : "written",
            group->seconds > 0 ? figure_shown(group_mib_s(group)).text : "unknown",
            group_layout_shown(group).text);
        buffer_add_bytes(buffer, body.text, body.size);
    }
    buffer->failed |= body.failed;
    buffer_free(last);
    *last = body;
}

/* A source is named only if something that is shown rests on it. */
static const struct advisor *source_of(const struct group_advice *a)
{
    return has_own_verdict(a) ? a->advisor : NULL;
}

void write_layout_verdicts(struct buffer *buffer, const struct job_profile *profile,
                           const struct log_advice *advice)
{
    struct arena arena = {0};
    struct remedy remedies[MAX_CAUSES] = {0};
    for (size_t i = 0; i < advice->diagnosis.count; i++)
        remedies[i] = cause_remedy(&arena, &advice->diagnosis.causes[i], profile, advice);
    bool has_verdicts = false;
    struct buffer last = {0};
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        size_t rank = rank_of_layout(&advice->diagnosis, remedies, a);
        has_verdicts |= rank || has_own_verdict(a);
        /* The same files, read and written, have one remedy and much the same doubts. */
        bool is_repeat = false;
        for (const struct group_advice *other = advice->groups; other < a; other++)
            is_repeat |=
                rank && other->group->largest == a->group->largest && has_own_verdict(other);
        if (has_own_verdict(a) && (!is_repeat || a->answer.explanation))
            write_group_verdict(buffer, &last, a, rank);
    }
    buffer_free(&last);
    if (!has_verdicts && advice->count > 0 && advice->diagnosis.count > 0)
        buffer_add(buffer, "\n%s\n", verdict_shown(advice->groups).text);
    buffer->failed |= arena.failed;
    arena_free(&arena);
    for (size_t i = 0; i < advice->count; i++) {
        const struct advisor *advisor = source_of(&advice->groups[i]);
        size_t first = 0;
        while (first < i && !have_same_source(source_of(&advice->groups[first]), advisor))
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

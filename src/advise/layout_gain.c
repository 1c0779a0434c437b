#include "advise/layout_gain.h"

#include "base/units.h"

/* By rule alone, a file that has several stripes is at fault only if the gain is this sure. */
static const double CLEAR_GAIN = 1.25;

static struct phrase evidence_of(const struct group_advice *a, bool is_predicted)
{
    const struct advice *answer = &a->answer;
    enum resource resource = counts_targets(a) ? RESOURCE_TARGETS : RESOURCE_IO_NODES;
    struct phrase text = a->findings.of[FINDING_ONE_STRIPE];
    if (!text.text[0])
        text = phrase_of("%.0f process%s %s %s on %u %s.", a->group->pattern.value[FEATURE_PROCS],
                         a->group->pattern.value[FEATURE_PROCS] == 1 ? "" : "es",
                         a->group->pattern.value[FEATURE_OPERATION] == OPERATION_READ ? "read"
                                                                                      : "wrote",
                         size_shown(group_bytes(a->group)).text, a->current.count,
                         resource_word(resource, a->current.count));
    text_append(text.text, sizeof text.text,
                " On %u it would run at %s to %s times the speed (%s).", a->advised.count,
                figure_shown(answer->gain_low).text, figure_shown(answer->gain_high).text,
                !is_predicted               ? "by rule"
                : answer->outlier_count > 0 ? "extrapolated"
                                            : "predicted");
    return text;
}

bool layout_gain_of(struct layout_gain *out, const struct group_advice *a)
{
    const struct advice *answer = &a->answer;
    if (!a->advisor || a->is_other_system || !answer->has_current || !is_known(answer->gain))
        return false;
    bool is_predicted = !advisor_is_rule(a->advisor);
    bool is_trusted = is_predicted && answer->outlier_count == 0 && model_knows_obstacles(a);
    bool is_advised = a->has_advised && a->verdict <= VERDICT_FEWER && answer->gain > 1;
    /* Only a model of such jobs may say that one stripe does no harm. */
    if (has_finding(&a->findings, FINDING_ONE_STRIPE) && !is_trusted &&
        !(is_predicted && is_advised && is_known(a->saved)))
        return false;
    bool is_clear = has_finding(&a->findings, FINDING_ONE_STRIPE) ||
                    answer->gain_low > (is_predicted ? 1 : CLEAR_GAIN);
    /* An answer that is held down by the few targets that the log shows clears no layout. */
    if (has_finding(&a->findings, FINDING_FEW_STRIPES) && !is_trusted &&
        a->verdict != VERDICT_KEEP && !(is_advised && is_clear))
        return false;
    *out = (struct layout_gain){
        .group = a->group,
        .symptom.code = a->advised.count < a->current.count             ? FINDING_MANY_STRIPES
                        : has_finding(&a->findings, FINDING_ONE_STRIPE) ? FINDING_ONE_STRIPE
                                                                        : FINDING_FEW_STRIPES,
        .is_predicted = is_predicted,
        .is_measured = is_trusted};
    if (!is_advised || !is_clear || (is_predicted && !is_known(a->saved)))
        return true;
    out->symptom.evidence = evidence_of(a, is_predicted);
    out->symptom.low = is_predicted ? a->saved_low : 0;
    out->symptom.high =
        is_predicted ? a->saved_high
                     : (a->group->seconds - a->group->open_seconds) * (1 - 1 / answer->gain_high);
    return true;
}

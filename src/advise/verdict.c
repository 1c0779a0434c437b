#include "advise/verdict.h"

#include <string.h>

#include "base/units.h"

/* With more of the time in metadata than this, no layout can matter. */
static const double NEARLY_ALL = 0.75;

const char *verdict_key(enum verdict verdict)
{
    static const char *const keys[] = {"change", "try",          "fewer",
                                       "keep",   "not_striping", "no_advice"};
    return keys[verdict];
}

static bool has(const struct group_advice *a, enum finding finding)
{
    return has_finding(&a->findings, finding);
}

static bool has_model(const struct group_advice *a)
{
    return a->advisor && !has(a, FINDING_NO_MODEL);
}

bool gain_is_negligible(const struct group_advice *a)
{
    return has(a, FINDING_LITTLE_IO) || a->group->meta_share > NEARLY_ALL;
}

/* Only a model that measured such jobs can overrule these. */
static bool has_likelier_cause(const struct group_advice *a)
{
    return has(a, FINDING_METADATA) || has(a, FINDING_TINY_REQUESTS) ||
           has(a, FINDING_SINGLE_PROCESS) || has(a, FINDING_STRAGGLERS);
}

static bool is_outside_in(const struct advice *answer, const char *feature)
{
    for (size_t i = 0; i < answer->outlier_count; i++)
        if (strcmp(answer->outliers[i].feature, feature) == 0)
            return true;
    return false;
}

static bool is_in_doubt(const struct group_advice *a, bool is_partial)
{
    return is_partial || has(a, FINDING_NODES_UNKNOWN) || has(a, FINDING_UNLIKE_MODEL) ||
           a->current_from == CURRENT_FROM_DEFAULT;
}

/* Outside the measurements a gain must hold over its whole range, and for this way of using files.
 */
static bool may_gain(const struct group_advice *a)
{
    const struct advice *answer = &a->answer;
    bool is_more = answer->chosen->striping.count > a->current.count;
    bool is_large = answer->gain * (1 - answer->tolerance) > 1;
    if (answer->outlier_count == 0)
        return is_known(answer->gain) ? is_large : is_more; /* a classifier has no gain */
    return is_more && is_large && answer->gain_low > 1 && !is_outside_in(answer, "filestrategy");
}

/* For a group whose time is worth saving, and that a model applies to. */
static enum verdict weigh_speed(const struct group_advice *a, bool one_stripe, bool is_partial)
{
    const struct advice *answer = &a->answer;
    bool in_range = answer->outlier_count == 0;
    if (in_range && answer->has_current && answer->gain_low > 1 &&
        answer->gain > 1 + answer->tolerance / 2)
        return is_in_doubt(a, is_partial) ? VERDICT_TRY : VERDICT_CHANGE;
    if (has_likelier_cause(a) && !one_stripe)
        return VERDICT_NOT_STRIPING;
    if (!answer->has_current || (one_stripe && !in_range) ||
        (may_gain(a) && (one_stripe || !is_progressive_now(a))))
        return VERDICT_TRY;
    return in_range ? VERDICT_KEEP : VERDICT_NO_ADVICE;
}

/* Taking targets away can do more harm than adding them, so it needs more evidence. An input is
 * left alone, since other jobs may read it in other ways. */
static enum verdict weigh_narrowing(struct group_advice *a, enum verdict otherwise, bool is_partial)
{
    const struct advice *answer = &a->answer;
    if (!answer->has_current || answer->chosen->striping.count >= a->current.count ||
        is_progressive_now(a) || a->group->is_input)
        return otherwise;
    bool has_curves = model_has_curves(a->advisor->model);
    bool costs_speed = has_curves ? answer->gain < 1 - answer->tolerance : answer->is_restricted;
    if (costs_speed && answer->is_restricted)
        a->findings.of[FINDING_NOT_ALLOWED] = phrase_of(
            "The current count is not among those allowed. The best that is, %u, %s.",
            answer->chosen->striping.count,
            has_curves
                ? phrase_of("would run at %.2f times the speed (predicted)", answer->gain).text
                : "may be slower");
    if (costs_speed || is_in_doubt(a, is_partial))
        return otherwise;
    if (answer->outlier_count == 0)
        return has_curves ? VERDICT_FEWER : VERDICT_TRY;
    /* As with a count of -1: wider than was measured, where the curve had already levelled off. */
    bool is_past_plateau =
        answer->outlier_count == 1 && is_outside_in(answer, "current") && !answer->more_may_help;
    return is_past_plateau ? VERDICT_TRY : otherwise;
}

static void advise_layout(struct group_advice *a, struct striping striping)
{
    a->has_advised = true;
    a->advised = striping;
    if (!striping.stripe_size || is_progressive_now(a))
        a->advised.stripe_size = a->current.stripe_size;
}

static void judge_small_files(struct group_advice *a, bool is_partial)
{
    bool is_too_wide = a->group->layout.count > 0 && a->current.count > 1 && !is_progressive_now(a);
    a->verdict =
        is_too_wide && !a->group->is_input && !is_partial ? VERDICT_FEWER : VERDICT_NOT_STRIPING;
    if (a->verdict == VERDICT_FEWER)
        advise_layout(a, (struct striping){1, 0});
}

static void judge_by_model(struct group_advice *a, bool one_stripe, bool is_partial)
{
    enum verdict by_speed =
        gain_is_negligible(a) ? VERDICT_NOT_STRIPING : weigh_speed(a, one_stripe, is_partial);
    a->verdict = by_speed >= VERDICT_KEEP ? weigh_narrowing(a, by_speed, is_partial) : by_speed;
    struct striping chosen = a->answer.chosen->striping;
    /* One stripe is too few whatever a model guesses. */
    bool is_no_help = by_speed == VERDICT_TRY && a->answer.outlier_count > 0 && a->current_from &&
                      chosen.count <= a->current.count;
    if (a->verdict <= VERDICT_FEWER && !is_no_help)
        advise_layout(a, chosen);
}

/* The site's cap on the bytes of a file on one target holds whether or not it brings speed. */
static void raise_to_policy(struct group_advice *a, uint32_t min_count)
{
    uint32_t count = a->has_advised ? a->advised.count : a->current.count;
    if (min_count == 1 || !has_model(a) || count >= min_count ||
        !(a->has_advised || a->current_from))
        return;
    a->verdict = a->answer.outlier_count == 0 ? VERDICT_CHANGE : VERDICT_TRY;
    advise_layout(a, a->answer.chosen->striping);
    a->findings.of[FINDING_NOT_ALLOWED] =
        phrase_of("The site allows %s of one file on a target, so these need %u targets or more.",
                  size_shown((double)a->advisor->site.max_bytes_per_target).text, min_count);
}

void reach_verdict(struct group_advice *a, bool is_partial, uint32_t min_count)
{
    bool one_stripe = counts_targets(a) && has(a, FINDING_ONE_STRIPE);
    bool is_small = counts_targets(a) && has(a, FINDING_SMALL_FILES);
    if (counts_targets(a) && has(a, FINDING_UNSTRIPED))
        a->verdict = VERDICT_NOT_STRIPING;
    else if (is_small)
        judge_small_files(a, is_partial);
    else if (has_model(a))
        judge_by_model(a, one_stripe, is_partial);
    else if (one_stripe && !gain_is_negligible(a))
        a->verdict = VERDICT_TRY;
    else
        a->verdict = gain_is_negligible(a) || has_likelier_cause(a) ? VERDICT_NOT_STRIPING
                                                                    : VERDICT_NO_ADVICE;

    if (!has(a, FINDING_UNSTRIPED))
        raise_to_policy(a, min_count);
    if (!a->has_advised || is_small)
        a->saved = a->saved_low = a->saved_high = NAN;
    /* Where the model shows that a layout helps, what argued against that does not hold. */
    for (size_t cause = 0; cause < CAUSE_COUNT && a->verdict == VERDICT_CHANGE; cause++)
        if (cause != FINDING_METADATA)
            a->findings.of[cause].text[0] = '\0';
    if (a->verdict == VERDICT_NOT_STRIPING)
        a->findings.of[FINDING_NODES_UNKNOWN].text[0] =
            a->findings.of[FINDING_LAYOUT_UNKNOWN].text[0] = '\0';
}

struct phrase verdict_shown(const struct group_advice *a)
{
    enum resource resource = counts_targets(a) ? RESOURCE_TARGETS : RESOURCE_IO_NODES;
    struct phrase change =
        phrase_of("%u %s", a->advised.count, resource_word(resource, a->advised.count));
    if (a->advised.stripe_size != a->current.stripe_size)
        text_append(change.text, sizeof change.text, " with %s stripes",
                    size_shown((double)a->advised.stripe_size).text);
    if (a->current_from && a->advised.count != a->current.count)
        text_append(change.text, sizeof change.text, " instead of %u", a->current.count);
    if (a->verdict == VERDICT_CHANGE)
        return phrase_of("Use %s.", change.text);
    if (a->verdict == VERDICT_TRY)
        return a->has_advised ? phrase_of("Try %s%s.", change.text,
                                          a->advised.count < a->current.count && !(a->saved_low > 0)
                                              ? ": the others may bring no gain"
                                              : "")
                              : phrase_of("Try more stripes; no measurement tells how many.");
    if (a->verdict == VERDICT_FEWER)
        return phrase_of("Use %s: the others bring no gain.", change.text);
    if (a->verdict == VERDICT_KEEP)
        return phrase_of("Keep what you have.");
    if (a->verdict == VERDICT_NOT_STRIPING)
        return phrase_of("Striping is not the cause.");
    if (!a->advisor && has(a, FINDING_NOT_ALLOWED))
        return phrase_of("No advice: the site allows none of the counts.");
    return phrase_of(has_model(a) ? "No advice: this is outside what was measured."
                                  : "No advice without a model of this file system.");
}

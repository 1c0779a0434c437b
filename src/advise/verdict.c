#include "advise/verdict.h"

#include "advise/change.h"
#include "base/units.h"
#include "diagnose/causes.h"

/* With more of the time in metadata than this, no layout can matter. */
static const double NEARLY_ALL = 0.75;

static const double TINY_REQUEST = 4 * KIB; /* a page */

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
    return a->advisor && !a->is_other_system;
}

bool gain_is_negligible(const struct group_advice *a)
{
    return has(a, FINDING_LITTLE_IO) || a->group->meta_share > NEARLY_ALL;
}

/* A cause that surely takes a good part of the time, and that more targets would leave as it is. */
static const struct symptom *main_obstacle(const struct group_advice *a)
{
    const struct symptom *main = group_main_symptom(a->group);
    return main && main->code != FINDING_FEW_WRITERS && main->low >= a->group->seconds / 3 ? main
                                                                                           : NULL;
}

static bool has_likelier_cause(const struct group_advice *a)
{
    return has(a, FINDING_METADATA) || a->group->received_size <= TINY_REQUEST ||
           has(a, FINDING_SINGLE_PROCESS) || has(a, FINDING_STRAGGLERS) || main_obstacle(a);
}

bool model_knows_obstacles(const struct group_advice *a)
{
    const struct symptom *main = main_obstacle(a);
    enum finding code = main                                      ? main->code
                        : a->group->received_size <= TINY_REQUEST ? FINDING_TINY_REQUESTS
                                                                  : FINDING_COUNT;
    const struct domain *domain = &a->advisor->model->domain;
    bool knows_sizes = domain_has(domain, FEATURE_REQSIZE) &&
                       a->group->received_size >= domain->covered[FEATURE_REQSIZE].low / 2;
    switch (code) {
    case FINDING_COUNT:
        return true;
    case FINDING_TINY_REQUESTS:
    case FINDING_INDEPENDENT_IO:
        return knows_sizes;
    case FINDING_RANDOM_ACCESS:
        return knows_sizes && domain_has(domain, FEATURE_SPATIALITY);
    default:
        return false; /* no benchmark run has it */
    }
}

static bool is_in_doubt(const struct group_advice *a, bool is_partial)
{
    return is_partial || has(a, FINDING_NODES_UNKNOWN) || has(a, FINDING_UNLIKE_MODEL) ||
           a->current_from == CURRENT_FROM_DEFAULT;
}

static bool may_gain(const struct group_advice *a)
{
    const struct advice *answer = &a->answer;
    bool is_more = answer->chosen->striping.count > a->current.count;
    if (answer->outlier_count > 0)
        return is_more && gain_is_likely(answer);
    /* A classifier has no gain. */
    return is_known(answer->gain) ? answer->gain * (1 - answer->tolerance) > 1 : is_more;
}

/* For a group whose time is worth saving, and that a model applies to. */
static enum verdict weigh_speed(const struct group_advice *a, bool one_stripe, bool is_partial)
{
    const struct advice *answer = &a->answer;
    bool in_range = answer->outlier_count == 0 && model_knows_obstacles(a);
    if (in_range && answer->has_current && answer->gain_low > 1 &&
        answer->gain > 1 + answer->tolerance / 2)
        return is_in_doubt(a, is_partial) ? VERDICT_TRY : VERDICT_CHANGE;
    bool doubts_stripes =
        !in_range && is_known(answer->gain) && !gain_is_likely(answer) && !answer->more_may_help;
    if (has_likelier_cause(a) && (!one_stripe || doubts_stripes))
        return VERDICT_NOT_STRIPING;
    if (!answer->has_current || (one_stripe && !in_range) ||
        (may_gain(a) && (one_stripe || !is_progressive_now(a) || answer->gain_low > 1)))
        return VERDICT_TRY;
    /* A curve that was cut off at its end shows nothing of what lies beyond. */
    return in_range || (is_known(answer->gain) && !answer->more_may_help) ? VERDICT_KEEP
                                                                          : VERDICT_NO_ADVICE;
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
    if (otherwise == VERDICT_KEEP && answer->outlier_count > 0 && gain_is_likely(answer) &&
        has(a, FINDING_NODES_UNKNOWN))
        return VERDICT_NO_ADVICE;
    if (costs_speed || is_in_doubt(a, is_partial))
        return otherwise;
    if (answer->outlier_count == 0)
        return has_curves ? VERDICT_FEWER : VERDICT_TRY;
    return spares_targets_freely(answer) || (gain_is_likely(answer) && !answer->more_may_help)
               ? VERDICT_TRY
               : otherwise;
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
    /* One stripe is too few, even where no more targets are known of. */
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
    /* Where other causes surely take most of the time, the one stripe is hardly used. */
    bool one_stripe = counts_targets(a) && has(a, FINDING_ONE_STRIPE) &&
                      !(main_obstacle(a) && main_obstacle(a)->low > a->group->seconds / 2);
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
    /* A loss is no saving, and the range of the gain shows how likely one is. */
    if (!a->has_advised || is_small || !(a->saved > 0))
        a->saved = a->saved_low = a->saved_high = NAN;
    else
        a->saved_low = larger(a->saved_low, 0);
    if (a->verdict == VERDICT_NOT_STRIPING || is_small)
        a->findings.of[FINDING_TARGETS_UNKNOWN].text[0] = '\0';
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
        return a->has_advised
                   ? phrase_of("Try %s%s.", change.text,
                               a->advised.count < a->current.count && !gain_is_likely(&a->answer)
                                   ? ": the others may bring no gain"
                                   : "")
                   : phrase_of("Try more stripes.");
    if (a->verdict == VERDICT_FEWER)
        return phrase_of("Use %s: the others bring no gain.", change.text);
    if (a->verdict == VERDICT_KEEP)
        return phrase_of(
            "Keep what you have%s.",
            a->answer.outlier_count && !gain_is_likely(&a->answer) ? ": no gain is likely" : "");
    if (a->verdict == VERDICT_NOT_STRIPING)
        return phrase_of("Striping is not the cause.");
    if (!a->advisor && has(a, FINDING_NOT_ALLOWED))
        return phrase_of("No advice: the site allows none of the counts.");
    if (has_model(a) && has(a, FINDING_NODES_UNKNOWN) && gain_is_likely(&a->answer))
        return phrase_of("No advice without the number of nodes: fewer targets may be faster.");
    if (has(a, FINDING_TARGETS_UNKNOWN))
        return phrase_of("No advice without the number of targets.");
    return phrase_of(has_model(a) ? "No advice: this is outside what was measured."
                                  : "No advice without a model of this file system.");
}

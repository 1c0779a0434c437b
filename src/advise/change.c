#include "advise/change.h"

/* Of being near the peak, above which fewer targets are taken to cost nothing. A rule's
 * chances rest on no measurement, so they do not count. */
static const double SAFE_CHANCE = 0.8;

/* The second test gives the gain three chances in four: on a log scale, 1 then lies below the
 * halfway point to the low end of the 80% range. */
bool gain_is_likely(const struct advice *advice)
{
    return advice->has_current && advice->gain * (1 - advice->tolerance) > 1 &&
           advice->gain * advice->gain_low > 1;
}

bool spares_targets_freely(const struct advice *advice)
{
    return advice->has_current && advice->chosen->striping.count < advice->current.striping.count &&
           !advice->more_may_help &&
           (advice->gain_low >= 1 - advice->tolerance ||
            (advice->chosen->basis != BASIS_RULE && advice->gain >= 1 - advice->tolerance / 2 &&
             advice->chosen->chance >= SAFE_CHANCE));
}

/* The features that the answer turns on, and that the job left out. A model knows the usual sizes
 * from its runs. The nodes follow from the processes well enough to add targets, but not to take
 * them away. */
static struct phrase decisive_gaps(const struct advice *advice, const struct schema *schema,
                                   const struct model *model)
{
    struct phrase flags = {""};
    bool narrows = advice->chosen->striping.count < advice->current.striping.count;
    for (const struct open_feature *o = advice->open; o < advice->open + advice->open_count; o++) {
        bool decides = o->feature == FEATURE_FILESTRATEGY ||
                       (o->feature == FEATURE_TOTALDATA && model_is_rule(model)) ||
                       (o->feature == FEATURE_NODES &&
                        (narrows || !is_known(advice->pattern.value[FEATURE_PROCS])));
        if (o->matters && decides)
            text_list(flags.text, sizeof flags.text,
                      phrase_of("--%s", schema->features[o->feature].name).text);
    }
    return flags;
}

static struct phrase reason_to_keep(const struct advice *advice, const struct schema *schema,
                                    const struct site_section *site, const struct model *model)
{
    static const struct phrase NONE = {""};
    if (advice->outlier_count == 0)
        return NONE;
    uint32_t count = advice->chosen->striping.count;
    uint32_t current = advice->current.striping.count;
    struct phrase gaps = decisive_gaps(advice, schema, model);
    if (*gaps.text)
        return phrase_of("the right count depends on what was not given: %s", gaps.text);
    if (!advice->has_current)
        return phrase_of("the present count is not known, so no gain can be told");
    if (count == current || current < policy_min_count(&advice->pattern, site) ||
        gain_is_likely(advice) || spares_targets_freely(advice))
        return NONE;
    if (!model_has_curves(model))
        return phrase_of("a classifier tells no gain outside what was measured: %s",
                         advice->outliers->reason.text);
    return phrase_of(
        "no gain is likely: %u target%s would run at %.2f to %.2f times the speed (%s)", count,
        plural(count), advice->gain_low, advice->gain_high,
        model_is_rule(model) ? "by rule" : "extrapolated");
}

scast_status weigh_change(struct phrase *kept_because, struct advice *advice, struct arena *arena,
                          const struct question *job, const struct site_section *site,
                          const struct model *model, scast_error *err)
{
    const struct axis *counts = model_counts(model);
    struct question measured = *job;
    measured.targets = (uint32_t)counts->value[counts->length - 1];
    *kept_because = reason_to_keep(advice, job->schema, site, model);
    if (!*kept_because->text || advice->chosen->striping.count <= measured.targets ||
        job->current.count >= measured.targets)
        return SCAST_OK;
    struct advice within;
    scast_status status = decide(&within, arena, &measured, site, model, NULL);
    if (status == SCAST_OK && within.outlier_count == 0) {
        *advice = within;
        kept_because->text[0] = '\0';
    }
    return status == SCAST_ENOMEM ? FAIL_MEMORY(err) : SCAST_OK;
}

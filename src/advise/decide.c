#include "advise/decide.h"

#include "base/units.h"

/* What is tried for a feature that the rule was not given. */
static const double SMALL_BYTES_PER_PROCESS = MIB;
static const double FEW_PER_NODE = 4;
static const double MANY_NODES = 64;

uint32_t policy_min_count(const struct pattern *pattern, const struct site_section *site)
{
    double cap = site->max_bytes_per_target ? (double)site->max_bytes_per_target : HUGE_VAL;
    return (uint32_t)fmin(fmax(ceil(job_file_size(pattern) / cap), 1), MAX_COUNT);
}

scast_status policy_check_count(uint32_t count, const struct pattern *pattern,
                                const struct site_section *site, scast_error *err)
{
    uint32_t least = policy_min_count(pattern, site);
    if (site->max_count && count > site->max_count)
        return FAIL(err, SCAST_EINPUT, "[%s] allows a count of %u at most, and this needs %s",
                    shown(site->name).text, site->max_count,
                    count == EVERY_TARGET ? "all targets" : phrase_of("%u", count).text);
    if (least > 1 && count < least)
        return FAIL(err, SCAST_EINPUT,
                    "[%s] allows %s of one file on a target, so this needs a count of %u or more",
                    shown(site->name).text, size_shown((double)site->max_bytes_per_target).text,
                    least);
    return SCAST_OK;
}

scast_status policy_check_job(const struct question *job, const struct site_section *site,
                              const struct model *model, scast_error *err)
{
    if (model->platform.resource != RESOURCE_TARGETS)
        return SCAST_OK;
    TRY(policy_check_count(policy_min_count(&job->pattern, site), &job->pattern, site, err));
    scast_status status = SCAST_OK;
    for (size_t i = 0; i < job->count_count; i++)
        if ((status = policy_check_count(job->counts[i], &job->pattern, site, err)) == SCAST_OK)
            return SCAST_OK;
    if (status != SCAST_OK)
        error_prefix(err, "no count is left to choose from: ");
    return status;
}

static bool is_within_limits(uint32_t count, uint32_t least, const struct question *question)
{
    return count >= least && (!question->max_count || count <= question->max_count) &&
           (!question->targets || count <= question->targets);
}

/* Offers the counts from `least` up to the targets that there are. If the user named none and none
 * such is usual, that is `least` itself. */
static scast_status limit_counts(struct question *question, struct arena *arena, uint32_t least,
                                 const struct model *model, scast_error *err)
{
    struct striping *offered;
    size_t length;
    TRY(question_check(question, model, err));
    TRY(question_stripings(&offered, &length, arena, question, model, err));
    uint32_t *counts = ARENA_NEW(arena, uint32_t, length + 1);
    TRY_MEMORY(counts, err);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (is_within_limits(offered[i].count, least, question) &&
            (kept == 0 || counts[kept - 1] != offered[i].count))
            counts[kept++] = offered[i].count;
    if (kept == 0 && question->counts)
        return FAIL(err, SCAST_EINPUT, "no count is left to choose from: there are %u targets",
                    question->targets);
    counts[kept] = least;
    question->counts = counts;
    question->count_count = size_max(kept, 1);
    return SCAST_OK;
}

/* Adds the feature to the open ones, with the answer for a value far from the one assumed. */
static scast_status try_other_value(struct advice *advice, struct arena *arena,
                                    struct question question, const struct model *model,
                                    enum feature feature, double value, scast_error *err)
{
    struct advice other;
    question.pattern.value[feature] = value;
    question.has_current = question.explains = false;
    TRY(advise(&other, arena, model, &question, err));
    struct answer *answer = ARENA_NEW(arena, struct answer, 1);
    TRY_MEMORY(answer, err);
    *answer = (struct answer){value, other.chosen->striping};
    advice->open[advice->open_count++] =
        (struct open_feature){.feature = feature,
                              .matters = answer->striping.count != advice->chosen->striping.count,
                              .answer_count = 1,
                              .answers = answer};
    return SCAST_OK;
}

/* A model averages over what its runs varied. For the rest the backbone assumes a large shared
 * file, and a job of another kind could be harmed by that file's count. */
static scast_status try_assumptions(struct advice *advice, struct arena *arena,
                                    const struct question *question, const struct model *model,
                                    scast_error *err)
{
    const double *given = question->pattern.value;
    struct pattern assumed = backbone_complete(&question->pattern);
    bool is_alone = given[FEATURE_PROCS] == 1;
    if (!is_known(given[FEATURE_FILESTRATEGY]) && !is_alone &&
        !domain_varies(&model->domain, FEATURE_FILESTRATEGY))
        TRY(try_other_value(advice, arena, *question, model, FEATURE_FILESTRATEGY,
                            model->domain.all[FEATURE_FILESTRATEGY].low == FILE_PER_PROCESS
                                ? SHARED_FILE
                                : FILE_PER_PROCESS,
                            err));
    if (!model_is_rule(model))
        return SCAST_OK;
    if (!is_known(given[FEATURE_TOTALDATA]))
        TRY(try_other_value(advice, arena, *question, model, FEATURE_TOTALDATA,
                            SMALL_BYTES_PER_PROCESS * assumed.value[FEATURE_PROCS], err));
    if (!is_known(given[FEATURE_NODES]) && !is_alone)
        TRY(try_other_value(
            advice, arena, *question, model, FEATURE_NODES,
            is_known(given[FEATURE_PROCS]) ? ceil(given[FEATURE_PROCS] / FEW_PER_NODE) : MANY_NODES,
            err));
    return SCAST_OK;
}

/* The rule knows no stripe size, so it passes on the one that was asked for. */
static scast_status advise_by_rule(struct advice *out, struct arena *arena,
                                   struct question question, const struct model *model,
                                   scast_error *err)
{
    uint64_t stripe_size = question.stripe_size;
    question.stripe_size = question.current.stripe_size = 0;
    TRY(advise(out, arena, model, &question, err));
    for (size_t i = 0; i < out->point_count; i++)
        out->points[i].striping.stripe_size = stripe_size;
    out->current.striping.stripe_size = stripe_size;
    TRY(try_assumptions(out, arena, &question, model, err));
    return advice_add_outlier(
        out, arena, "model",
        phrase_of(model_is_taught(model) ? "no calibration was made" : "nothing was measured"),
        err);
}

scast_status decide(struct advice *out, struct arena *arena, const struct question *job,
                    const struct site_section *site, const struct model *model, scast_error *err)
{
    struct question question = *job;
    double *value = question.pattern.value;
    bool counts_targets = model->platform.resource == RESOURCE_TARGETS;
    /* The file of a single process is as much a shared file as one for each process. */
    if (value[FEATURE_PROCS] == 1 && value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS &&
        !(model->domain.covered[FEATURE_FILESTRATEGY].levels >> FILE_PER_PROCESS & 1U))
        value[FEATURE_FILESTRATEGY] = NAN;
    if (question.targets && question.has_current)
        question.current.count = (uint32_t)size_min(question.current.count, question.targets);
    uint32_t least = site && counts_targets ? policy_min_count(&job->pattern, site) : 1;
    if (site) {
        question.max_count = site->max_count;
        TRY(policy_check_job(job, site, model, err));
    }
    if (least > 1 || (question.counts && question.targets)) {
        struct question plain = question;
        plain.stripe_size = plain.current.stripe_size = 0;
        TRY(limit_counts(&plain, arena, counts_targets ? least : 0, model, err));
        question.counts = plain.counts;
        question.count_count = plain.count_count;
    }
    if (model_is_rule(model))
        return advise_by_rule(out, arena, question, model, err);
    TRY(advise(out, arena, model, &question, err));
    return out->outlier_count > 0 && counts_targets && model_has_curves(model)
               ? try_assumptions(out, arena, &question, model, err)
               : SCAST_OK;
}

struct layout advised_layout(const struct advice *advice, const struct layout *current)
{
    struct striping striping = advice->chosen->striping;
    return current && (is_progressive(current) || *current->components->pool)
               ? layout_restripe(current, striping, job_file_size(&advice->pattern))
               : plain_layout(striping);
}

struct phrase earlier_components_limit(const struct layout *layout, double file_size)
{
    size_t bulk = bulk_component(layout, file_size);
    uint32_t count = layout->components[bulk].striping.count;
    double bytes = busiest_target_bytes(layout, bulk, file_size);
    /* The same share of the peak as advice gives up by default. */
    if (!(bytes * (1 - DEFAULT_TOLERANCE) > file_size / count) || count == EVERY_TARGET)
        return (struct phrase){""};
    return phrase_of("the earlier components, which stay, put %s of each file on one target, so "
                     "the job may gain less than with %u targets throughout",
                     size_shown(bytes).text, count);
}

scast_status withhold_gain(struct advice *advice, struct arena *arena, const struct layout *current,
                           double file_size, scast_error *err)
{
    struct striping chosen = advice->chosen->striping;
    if (!current || !is_progressive(current) ||
        (advice->has_current && chosen.count <= advice->current.striping.count))
        return SCAST_OK;
    struct layout layout = layout_restripe(current, chosen, file_size);
    struct phrase reason = earlier_components_limit(&layout, file_size);
    advice->has_current &= !*reason.text;
    return *reason.text ? advice_add_outlier(advice, arena, "layout", reason, err) : SCAST_OK;
}

scast_status advice_add_outlier(struct advice *advice, struct arena *arena, const char *feature,
                                struct phrase reason, scast_error *err)
{
    struct outlier *list = ARENA_NEW(arena, struct outlier, advice->outlier_count + 1);
    TRY_MEMORY(list, err);
    for (size_t i = 0; i < advice->outlier_count; i++)
        list[i] = advice->outliers[i];
    list[advice->outlier_count++] = (struct outlier){feature, reason};
    advice->outliers = list;
    return SCAST_OK;
}

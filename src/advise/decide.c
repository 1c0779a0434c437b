#include "advise/decide.h"

#include "base/units.h"

double job_file_size(const struct pattern *pattern)
{
    const double *value = pattern->value;
    return value[FEATURE_TOTALDATA] /
           (value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS ? value[FEATURE_PROCS] : 1);
}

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

/* Offers the counts from `least` on. If the user named none and none such was measured, that is
 * `least` itself. */
static scast_status keep_counts_from(struct question *question, struct arena *arena, uint32_t least,
                                     const struct model *model, scast_error *err)
{
    const struct axis *measured = model_counts(model);
    size_t offered = question->counts ? question->count_count : measured->length;
    uint32_t *counts = ARENA_NEW(arena, uint32_t, offered + 1);
    TRY_MEMORY(counts, err);
    size_t kept = 0;
    for (size_t i = 0; i < offered; i++) {
        counts[kept] = question->counts ? question->counts[i] : (uint32_t)measured->value[i];
        kept +=
            counts[kept] >= least && (!question->max_count || counts[kept] <= question->max_count);
    }
    counts[kept] = least;
    question->counts = counts;
    question->count_count = size_max(kept, 1);
    return SCAST_OK;
}

scast_status decide(struct advice *out, struct arena *arena, const struct question *job,
                    const struct site_section *site, const struct model *model, scast_error *err)
{
    struct question question = *job;
    double *value = question.pattern.value;
    /* The file of a single process is as much a shared file as one for each process. */
    if (value[FEATURE_PROCS] == 1 && value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS &&
        !(model->domain.covered[FEATURE_FILESTRATEGY].levels >> FILE_PER_PROCESS & 1U))
        value[FEATURE_FILESTRATEGY] = NAN;
    if (site)
        question.max_count = site->max_count;
    if (site && model->platform.resource == RESOURCE_TARGETS) {
        uint32_t least = policy_min_count(&job->pattern, site);
        TRY(policy_check_job(job, site, model, err));
        if (least > 1)
            TRY(keep_counts_from(&question, arena, least, model, err));
    }
    return advise(out, arena, model, &question, err);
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

scast_status guard_range(const struct advice *advice, struct guards *guards, scast_error *err)
{
    char reasons[1024] = "";
    for (size_t i = 0; i < advice->outlier_count; i++)
        text_append(reasons, sizeof reasons, "%s%s", i ? "; " : "",
                    advice->outliers[i].reason.text);
    return advice->outlier_count == 0
               ? SCAST_OK
               : guard_refuse(guards, GUARD_OUT_OF_RANGE, err,
                              "the advice is outside what was measured: %s", reasons);
}

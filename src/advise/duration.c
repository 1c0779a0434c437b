#include "advise/duration.h"

#include "base/units.h"

static const struct duration UNKNOWN = {{NAN, NAN, NAN}, NAN, 0};

struct duration duration_of(const struct model *model, const struct advice *advice,
                            const struct advice_point *point)
{
    const double *value = advice->pattern.value;
    double mib = value[FEATURE_TOTALDATA] / MIB;
    double work = model->platform.runtime_only ? 1 : mib;
    if (model_is_rule(model) || !is_known(work) || !(point->low > 0))
        return UNKNOWN;
    double files =
        value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS ? fmax(value[FEATURE_PROCS], 1) : 1;
    return (struct duration){
        .seconds = {work / point->mib_s, work / point->high, work / point->low},
        .mib = model->platform.runtime_only ? NAN : mib,
        .targets = (size_t)smaller(files * point->striping.count, MAX_COUNT)};
}

/* Whether the advice's current point stands for the very run that was timed. */
static bool is_as_it_ran(const struct group_advice *a)
{
    for (size_t f = 0; f < STANDARD_FEATURES; f++) {
        double given = a->advisor->question.pattern.value[f];
        double logged = a->group->pattern.value[f];
        if (is_known(given) && is_known(logged) && given != logged)
            return false;
    }
    return a->answer.has_current && !a->is_scaled && a->current_from != CURRENT_FROM_FLAG;
}

struct duration duration_of_group(const struct group_advice *a, const struct advice_point *point)
{
    const struct advice *answer = &a->answer;
    if (!a->advisor || a->is_other_system || a->verdict == VERDICT_NOT_STRIPING ||
        a->verdict == VERDICT_NO_ADVICE || has_finding(&a->findings, FINDING_SMALL_FILES))
        return UNKNOWN;
    const struct model *model = a->advisor->model;
    struct duration out = duration_of(model, answer, point);
    double factor = a->group->rounds;
    out.mib *= factor;
    /* A run that the model cannot explain says more of the next than the model does. */
    double measured = group_mib_s(a->group);
    if (is_as_it_ran(a) && !model->platform.runtime_only && measured > 0 &&
        (measured < answer->current.low || measured > answer->current.high))
        factor *= answer->current.mib_s / measured;
    out.seconds = (struct estimate){factor * out.seconds.mean, factor * out.seconds.low,
                                    factor * out.seconds.high};
    return out;
}

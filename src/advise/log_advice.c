#include "advise/log_advice.h"

#include <string.h>

#include "advise/decide.h"
#include "advise/layout_gain.h"
#include "advise/log_commands.h"
#include "advise/targets.h"
#include "base/units.h"
#include "fs/hints.h"

/* A job this many times faster or slower than the model expects is held by something else. */
static const double UNLIKE = 3;

/* The rule takes this many processes to fill that many nodes. */
enum { FEW_PROCS = 64, FEW_NODES = 4 };

/* Hardly any node runs more processes. */
enum { FULLEST_NODE = 256 };

static void find_current(struct group_advice *a)
{
    bool is_logged = a->group->layout.count > 0 && counts_targets(a);
    a->layout = is_logged ? &a->group->layout : a->advisor ? advisor_current(a->advisor) : NULL;
    if (!a->layout)
        return;
    struct striping bulk =
        a->layout->components[bulk_component(a->layout, a->group->largest_size)].striping;
    if (bulk.count == EVERY_TARGET && !(a->advisor && a->advisor->question.targets))
        return; /* their number is not known */
    if (bulk.count == EVERY_TARGET)
        bulk.count = a->advisor->question.targets;
    a->current = bulk;
    a->current_from = is_logged                                ? CURRENT_FROM_LOG
                      : a->layout == &a->advisor->job->current ? CURRENT_FROM_FLAG
                                                               : CURRENT_FROM_DEFAULT;
}

struct pattern group_round_pattern(const struct file_group *group, const struct question *given)
{
    struct pattern pattern = group_pattern(group, given->schema);
    pattern.value[FEATURE_TOTALDATA] = fmax(round(group_bytes(group) / group->rounds), 1);
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (is_known(given->pattern.value[f]))
            pattern.value[f] = given->pattern.value[f];
    return pattern;
}

static struct question make_question(const struct group_advice *a)
{
    const struct model *model = a->advisor->model;
    struct question question = a->advisor->question;
    question.pattern = group_round_pattern(a->group, &question);
    question.has_current = a->current_from && (a->current.count > 0 || !counts_targets(a));
    question.current = a->current;
    if (!model_varies_stripe_size(model))
        question.current.stripe_size = 0;
    else if (is_progressive_now(a) && !question.stripe_size)
        question.stripe_size = a->current.stripe_size; /* its ranges end on whole stripes */
    return question;
}

/* What the log shows beyond a pattern can lie outside the measurements too. */
static scast_status add_outliers(struct group_advice *a, struct arena *arena, scast_error *err)
{
    struct advice *answer = &a->answer;
    a->pattern_outliers = answer->outlier_count;
    const struct model *model = a->advisor->model;
    const struct axis *counts = model_counts(model);
    uint64_t most = counts->value[counts->length - 1];
    if (answer->has_current && !model_is_rule(model) &&
        (a->current.count > most || a->current.count < counts->value[0]))
        TRY(advice_add_outlier(answer, arena, "current",
                               phrase_of("the current count is %u; the measurements cover %u to %u",
                                         a->current.count, (unsigned)counts->value[0],
                                         (unsigned)most),
                               err));
    const char *pool = a->group->layout.components[a->group->bulk].pool;
    const char *measured = model->platform.origin[ORIGIN_POOL];
    if (a->group->layout.count && *pool && *measured && !text_same_but_for_case(pool, measured))
        TRY(advice_add_outlier(
            answer, arena, "pool",
            phrase_of("the files are in pool '%s'; the measurements are of '%s'", pool, measured),
            err));
    if (a->group->layout.is_unusual && counts_targets(a))
        TRY(advice_add_outlier(
            answer, arena, "layout",
            phrase_of("the layout is mirrored, overstriped or otherwise unusual"), err));
    unsigned of_log = fs_types_possible(group_fs_type(a->group));
    unsigned of_model = a->advisor->is_sites_model && a->advisor->site.fs_types
                            ? a->advisor->site.fs_types
                            : fs_types_possible(model->platform.origin[ORIGIN_FILESYSTEM]);
    if (counts_targets(a) && !model_is_rule(model) && of_log != ALL_FS_TYPES &&
        of_model != ALL_FS_TYPES && (of_log | of_model) && !(of_log & of_model)) {
        TRY(advice_add_outlier(
            answer, arena, "filesystem",
            phrase_of(
                "the files are on %s, and the measurements are of another kind of file system",
                group_fs_type(a->group)),
            err));
        a->is_other_system = true;
        a->findings.of[FINDING_NO_MODEL] = phrase_of("The model is of another file system.");
    }
    return counts_targets(a) ? withhold_gain(answer, arena, a->layout, a->group->largest_size, err)
                             : SCAST_OK;
}

/* If the job is slower than the model expects, either all of its time shrinks by the gain, or only
 * the part that the model accounts for. The range covers both. */
static void predict_saving(struct group_advice *a)
{
    const struct advice *answer = &a->answer;
    if (!answer->has_current || !is_known(answer->current.mib_s) || advisor_is_rule(a->advisor))
        return;
    double moving = a->group->seconds * (1 - a->group->meta_share);
    double expected = a->advisor->model->platform.runtime_only
                          ? moving
                          : group_bytes(a->group) / MIB / answer->current.mib_s;
    double explained = fmin(moving, expected);
    bool is_faster = expected > UNLIKE * moving;
    double low = 1 - 1 / answer->gain_low;
    double high = 1 - 1 / answer->gain_high;
    a->saved_low = low < 0 ? low * moving : is_faster ? 0 : low * explained;
    a->saved_high = high * (high < 0 ? explained : moving);
    a->saved = (1 - 1 / answer->gain) * (moving + explained) / 2;
    if ((is_faster || moving > UNLIKE * expected) && moving > 0 && answer->outlier_count == 0 &&
        !gain_is_negligible(a))
        a->findings.of[FINDING_UNLIKE_MODEL] =
            phrase_of("The job was %s times %s than the model expects of its layout, so %s.",
                      figure_shown(fmax(expected / moving, moving / expected)).text,
                      is_faster ? "faster" : "slower",
                      is_faster ? "a cache may have served it" : "something else may hold it back");
}

static scast_status ask_model(struct group_advice *a, struct arena *arena,
                              const struct question *question, scast_error *err)
{
    TRY(decide(&a->answer, arena, question, &a->advisor->site, a->advisor->model, err));
    TRY(add_outliers(a, arena, err));
    predict_saving(a);
    /* Next to the number that the log shows, it is that number which holds the count down. */
    if (a->advisor->targets_from == TARGETS_FROM_LOG &&
        2 * a->answer.chosen->striping.count >= question->targets) {
        a->answer.more_may_help = true;
        a->findings.of[FINDING_TARGETS_UNKNOWN] =
            phrase_of("The log shows only that there are %u targets or more, and more could change "
                      "the count; " WAYS_TO_TARGETS ".",
                      question->targets);
    }
    for (size_t i = 0; i < a->answer.open_count; i++)
        if (a->answer.open[i].feature == FEATURE_NODES && a->answer.open[i].matters)
            a->findings.of[FINDING_NODES_UNKNOWN] =
                phrase_of("The log does not show the nodes, and they could change the count. Give "
                          "them with --nodes, --ppn or --sacct.");
    if (!question->targets && a->answer.more_may_help && a->answer.outlier_count > 0 &&
        counts_targets(a) && model_has_curves(a->advisor->model))
        a->findings.of[FINDING_TARGETS_UNKNOWN] =
            phrase_of("For counts beyond the measured ones, " WAYS_TO_TARGETS ".");
    if (!a->current_from)
        a->findings.of[FINDING_LAYOUT_UNKNOWN] = phrase_of(
            "The log does not show the current %s. For the gain, give it with --current N.",
            counts_targets(a) ? "layout" : "number of I/O nodes");
    return SCAST_OK;
}

static void warn_of_romio(struct group_advice *a)
{
    const double *value = a->group->pattern.value;
    uint32_t count = a->advised.count;
    if (!a->has_advised || !counts_targets(a) || !(a->fs_types & fs_types_named("lustre")) ||
        value[FEATURE_COLLECTIVE] != 1 || value[FEATURE_FILESTRATEGY] != SHARED_FILE ||
        value[FEATURE_NODES] == 1)
        return;
    struct phrase *text = &a->findings.of[FINDING_ROMIO_WRITERS];
    if (!is_known(value[FEATURE_NODES])) {
        if (romio_writers(count, count - 1) == 1 && count != 2 &&
            value[FEATURE_PROCS] < (double)count * FULLEST_NODE)
            *text = phrase_of("ROMIO on Lustre would get one writer from %u stripe%s%s.", count,
                              plural(count), count > 1 ? ", unless the job has as many nodes" : "");
        return;
    }
    uint32_t nodes = (uint32_t)value[FEATURE_NODES];
    uint32_t writers = romio_writers(count, nodes);
    uint32_t better = count > nodes ? (count + nodes / 2) / nodes * nodes : 0;
    if (writers > 1 && (count <= nodes || 2 * writers > nodes))
        return;
    if (a->verdict == VERDICT_CHANGE)
        a->verdict = VERDICT_TRY;
    a->saved_low = a->saved_low > 0 ? 0 : a->saved_low;
    *text = phrase_of("ROMIO on Lustre would get only %u writer%s from %u stripe%s on %u nodes%s.",
                      writers, plural(writers), count, plural(count), nodes,
                      better ? phrase_of("; %u stripes give %u", better, nodes).text : "");
}

static void note_layout(struct group_advice *a)
{
    const struct layout *layout = a->layout ? a->layout : &a->group->layout;
    if (layout->is_unusual)
        a->findings.of[FINDING_NO_COMMAND] =
            phrase_of("The layout is mirrored, overstriped or otherwise unusual, and a command "
                      "would drop that.");
    else if (is_progressive_now(a))
        a->findings.of[FINDING_PROGRESSIVE] = phrase_of(
            "The layout is progressive, and is judged by the component with most of the data.%s",
            !a->has_advised ? " It stays as it is."
                            : " The command keeps its ranges and stripe sizes.");
}

/* A type that the log names counts before the user's, and the model's own name comes last. */
static unsigned fs_types_of(struct group_advice *a, const struct advisors *advisors)
{
    const char *type = group_fs_type(a->group);
    unsigned possible = fs_types_possible(type);
    unsigned named = advisors->fs_types ? advisors->fs_types
                     : a->advisor       ? a->advisor->site.fs_types
                                        : 0;
    if (!counts_targets(a) || a->group->layout.is_unusual)
        return 0;
    if (possible != ALL_FS_TYPES)
        return possible & named ? possible & named : possible;
    if (named || (a->advisor && *a->advisor->site.type.text))
        return named;
    if (!*type)
        return a->advisor ? fs_types_possible(a->advisor->model->platform.origin[ORIGIN_FILESYSTEM])
                          : ALL_FS_TYPES;
    if (a->has_advised)
        a->findings.of[FINDING_NO_COMMAND] =
            phrase_of("The files are on %.40s. If that is Lustre or BeeGFS underneath, --fs-type "
                      "gives the command.",
                      shown(type).text);
    return 0;
}

/* Where nothing else tells the number of targets, the group gets an advisor with the log's. Without
 * that too, the rule has no answer. A model's measured counts show as much as a lesser number. */
static scast_status take_logs_targets(struct group_advice *a, struct arena *arena,
                                      const struct job_profile *profile, scast_error *err)
{
    const struct advisor *advisor = a->advisor;
    const struct layout *layout = &a->group->layout;
    if (!advisor || advisor->question.targets)
        return SCAST_OK;
    const char *pool = layout->components[a->group->bulk].pool;
    uint32_t targets = layout->count && profile ? targets_in_log(profile, pool) : 0;
    if (!layout->is_unusual && group_striping(a->group).count < EVERY_TARGET)
        targets = (uint32_t)size_max(targets, group_striping(a->group).count);
    if (advisor->model) {
        const struct axis *counts = model_counts(advisor->model);
        if (*pool || !counts_targets(a) || targets <= counts->value[counts->length - 1])
            return SCAST_OK;
    } else if (targets <= 1) {
        a->advisor = NULL;
        a->findings.of[FINDING_TARGETS_UNKNOWN] =
            phrase_of("There is no model, and the log does not show the number of targets. For a "
                      "count by rule, " WAYS_TO_TARGETS ".");
        return SCAST_OK;
    }
    struct advisor *own = arena_copy(arena, advisor, 1, sizeof *advisor);
    TRY_MEMORY(own, err);
    a->advisor = own;
    return advisor_set_targets(own, arena, targets, TARGETS_FROM_LOG, err);
}

static const struct advisor *advisor_of(const struct advisors *advisors,
                                        const struct file_group *group)
{
    return advisor_for(advisors, advisors->directory ? advisors->directory : group->directory);
}

static scast_status advise_group(struct group_advice *a, struct arena *arena,
                                 const struct job_profile *profile, const struct advisors *advisors,
                                 bool is_partial, bool skips_needless, scast_error *err)
{
    a->saved = a->saved_low = a->saved_high = NAN;
    findings_of_group(&a->findings, a->group);
    a->advisor = advisor_of(advisors, a->group);
    if (a->advisor == advisors->elsewhere && advisors->count > 0)
        a->findings.of[FINDING_NO_MODEL] =
            phrase_of("No section of stripecast.conf has a path that holds these files.");
    TRY(take_logs_targets(a, arena, profile, err));
    find_current(a);
    bool is_needless = (a->current.count <= 1 && gain_is_negligible(a)) ||
                       has_finding(&a->findings, FINDING_UNSTRIPED) ||
                       has_finding(&a->findings, FINDING_SMALL_FILES);
    struct question question = a->advisor ? make_question(a) : (struct question){0};
    bool has_policy = a->advisor && counts_targets(a) && !a->group->is_input;
    uint32_t min_count = has_policy ? policy_min_count(&question.pattern, &a->advisor->site) : 1;
    scast_error refusal;
    /* One job that no count suits must not end an audit, so this is a finding. */
    if (a->advisor &&
        policy_check_job(&question, &a->advisor->site, a->advisor->model, &refusal) != SCAST_OK) {
        a->findings.of[FINDING_NOT_ALLOWED] = phrase_of("No count is allowed: %s.", refusal.text);
        a->verdict = VERDICT_NO_ADVICE;
        a->advisor = NULL;
        return SCAST_OK;
    }
    if (skips_needless && counts_targets(a) && is_needless && min_count == 1)
        a->advisor = NULL;
    if (a->advisor)
        TRY(ask_model(a, arena, &question, err));
    reach_verdict(a, is_partial, min_count);
    a->fs_types = fs_types_of(a, advisors);
    note_layout(a);
    warn_of_romio(a);
    return SCAST_OK;
}

/* The rule's count for the job as it would be with large requests in order. It is 0 if the site
 * allows none. */
static scast_status count_when_mended(uint32_t *out, struct arena *arena,
                                      const struct group_advice *a, const struct advisor *advisor,
                                      scast_error *err)
{
    struct advisor *rule = ARENA_NEW(arena, struct advisor, 1);
    TRY_MEMORY(rule, err);
    uint32_t targets = advisor ? advisor->question.targets : 0;
    if (!targets || advisor->targets_from == TARGETS_FROM_LOG)
        targets = (uint32_t)size_max(targets, FEW_TARGETS);
    static const struct site_section NO_SITE;
    TRY(advisor_init(rule, NULL, advisor ? &advisor->site : &NO_SITE, err));
    TRY(advisor_set_targets(rule, arena, targets, TARGETS_UNKNOWN, err));
    struct question question = rule->question;
    question.pattern = group_round_pattern(a->group, &question);
    question.pattern.value[FEATURE_REQSIZE] = fmax(question.pattern.value[FEATURE_REQSIZE], MIB);
    question.pattern.value[FEATURE_SPATIALITY] = CONTIGUOUS;
    /* The rule would put a few processes on one node, which gains nothing from more targets. */
    double *value = question.pattern.value;
    if (!is_known(value[FEATURE_NODES]) && value[FEATURE_PROCS] < FEW_PROCS)
        value[FEATURE_NODES] = fmin(value[FEATURE_PROCS], FEW_NODES);
    if (advisor) {
        question.counts = advisor->question.counts;
        question.count_count = advisor->question.count_count;
        question.max_count = advisor->question.max_count;
    }
    *out = 0;
    if (policy_check_job(&question, &rule->site, rule->model, NULL) != SCAST_OK)
        return SCAST_OK;
    struct advice answer;
    TRY(decide(&answer, arena, &question, &rule->site, rule->model, err));
    *out = answer.chosen->striping.count;
    return SCAST_OK;
}

static bool needs_more_stripes(const struct diagnosis *diagnosis, const struct file_group *group)
{
    for (const struct cause *c = diagnosis->causes; c < diagnosis->causes + diagnosis->count; c++)
        for (size_t i = 0; i < c->group_count; i++)
            if (c->groups[i] == group &&
                (c->code == FINDING_ONE_STRIPE || c->code == FINDING_FEW_STRIPES ||
                 c->code == FINDING_FEW_WRITERS))
                return true;
    return false;
}

static scast_status advise_by_rule(struct log_advice *out, size_t index, struct arena *arena,
                                   const struct job_profile *profile,
                                   const struct advisors *advisors, scast_error *err)
{
    const struct group_advice *a = &out->groups[index];
    if (a->has_advised || a->verdict == VERDICT_KEEP || a->current_from != CURRENT_FROM_LOG ||
        !needs_more_stripes(&out->diagnosis, a->group))
        return SCAST_OK;
    const struct advisor *advisor = a->advisor ? a->advisor : advisor_of(advisors, a->group);
    advisor = a->is_other_system ? NULL : advisor;
    uint32_t count;
    TRY(count_when_mended(&count, arena, a, advisor, err));
    if (count <= a->current.count)
        return SCAST_OK;
    struct group_advice *copy = out->by_rule[index] = arena_copy(arena, a, 1, sizeof *a);
    TRY_MEMORY(copy, err);
    copy->has_advised = true;
    copy->advised = (struct striping){count, a->current.stripe_size};
    copy->advisor = advisor;
    warn_of_romio(copy);
    check_other_files(copy, out, profile);
    return SCAST_OK;
}

scast_status advise_log(struct log_advice *out, struct arena *arena,
                        const struct job_profile *profile, const struct advisors *advisors,
                        bool skips_needless, scast_error *err)
{
    memset(out, 0, sizeof *out);
    struct findings of_job = {0};
    findings_of_job(&of_job, profile);
    size_t count = 0;
    for (size_t g = 0; g < profile->group_count; g++)
        count += group_matters(&profile->groups[g], profile);
    out->groups = ARENA_NEW(arena, struct group_advice, count);
    TRY_MEMORY(out->groups, err);
    for (size_t g = 0; g < profile->group_count; g++) {
        if (!group_matters(&profile->groups[g], profile))
            continue;
        struct group_advice *a = &out->groups[out->count++];
        a->group = &profile->groups[g];
        TRY(advise_group(a, arena, profile, advisors, has_finding(&of_job, FINDING_PARTIAL),
                         skips_needless, err));
    }
    assign_directories(out, profile, advisors);
    struct layout_gain *gains = ARENA_NEW(arena, struct layout_gain, count);
    TRY_MEMORY(gains, err);
    size_t gain_count = 0;
    for (size_t i = 0; i < count; i++)
        gain_count += layout_gain_of(&gains[gain_count], &out->groups[i]);
    diagnose(&out->diagnosis, profile, gains, gain_count);
    out->by_rule = ARENA_NEW(arena, struct group_advice *, count);
    TRY_MEMORY(out->by_rule, err);
    for (size_t i = 0; i < count; i++)
        TRY(advise_by_rule(out, i, arena, profile, advisors, err));
    return SCAST_OK;
}

scast_status advise_past_job(struct log_advice *out, struct arena *arena,
                             const struct past_job *job, const struct advisors *advisors,
                             scast_error *err)
{
    memset(out, 0, sizeof *out);
    out->groups = ARENA_NEW(arena, struct group_advice, job->group_count);
    out->by_rule = ARENA_NEW(arena, struct group_advice *, job->group_count);
    TRY_MEMORY(!arena->failed, err);
    if (job->is_partial)
        out->diagnosis.findings.of[FINDING_PARTIAL] = phrase_of("The log was partial.");
    for (; out->count < job->group_count; out->count++) {
        struct group_advice *a = &out->groups[out->count];
        a->group = &job->groups[out->count].files;
        TRY(advise_group(a, arena, NULL, advisors, job->is_partial, false, err));
        a->is_scaled = job->is_scaled;
    }
    return SCAST_OK;
}

const struct group_advice *advice_of_group(const struct log_advice *advice,
                                           const struct file_group *group)
{
    for (size_t i = 0; i < advice->count; i++)
        if (advice->groups[i].group == group)
            return &advice->groups[i];
    return NULL;
}

const struct group_advice *layout_advice_of_group(const struct log_advice *advice,
                                                  const struct file_group *group)
{
    const struct group_advice *a = advice_of_group(advice, group);
    return a && advice->by_rule[a - advice->groups] ? advice->by_rule[a - advice->groups] : a;
}

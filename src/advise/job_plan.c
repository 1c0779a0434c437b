#include "advise/job_plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "advise/change.h"
#include "advise/log_advice.h"
#include "advise/model_tie.h"
#include "advise/origin.h"
#include "advise/targets.h"
#include "base/file.h"
#include "base/units.h"
#include "fs/job_layout.h"
#include "fs/target_count.h"
#include "site/paths.h"

static scast_status check_allowed(struct job_plan *plan, const char *path, bool by_hand,
                                  scast_error *err)
{
    scast_error why;
    if (site_allows_jobs(&plan->site.section, path, &why) == SCAST_OK)
        return SCAST_OK;
    return by_hand ? guard_refuse(&plan->guards, GUARD_EXCLUDED, err, "%s", why.text)
                   : FAIL(err, SCAST_EINPUT, "%s", why.text);
}

/* With its links in place, as a pattern may match the name of one. False if it goes up again. */
static bool make_absolute(char out[PATH_MAX], const char *path)
{
    char *here = *path == '/' ? NULL : get_current_dir_name();
    out[0] = '\0';
    text_append(out, PATH_MAX, "%s%s%s/", here ? here : "", here && here[1] ? "/" : "",
                path + (strncmp(path, "./", 2) == 0 ? 2 : 0));
    free(here);
    return *out == '/' && !strstr(out, "/../");
}

scast_status job_plan_open(struct job_plan *plan, const struct site_request *request,
                           const char *path, enum directory_access access, bool by_hand,
                           scast_error *err)
{
    plan->is_by_hand = by_hand;
    TRY(site_open(&plan->site, request, path, err));
    TRY(site_check_trust(&plan->site, err));
    if (!plan->guards.is_forced || !by_hand) /* before any call to the file system's tools */
        TRY(check_allowed(plan, NULL, by_hand, err));
    TRY(directory_open(&plan->directory, path, site_fs_choice(&plan->site), err));
    TRY(exclusions_follow_links(plan->site.section.excluded, EXCLUDED_SIZE, err));
    char typed[PATH_MAX];
    bool is_excluded_as_typed = make_absolute(typed, path) &&
                                site_allows_jobs(&plan->site.section, typed, NULL) != SCAST_OK;
    TRY(check_allowed(plan, is_excluded_as_typed ? typed : plan->directory.path, by_hand, err));
    bool is_shadow = access == ACCESS_JOB && plan->site.section.mode == MODE_SHADOW;
    TRY(directory_enter(&plan->directory, is_shadow ? ACCESS_DRY : access, err));
    if (by_hand)
        job_layout_clear_leftover(&plan->directory);
    plan->lasting = lasting_layout(&plan->directory);
    return check_replaceable(&plan->directory.now, &plan->directory.fs, plan->directory.path,
                             &plan->guards, err);
}

void job_plan_free(struct job_plan *plan)
{
    directory_close(&plan->directory);
    advisors_free(&plan->advisors);
}

/* The costliest output of the job, and if some lie in the directory, of those. */
static const struct group_advice *main_output(const struct log_advice *advice,
                                              const char *directory)
{
    const struct group_advice *best = NULL;
    bool is_best_inside = false;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        bool is_inside = path_prefix_length(directory, a->group->directory) > 0;
        if (a->group->is_input || is_inside < is_best_inside)
            continue;
        if (!best || is_inside > is_best_inside || a->group->seconds > best->group->seconds) {
            best = a;
            is_best_inside = is_inside;
        }
    }
    return best;
}

static const struct component *lasting_component(const struct job_plan *plan)
{
    return &plan->lasting.components[bulk_component(&plan->lasting, plan->layout.file_size)];
}

/* Where a directory leaves the count open, OrangeFS takes every server and the others one target.
 */
static uint32_t present_count(const struct job_plan *plan)
{
    uint32_t count = lasting_component(plan)->striping.count;
    return count ? count : plan->directory.fs.driver == &ORANGEFS_DRIVER ? EVERY_TARGET : 1;
}

/* Completes the plan's question from the flags or the log. `*output` is NULL without a log. */
static scast_status find_pattern(const struct group_advice **output, struct log_advice *advice,
                                 struct job_plan *plan, scast_error *err)
{
    struct pattern pattern = pattern_unknown();
    *output = NULL;
    if (plan->log || plan->past) {
        TRY(plan->log ? advise_log(advice, plan->arena, plan->log, &plan->advisors, false, err)
                      : advise_past_job(advice, plan->arena, plan->past, &plan->advisors, err));
        if (!(*output = main_output(advice, plan->directory.path)))
            return FAIL(err, SCAST_EINPUT,
                        "the log shows no output that matters, and a directory's layout does "
                        "nothing for files that exist");
        const struct file_group *group = (*output)->group;
        pattern = group_round_pattern(group, &plan->question);
        plan->io_share = group->run_share > 0 ? smaller(group->run_share, 0.99) : 0;
        uint32_t count = group_striping(group).count;
        plan->last_count = count <= MAX_COUNT ? count : 0;
        plan->last_mib_s = group_mib_s(group) > 0 ? group_mib_s(group) : 0;
        plan->layout.file_size = is_known(plan->question.pattern.value[FEATURE_TOTALDATA])
                                     ? job_file_size(&pattern)
                                     : group->largest_size;
    } else {
        TRY(job_complete_pattern(&pattern, &plan->question.pattern, plan->job, err));
        plan->layout.file_size = job_file_size(&pattern);
    }
    /* A directory's layout is for the files that are made in it. */
    if (!is_known(pattern.value[FEATURE_OPERATION]))
        pattern.value[FEATURE_OPERATION] = OPERATION_WRITE;
    plan->question.pattern = pattern;
    plan->question.current = (struct striping){.count = present_count(plan)};
    plan->question.has_current = present_count(plan) != EVERY_TARGET || plan->question.targets;
    return pattern_check(&pattern, err);
}

static const char NO_REASON[] =
    "the log gives no reason to change a layout; 'stripecast advise' says why";

void job_plan_keep(struct job_plan *plan, struct phrase reason)
{
    uint32_t count = plan->question.current.count;
    plan->kept_because = reason;
    plan->layout.striping = (struct striping){
        .count =
            plan->question.targets ? (uint32_t)size_min(count, plan->question.targets) : count};
}

/* A person is told that the log was the wrong one to act on. A job just keeps its layout. */
static scast_status lack_reason(struct job_plan *plan, scast_error *err)
{
    if (plan->is_by_hand || plan->guards.is_forced)
        return guard_refuse(&plan->guards, GUARD_NO_REASON, err, "%s", NO_REASON);
    job_plan_keep(plan, phrase_of("%s", NO_REASON));
    plan->is_kept_for_log = true;
    return SCAST_OK;
}

scast_status job_plan_describe(struct job_plan *plan, scast_error *err)
{
    struct schema *schema = ARENA_NEW(plan->arena, struct schema, 1);
    TRY_MEMORY(schema, err);
    schema_init(schema);
    TRY(schema_add_log_apis(schema, err));
    TRY(job_question(&plan->question, schema, plan->job, err));
    plan->question.targets = (uint32_t)plan->site.request->targets;
    const struct group_advice *output;
    struct log_advice advice;
    TRY(find_pattern(&output, &advice, plan, err));
    if (output &&
        (gain_is_negligible(output) || has_finding(&output->findings, FINDING_SMALL_FILES)))
        return lack_reason(plan, err);
    return SCAST_OK;
}

static scast_status accept_advice(struct job_plan *plan, struct advice *advice, scast_error *err)
{
    const struct advisor *advisor = plan->advisors.list;
    struct phrase reason;
    TRY(weigh_change(&reason, advice, plan->arena, &plan->question, &advisor->site, advisor->model,
                     err));
    plan->advice = advice;
    if (*reason.text && !plan->guards.is_forced) {
        job_plan_keep(plan, reason);
        return SCAST_OK;
    }
    if (*reason.text)
        TRY(guard_refuse(&plan->guards, GUARD_OUT_OF_RANGE, err, "%s", reason.text));
    for (size_t i = 0; i < advice->open_count; i++)
        if (advice->open[i].matters)
            note(plan->guards.notes, NOTE_WARNING, "the advice depends on %s, which was not given",
                 plan->question.schema->features[advice->open[i].feature].name);
    return job_plan_accept(plan, advice->chosen->striping, err);
}

static scast_status ask_model(struct advice **out, struct job_plan *plan, scast_error *err)
{
    const struct advisor *advisor = plan->advisors.list;
    struct advice *advice = ARENA_NEW(plan->arena, struct advice, 1);
    TRY_MEMORY(advice, err);
    *out = advice;
    return decide(advice, plan->arena, &plan->question, &advisor->site, advisor->model, err);
}

static bool is_offered(const struct question *question, uint32_t count)
{
    for (size_t i = 0; i < question->count_count; i++)
        if (question->counts[i] == count)
            return true;
    return question->count_count == 0;
}

static scast_status follow_verdict(struct job_plan *plan, const struct group_advice *a,
                                   const struct log_advice *advice, scast_error *err)
{
    const struct site_section *section = &plan->site.section;
    TRY(policy_check_job(&plan->question, section, plan->advisors.list->model, err));
    if (!a->advisor)
        return FAIL(err, SCAST_EINPUT, "no model applies to the log's files");
    for (const struct group_advice *other = advice->groups; other < advice->groups + advice->count;
         other++)
        if (other->has_advised && !other->group->is_input &&
            other->group->largest != a->group->largest &&
            (!a->has_advised || other->advised.count != a->advised.count))
            note(plan->guards.notes, NOTE_WARNING,
                 "%s needs a count of %u, and so a directory of its own",
                 shown(other->group->name).text, other->advised.count);
    if (plan->log)
        note(plan->guards.notes, NOTE_NOTICE, "for %s: %s", shown(a->group->name).text,
             verdict_shown(a).text);

    bool is_small = a->has_advised && has_finding(&a->findings, FINDING_SMALL_FILES);
    struct striping kept = is_small ? a->advised : a->current;
    bool is_measured = a->pattern_outliers == 0;
    bool keeps = is_small ||
                 (a->verdict == VERDICT_KEEP && is_measured && a->current_from && kept.count > 0);
    if (keeps && is_offered(&plan->question, kept.count) &&
        policy_check_count(kept.count, &plan->question.pattern, section, NULL) == SCAST_OK) {
        /* Where the model agrees, the service may weigh fewer targets against the load as usual. */
        if (a->answer.outlier_count == 0 && a->answer.chosen->striping.count == kept.count)
            plan->advice = &a->answer;
        return job_plan_accept(plan, kept, err);
    }
    if (a->is_other_system)
        TRY(guard_refuse(&plan->guards, GUARD_OTHER_SYSTEM, err,
                         "the log's files were on another kind of file system than the model's; "
                         "describe the job with flags"));
    else if (!a->has_advised && !keeps && (is_measured || a->verdict == VERDICT_NOT_STRIPING))
        TRY(lack_reason(plan, err));
    if (plan->is_kept_for_log)
        return SCAST_OK;
    /* The verdict weighs the layout of the old run, and the directory may have another. */
    struct advice *answer;
    TRY(ask_model(&answer, plan, err));
    if (!is_measured && has_finding(&advice->diagnosis.findings, FINDING_PARTIAL) &&
        !plan->guards.is_forced && answer->chosen->striping.count < plan->question.current.count) {
        plan->advice = answer;
        plan->is_kept_for_log = true;
        job_plan_keep(plan, phrase_of("a partial log is no reason to take targets away"));
        return SCAST_OK;
    }
    return accept_advice(plan, answer, err);
}

/* The model's first answer, for the job or for its log's main output. */
struct first_answer {
    struct advice *advice;             /* NULL with a log, and for the rule without targets */
    const struct group_advice *output; /* NULL without a log */
    struct log_advice of_log;
};

static scast_status find_question(struct first_answer *out, struct job_plan *plan, scast_error *err)
{
    plan->question = plan->advisors.list->question;
    return find_pattern(&out->output, &out->of_log, plan, err);
}

static scast_status ask_first(struct first_answer *out, struct job_plan *plan, scast_error *err)
{
    TRY(find_question(out, plan, err));
    out->advice = NULL;
    if (out->output)
        return SCAST_OK;
    TRY(job_check_ppn(&plan->question.pattern, plan->job, err));
    return plan->advisors.list->model ? ask_model(&out->advice, plan, err) : SCAST_OK;
}

/* To count the targets takes a tool, so a job within the measured counts and no pool does without.
 */
static bool needs_targets(const struct job_plan *plan, const struct first_answer *first)
{
    const struct advice *advice =
        first->output && first->output->advisor ? &first->output->answer : first->advice;
    const struct component *component = lasting_component(plan);
    return directory_may_tell(plan->advisors.list, &plan->directory.fs, component) &&
           (!advice || advice->outlier_count > 0 || advice->more_may_help ||
            (advice->chosen->striping.count > 1 && (*component->pool || component->is_listed)));
}

/* A model can do without them. `*is_new` says that the advisor has changed. */
static scast_status count_targets(bool *is_new, struct job_plan *plan, scast_error *err)
{
    struct advisor *advisor = plan->advisors.list;
    struct directory *directory = &plan->directory;
    const struct component *component = lasting_component(plan);
    uint32_t targets;
    scast_error why;
    scast_status status = fs_count_targets(&targets, &directory->fs, directory->path, component,
                                           plan->listing_seconds, !plan->is_by_hand, &why);
    *is_new = status == SCAST_OK || !advisor->model;
    if (status == SCAST_OK)
        return advisor_set_targets(advisor, plan->arena, targets, TARGETS_FROM_DIRECTORY, err);
    if (status == SCAST_ENOMEM)
        return FAIL_MEMORY(err);
    if (advisor->model)
        return SCAST_OK;
    if (plan->log && !*component->pool &&
        (targets = targets_in_log(plan->log, "")) > present_count(plan))
        return advisor_set_targets(advisor, plan->arena, targets, TARGETS_FROM_LOG, err);
    return FAIL(err, SCAST_EINPUT,
                "no model, and the rule needs the number of targets: " WAYS_TO_TARGETS
                ", or name a model with -m (%s)",
                why.text);
}

scast_status job_plan_decide(struct job_plan *plan, scast_error *err)
{
    TRY(advisors_load_or_rule(&plan->advisors, &plan->site, plan->directory.path, plan->job, err));
    const struct advisor *advisor = plan->advisors.list;
    struct first_answer first;
    bool is_new = false;
    TRY(ask_first(&first, plan, err));
    if (advisor->model && model_has_runs(advisor->model)) {
        TRY(job_plan_check_origin(plan, &advisor->model->platform, err));
        TRY(model_tie_at_use(advisor, &plan->site, &plan->directory, &plan->guards, err));
    }
    if (!advisor->model || needs_targets(plan, &first))
        TRY(count_targets(&is_new, plan, err));
    if (is_new)
        TRY(find_question(&first, plan, err));
    if (first.output)
        return follow_verdict(plan, first.output, &first.of_log, err);
    if (!first.advice || is_new)
        TRY(ask_model(&first.advice, plan, err));
    return accept_advice(plan, first.advice, err);
}

scast_status job_plan_accept(struct job_plan *plan, struct striping striping, scast_error *err)
{
    const struct site_section *section = &plan->site.section;
    plan->layout.striping = striping;
    plan->kept_because.text[0] = '\0';
    return policy_check_count(striping.count, &plan->question.pattern, section, err);
}

scast_status job_plan_accept_whole(struct job_plan *plan, const struct layout *layout,
                                   scast_error *err)
{
    struct pattern of_any_size = pattern_unknown();
    plan->layout.whole = layout;
    for (size_t i = 0; i < layout->count; i++)
        TRY(policy_check_count(layout->components[i].striping.count, &of_any_size,
                               &plan->site.section, err));
    double most = busiest_target_bytes(layout, layout->count, plan->layout.file_size);
    double cap = (double)plan->site.section.max_bytes_per_target;
    if (cap > 0 && most > cap)
        return FAIL(err, SCAST_EINPUT,
                    "[%s] allows %s of one file on a target, and this layout puts %s on one",
                    shown(plan->site.section.name).text, size_shown(cap).text,
                    size_shown(most).text);
    size_t bulk = bulk_component(layout, plan->layout.file_size);
    return job_plan_accept(plan, layout->components[bulk].striping, err);
}

const struct component *job_plan_component(const struct job_plan *plan)
{
    const struct layout *now = &plan->directory.now.granted;
    return &now->components[bulk_component(now, plan->layout.file_size)];
}

scast_status job_plan_check_origin(struct job_plan *plan, const struct platform *platform,
                                   scast_error *err)
{
    const struct filesystem *fs = &plan->directory.fs;
    struct platform *here = ARENA_NEW(plan->arena, struct platform, 1);
    TRY_MEMORY(here, err);
    platform_here(here, fs, job_plan_component(plan), &plan->site, false);
    return check_model_fits(platform, here, fs, &plan->site, &plan->guards, err);
}

void job_plan_review(struct job_plan *plan, bool is_users)
{
    const struct notes *notes = plan->guards.notes;
    const struct site_section *section = &plan->site.section;
    const struct layout *now = &plan->directory.now.layout;
    struct striping *asked = &plan->layout.striping;
    double size = plan->layout.file_size;
    struct phrase cap = size_shown((double)section->max_bytes_per_target);
    if (*plan->kept_because.text)
        return;
    if (section->max_bytes_per_target && !is_known(job_file_size(&plan->question.pattern)))
        note(notes, NOTE_WARNING,
             "[%s] allows %s of one file on a target; without the files' size that is not checked",
             shown(section->name).text, cap.text);
    const struct component *present = lasting_component(plan);
    if (!plan->layout.whole && present->is_listed && asked->count > present->striping.count) {
        note(notes, NOTE_NOTICE,
             "the directory lists %u target%s, so files get no more; 'apply --layout' drops the "
             "list",
             present->striping.count, plural(present->striping.count));
        plan->may_fall_short = true;
        return;
    }
    if (!is_progressive(now) || plan->layout.whole)
        return;
    if (!is_users && !is_known(size) && asked->count < last_component(now)->striping.count) {
        *asked = last_component(now)->striping;
        plan->may_fall_short = true;
        note(notes, NOTE_NOTICE,
             "the last component, which is for the largest files, is not narrowed for files of "
             "unknown size; give --totaldata");
    }
    struct layout layout = layout_requested(&plan->layout, &plan->directory.now);
    size_t bulk = bulk_component(&layout, size);
    struct striping given = layout.components[bulk].striping;
    double earlier = busiest_target_bytes(&layout, bulk, size);
    if (given.count != asked->count)
        note(notes, NOTE_NOTICE,
             "files of %s lie in the part of the layout for small files, which stays",
             size_shown(size).text);
    else if (section->max_bytes_per_target && earlier > (double)section->max_bytes_per_target)
        note(notes, NOTE_WARNING,
             "the earlier components, which stay, put %s of each file on one target, and [%s] "
             "allows %s",
             size_shown(earlier).text, shown(section->name).text, cap.text);
    else if (*earlier_components_limit(&layout, size).text)
        note(notes, NOTE_WARNING, "%s", earlier_components_limit(&layout, size).text);
    else if (asked->stripe_size && given.stripe_size != asked->stripe_size)
        note(notes, NOTE_WARNING,
             "the stripe size stays, since the layout's components do not end at multiples of %s",
             size_shown((double)asked->stripe_size).text);
    else
        return;
    plan->may_fall_short = true;
}

struct hint_request job_plan_hints(const struct job_plan *plan)
{
    const double *value = plan->question.pattern.value;
    return (struct hint_request){.arena = plan->arena,
                                 .file_size = plan->layout.file_size,
                                 .nodes = value[FEATURE_NODES],
                                 .procs = value[FEATURE_PROCS],
                                 .site_file = site_romio_hints(&plan->site)};
}

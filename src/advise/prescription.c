#include "advise/prescription.h"

#include <string.h>

#include "base/file.h"
#include "base/units.h"

void platform_of_place(struct platform *out, const struct filesystem *fs, const char *pool,
                       const struct site_section *site, const char *name, bool is_placed)
{
    memset(out, 0, sizeof *out);
    schema_init(&out->schema);
    out->resource = fs->resource;
    if (!name || strcmp(name, site->name) == 0)
        name = *site->origin[ORIGIN_FILESYSTEM] ? site->origin[ORIGIN_FILESYSTEM]
               : *site->name                    ? site->name
                                                : fs->name;
    const char *parts[ORIGIN_PARTS] = {name, pool, fs_mechanism(fs, is_placed)};
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        text_append(out->origin[part], NAME_SIZE, "%s", shown(parts[part]).text);
}

static scast_status refuse_or_warn(const char *cause, bool is_forced, const struct notes *notes,
                                   scast_error *err)
{
    if (!is_forced)
        return FAIL(err, SCAST_EINPUT, "%s. To go on all the same, use --force", cause);
    note(notes, NOTE_WARNING, "%s", cause);
    return SCAST_OK;
}

scast_status check_model_fits(const struct platform *platform, const struct platform *here,
                              const struct filesystem *fs, const struct site_section *site,
                              bool is_forced, const struct notes *notes, scast_error *err)
{
    if (platform->resource != here->resource)
        return FAIL(err, SCAST_EINPUT, "the model counts %s, which no layout here sets",
                    resource_word(platform->resource, 2));
    bool has_origin = *platform->origin[ORIGIN_FILESYSTEM] != '\0';
    for (size_t part = 0; part < ORIGIN_PARTS; part++) {
        const char *measured = platform->origin[part];
        /* A table of calibrate's has a mechanism, and there an empty pool means none. */
        bool is_recorded =
            *measured || (part == ORIGIN_POOL && strcmp(platform->origin[ORIGIN_MECHANISM],
                                                        here->origin[ORIGIN_MECHANISM]) == 0);
        const char *alias = part == ORIGIN_FILESYSTEM  ? fs->name
                            : part == ORIGIN_MECHANISM ? site->origin[part]
                                                       : here->origin[part];
        if (!is_recorded || text_same_but_for_case(measured, here->origin[part]) ||
            text_same_but_for_case(measured, alias))
            continue;
        char cause[512] = "";
        text_append(cause, sizeof cause, "the model was measured with %s '%s', and here it is '%s'",
                    origin_name((enum origin_part)part), measured, here->origin[part]);
        TRY(refuse_or_warn(cause, is_forced, notes, err));
    }
    if (*site->name && !*site->path && strcmp(platform->origin[ORIGIN_FILESYSTEM], fs->name) != 0)
        note(notes, NOTE_WARNING, "[%s] has no path, so nothing shows that it is %s",
             shown(site->name).text, fs->name);
    else if (!has_origin && !*site->model)
        note(notes, NOTE_WARNING,
             "the model does not say where it was measured, so it is taken to be of %s",
             here->origin[ORIGIN_FILESYSTEM]);
    return SCAST_OK;
}

/* The fewest targets that keep one file's part on each within the cap; 1 if there is none. */
static double least_count(const struct pattern *pattern, const struct site_section *site)
{
    const double *value = pattern->value;
    double bytes = value[FEATURE_TOTALDATA];
    if (value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS)
        bytes /= value[FEATURE_PROCS];
    return site->max_bytes_per_target ? ceil(bytes / (double)site->max_bytes_per_target) : 1;
}

scast_status check_policy(uint32_t count, const struct pattern *pattern,
                          const struct site_section *site, const struct notes *notes,
                          scast_error *err)
{
    double least = least_count(pattern, site);
    struct phrase cap = size_shown((double)site->max_bytes_per_target);
    if (site->max_count && count > site->max_count)
        return FAIL(err, SCAST_EINPUT, "[%s] allows a count of %u at most, and this needs %u",
                    shown(site->name).text, site->max_count, count);
    if (count < least)
        return FAIL(err, SCAST_EINPUT,
                    "[%s] allows %s of one file on a target, so this needs a count of %.0f or more",
                    shown(site->name).text, cap.text, least);
    if (!is_known(least))
        note(notes, NOTE_WARNING,
             "[%s] allows %s of one file on a target; without the files' size that is not checked",
             shown(site->name).text, cap.text);
    return SCAST_OK;
}

scast_status prescribe(struct prescription *out, struct arena *arena, const struct model *model,
                       struct question question, const struct site_section *site, bool is_forced,
                       const struct notes *notes, scast_error *err)
{
    double least = fmin(fmax(least_count(&question.pattern, site), 1), MAX_COUNT);
    if (site->max_count && least > site->max_count)
        return check_policy((uint32_t)least, &question.pattern, site, notes, err);

    question.max_count = site->max_count;

    if (least > 1) {
        const struct axis *measured = &model->grid.counts;
        size_t offered = question.counts ? question.count_count : measured->length;
        uint32_t *counts = ARENA_NEW(arena, uint32_t, offered + 1);
        if (!counts)
            return FAIL_MEMORY(err);
        size_t kept = 0;
        for (size_t i = 0; i < offered; i++) {
            counts[kept] = question.counts ? question.counts[i] : (uint32_t)measured->value[i];
            kept += counts[kept] >= least &&
                    (!question.max_count || counts[kept] <= question.max_count);
        }
        counts[kept] = (uint32_t)least;
        question.counts = counts;
        question.count_count = size_max(kept, 1);
    }
    struct advice *advice = ARENA_NEW(arena, struct advice, 1);
    if (!advice)
        return FAIL_MEMORY(err);
    TRY(advise(advice, arena, model, &question, err));
    *out =
        (struct prescription){advice->chosen->striping, question.pattern, advice, question.schema};
    TRY(check_policy(out->striping.count, &question.pattern, site, notes, err));
    for (size_t i = 0; i < advice->open_count; i++)
        if (advice->open[i].matters)
            note(notes, NOTE_WARNING, "the advice depends on %s, which was not given",
                 question.schema->features[advice->open[i].feature].name);
    char cause[1024] = "the advice is outside what was measured";
    for (size_t i = 0; i < advice->outlier_count; i++)
        text_append(cause, sizeof cause, "%s %s", i ? ";" : ":", advice->outliers[i].reason.text);
    return advice->outlier_count > 0 ? refuse_or_warn(cause, is_forced, notes, err) : SCAST_OK;
}

/* The costliest output of the job, and if some lie in the directory, of those. */
static const struct group_advice *main_output(const struct log_advice *advice,
                                              const char *directory)
{
    const struct group_advice *best = NULL;
    bool is_best_inside = false;
    for (const struct group_advice *a = advice->groups; a < advice->groups + advice->count; a++) {
        bool is_inside = path_holds(directory, a->group->directory) > 0;
        if (a->group->is_input || is_inside < is_best_inside)
            continue;
        if (!best || is_inside > is_best_inside || a->group->seconds > best->group->seconds) {
            best = a;
            is_best_inside = is_inside;
        }
    }
    return best;
}

static const char NO_OUTPUT[] = "the log shows no output that matters, and a directory's layout "
                                "does nothing for files that exist";

static double io_share_of(const struct file_group *group)
{
    return group->run_share > 0 ? smaller(group->run_share, 0.99) : 0;
}

scast_status describe_main_output(struct prescription *out, const struct log_advice *advice,
                                  const struct schema *schema, const char *directory,
                                  scast_error *err)
{
    const struct group_advice *a = main_output(advice, directory);
    if (!a)
        return FAIL(err, SCAST_EINPUT, "%s", NO_OUTPUT);
    if (time_is_moot(a) || is_found(&a->findings, FINDING_SMALL_FILES))
        return FAIL(err, SCAST_EINPUT,
                    "the log gives no reason to stripe; 'stripecast advise' says why");
    *out = (struct prescription){
        {0}, group_pattern(a->group, schema), NULL, schema, io_share_of(a->group)};
    return SCAST_OK;
}

scast_status prescribe_for_log(struct prescription *out, struct arena *arena,
                               const struct log_advice *advice, const char *directory,
                               bool is_forced, const struct notes *notes, scast_error *err)
{
    const struct group_advice *a = main_output(advice, directory);
    if (!a || !a->advisor)
        return FAIL(err, SCAST_EINPUT, "%s", NO_OUTPUT);
    for (const struct group_advice *other = advice->groups; other < advice->groups + advice->count;
         other++)
        if (other->has_advised && !other->group->is_input &&
            other->group->largest != a->group->largest &&
            (!a->has_advised || other->advised.count != a->advised.count))
            note(notes, NOTE_WARNING, "%s needs a count of %u, and so a directory of its own",
                 shown(other->group->name).text, other->advised.count);
    note(notes, NOTE_NOTICE, "for %s: %s", shown(a->group->name).text, verdict_shown(a).text);

    const struct advisor *advisor = a->advisor;
    struct question question = advisor->question;
    question.pattern = a->answer.pattern;
    bool is_small = a->has_advised && is_found(&a->findings, FINDING_SMALL_FILES);
    if (is_small || (a->verdict == VERDICT_KEEP && a->current_from && !is_progressive_now(a))) {
        *out = (struct prescription){is_small ? a->advised : a->current, question.pattern, NULL,
                                     question.schema, io_share_of(a->group)};
        return check_policy(out->striping.count, &out->pattern, &advisor->site, notes, err);
    }
    if (is_found(&a->findings, FINDING_NO_MODEL))
        TRY(refuse_or_warn("the log's files were on another kind of file system than the model's; "
                           "describe the job with flags",
                           is_forced, notes, err));
    else if (!a->has_advised)
        TRY(refuse_or_warn(
            "the log gives no reason to change a layout; 'stripecast advise' says why", is_forced,
            notes, err));
    TRY(prescribe(out, arena, advisor->model, question, &advisor->site, is_forced, notes, err));
    out->io_share = io_share_of(a->group);
    return SCAST_OK;
}

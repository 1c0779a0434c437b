/* stripecast apply: gives a directory the advised layout, and saves the former one. */
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "fs/prune.h"
#include "fs/run_count.h"
#include "report/apply_report.h"

static struct apply_flags {
    struct context context;
    struct job_flags flags;
    struct site_request site;
    const char *encoding;
    struct layout count, layout; /* of no components if not given */
    bool dry_run, force, no_hints;
} options = {.flags = JOB_FLAGS_INIT};

static struct context *const context = &options.context;

static struct {
    struct job_plan plan;
    struct job_profile profile;
    struct run_count count;
} work;

#define AT(field) offsetof(struct apply_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_MODEL(AT(site.model)),
    OPTION_TARGET_COUNT(AT(site.targets)),
    OPTION("count", "N[:SIZE]", option_layout, AT(count),
           "set this count, instead of asking a model"),
    OPTION("layout", "LAYOUT", option_layout, AT(layout),
           "replace the whole layout: 4:1M or 4M=1,64M=4,16"),
    OPTION_DRY_RUN(AT(dry_run), "show the change, and make none"),
    OPTION_FORCE(AT(force)),
    OPTION("no-hints", NULL, option_switch, AT(no_hints), "write no MPI-IO hints"),
    OPTION_ENCODING(AT(encoding)),
    {0}};

static scast_status check_usage(struct layout *given, const char *log, scast_error *err)
{
    const struct job_description *job = &options.flags.job;
    if (context->line.operand_count < 1 ||
        context->line.operand_count > (options.flags.like ? 1 : 2))
        return FAIL(err, SCAST_EINVAL, "name one directory, and one Darshan log at most");
    if (options.count.count && options.layout.count)
        return FAIL(err, SCAST_EINVAL, "give --count or --layout, not both");
    if (given && (log || options.site.model || job->counts.length))
        return FAIL(err, SCAST_EINVAL, "--count and --layout need no model, log or --counts");
    if (given && !is_progressive(given) && given->components->striping.count == 0)
        return FAIL(err, SCAST_EINVAL, "a layout needs one target or more");
    if (!given && !log && !job->feature_count && !job->nodes)
        return FAIL(err, SCAST_EINVAL,
                    "describe the job with a Darshan log or with flags, or give --count");
    for (size_t i = 0; given && i < given->count; i++)
        if (!given->components[i].striping.stripe_size)
            given->components[i].striping.stripe_size = job->stripe_size;
    return SCAST_OK;
}

/* Flags may still describe the job, for the policy, the hints and the component to change. */
static scast_status accept_given(struct job_plan *plan, const struct layout *given,
                                 scast_error *err)
{
    TRY(job_plan_describe(plan, err));
    if (given == &options.layout || is_progressive(given))
        return job_plan_accept_whole(plan, given, err);
    (void)text_copy(plan->layout.pool, POOL_NAME_SIZE, given->components->pool);
    return job_plan_accept(plan, given->components->striping, err);
}

/* A script's undo after this must succeed and leave an earlier apply alone, just as after a run. */
static scast_status keep_layout(struct layout_change *out, struct directory *directory,
                                scast_error *err)
{
    sample_if_possible(&directory->now, directory);
    *out = (struct layout_change){.before = directory->now, .after = directory->now};
    if (options.dry_run)
        return SCAST_OK;
    directory_unlock(directory);
    TRY(run_count_open(&work.count, directory->path, true, err));
    return run_count_add(&work.count, options.site.fs, err);
}

static scast_status run(scast_error *err)
{
    const struct command_line *line = &context->line;
    const char *log = line->operand_count > 1 ? line->operands[1] : options.flags.like;
    struct layout *given = options.layout.count  ? &options.layout
                           : options.count.count ? &options.count
                                                 : NULL;
    TRY(check_usage(given, log, err));
    struct job_plan *plan = &work.plan;
    plan->arena = &context->arena;
    plan->job = &options.flags.job;
    plan->listing_seconds = INFINITY;
    plan->log = log ? &work.profile : NULL;
    plan->guards = (struct guards){.is_forced = options.force, .notes = &context->notes};
    TRY(job_plan_open(plan, &options.site, line->operands[0],
                      options.dry_run ? ACCESS_DRY : ACCESS_LOCKED, true, err));
    if (plan->site.section.mode == MODE_SHADOW)
        note(&context->notes, NOTE_NOTICE,
             "[%s] is in shadow mode, which holds for run and not for apply",
             shown(plan->site.section.name).text);
    if (log)
        TRY(load_log(&work.profile, context, log, &options.flags, options.encoding, err));
    TRY(given ? accept_given(plan, given, err) : job_plan_decide(plan, err));
    job_plan_review(plan, given != NULL);

    struct hint_request hints = job_plan_hints(plan);
    struct layout_change change;
    if (*plan->kept_because.text)
        TRY(keep_layout(&change, &plan->directory, err));
    else
        TRY(apply_layout(&change, &plan->directory, &plan->layout, options.no_hints ? NULL : &hints,
                         &plan->guards, err));
    report_change(&context->output, context->format,
                  &(struct change_report){.directory = &plan->directory,
                                          .change = &change,
                                          .guards = &plan->guards,
                                          .plan = plan});
    return SCAST_OK;
}

static void release(void)
{
    run_count_close(&work.count);
    job_plan_free(&work.plan);
    if (work.plan.directory.access == ACCESS_LOCKED)
        state_prune(work.plan.directory.state_folder, work.plan.directory.path);
    profile_free(&work.profile);
}

const struct command APPLY_COMMAND = {
    .name = "apply",
    .usage = "DIR [LOG] [-m MODEL] [OPTION...]",
    .summary = "Set a directory's layout to what is advised",
    .details =
        "The job is a Darshan log, or is described by flags. Of a progressive layout, only "
        "the part that will hold most of the job's data changes. The former layout is saved "
        "first, for undo. Files that exist keep theirs. Without a model it goes by rule. By rule, "
        "or outside what was measured, the layout stays unless a change is likely to pay.",
    .examples = "  stripecast apply out/ job.darshan -m site.model --nodes 16 --dry-run\n"
                "  stripecast apply out/ -m site.model --nodes 4 --procs 8 --reqsize 1M \\\n"
                "      --filestrategy shared-file --spatiality strided --totaldata 32M\n"
                "  stripecast apply out/ --count 4\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_JOB(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_FILE_SYSTEM(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

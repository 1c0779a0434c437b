/* stripecast run: sets the layout and the hints, and runs a job. */
#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/job_history.h"
#include "cli/run_outcome.h"
#include "cli/site_flags.h"
#include "fs/prune.h"
#include "fs/run_count.h"

static struct run_flags {
    struct context context;
    struct job_flags flags;
    struct site_request site;
    const char *encoding, *directory, *application;
    struct placed_names placed;
    double timeout;
    double io_share; /* 0 if not given */
    bool dry_run, force, no_hints, hold, keep;
} options = {.flags = JOB_FLAGS_INIT};

static struct context *const context = &options.context;

static struct job_setup setup;

static struct {
    struct job_profile profile;
    struct run_count count;
    size_t changes_at_start;
    bool is_applied;         /* by --keep */
    bool is_directory_found; /* in the history */
} work;

/* Of the time that the job may wait. The rest is for going on without the service. */
static const double SERVICE_SHARE = 0.35;

/* Of that time too, for counting the targets. */
static const double LISTING_SHARE = 0.25;

/* And for asking the service for a history. */
static const double HISTORY_SHARE = 0.2;

/* And of that. Waiting for the service, and creating files, stop so long before its end. */
static const double MARGIN_SHARE = 0.05;

/* Of that time. A log's DXT traces are passed over if they are larger, or no layout would be set.
 */
static const double TRACE_BYTES_PER_SECOND = 4 << 20;

static scast_status option_placed(void *field, const struct option_row *row, const char *text,
                                  scast_error *err)
{
    (void)row;
    return placed_names_add(field, text, err);
}

#define AT(field) offsetof(struct run_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_DIR(AT(directory)),
    OPTION_APP(AT(application), "whose history to go by (default: the command's)"),
    OPTION_MODEL(AT(site.model)),
    OPTION_TARGET_COUNT(AT(site.targets)),
    OPTION_SERVICE(AT(site.service)),
    OPTION("io-share", "SHARE", option_share, AT(io_share),
           "of the job's time that goes to I/O, such as 0.2", .min = 1),
    OPTION("placed-file", "NAME", option_placed, AT(placed),
           "create it with the layout; repeatable, may hold {rank}"),
    OPTION("timeout", "TIME", option_time, AT(timeout), "the job starts by then", .preset = "1s"),
    OPTION("keep", NULL, option_switch, AT(keep), "leave the layout after the job, as apply does"),
    OPTION("hold", NULL, option_switch, AT(hold),
           "for plugins: no command; the job lasts until input ends"),
    OPTION_DRY_RUN(AT(dry_run), "show the change, and set and run nothing"),
    OPTION_FORCE(AT(force)),
    OPTION("no-hints", NULL, option_switch, AT(no_hints), "write no MPI-IO hints"),
    OPTION_ENCODING(AT(encoding)),
    {0}};

static char **job_command(void)
{
    return context->line.operands + context->line.before_dashes;
}

/* `site` gets the section for the directory, or else for the working one. */
static bool goes_by_history(struct site *site)
{
    bool has_command = context->line.before_dashes < context->line.operand_count;
    return !options.flags.like &&
           (options.application || (has_command && job_is_undescribed(&options.flags.job))) &&
           site_open(site, &options.site, options.directory ? options.directory : ".", NULL) ==
               SCAST_OK &&
           (options.application || site_may_have_history(site));
}

static scast_status check_description(scast_error *err)
{
    const struct job_description *job = &options.flags.job;
    if (!options.directory)
        return FAIL(err, SCAST_EINVAL, "name the directory with --dir");
    if (!options.flags.like && !job->feature_count && !job->nodes)
        return FAIL(err, SCAST_EINVAL, "describe the job with --like LOG, or with flags");
    return SCAST_OK;
}

static scast_status check_usage(scast_error *err)
{
    if (context->line.before_dashes > 0)
        return FAIL(err, SCAST_EINVAL,
                    "'%s' is no option; a log follows --like, and the job's command --",
                    shown(context->line.operands[0]).text);
    const char *const inputs[] = {options.flags.like, options.flags.sacct, options.site.model,
                                  options.site.config};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i] &&
            (word_in(inputs[i], "- /dev/stdin") || file_descriptor_named(inputs[i]) == 0))
            return FAIL(err, SCAST_EINVAL,
                        "standard input belongs to the job, so name a file instead of '%s'",
                        inputs[i]);
    return goes_by_history(&setup.plan.site) ? SCAST_OK : check_description(err);
}

/* Without a run to go by, the flags must do. */
static scast_status recall_job(scast_error *err)
{
    struct job_history history;
    scast_error why;
    struct history_request request = {.site = &setup.plan.site,
                                      .job = &options.flags.job,
                                      .application = options.application,
                                      .command = job_command(),
                                      .directory = options.directory,
                                      .seconds = HISTORY_SHARE * options.timeout};
    if (load_history(&history, &context->arena, &request, &why) != SCAST_OK) {
        scast_status status = check_description(err);
        if (status != SCAST_OK)
            error_prefix(err, "%s; ", why.text);
        return status;
    }
    struct phrase run = past_job_shown(history.match);
    if (!options.directory && !history.directory)
        return FAIL(err, SCAST_EINVAL,
                    "%s does not show where this one writes; name the directory with --dir",
                    run.text);
    work.is_directory_found = !options.directory;
    text_append(setup.history, LINE_SIZE, "going by %s%s%s", run.text,
                options.directory ? "" : ", in ",
                options.directory ? "" : shown(history.directory).text);
    options.directory = options.directory ? options.directory : history.directory;
    setup.plan.past = history.match;
    return SCAST_OK;
}

static scast_status read_log(scast_error *err)
{
    struct job_flags *flags = &options.flags;
    flags->trace_budget = (uint64_t)ceil(TRACE_BYTES_PER_SECOND * options.timeout);
    TRY(load_log(&work.profile, context, flags->like, flags, options.encoding, err));
    double unread = flags->no_traces ? 0 : (double)work.profile.log->unread_trace_bytes;
    /* The counters show the order of requests nearly as well, but say nothing of the nodes. */
    bool has_nodes = work.profile.nodes_sureness == SURE_EXACT;
    if (unread > 0)
        note(&context->notes, has_nodes ? NOTE_NOTICE : NOTE_WARNING,
             "%s of DXT traces are too much for --timeout, so it goes by the log's counters%s",
             size_shown(unread).text, has_nodes ? "" : ", which lack the nodes; give --nodes");
    return SCAST_OK;
}

static double last_moment(const struct preparation *out)
{
    return out->deadline - MARGIN_SHARE * options.timeout;
}

static scast_status decide_on_job(struct preparation *out, scast_error *err)
{
    struct job_plan *plan = &setup.plan;
    struct job_lease *lease = &setup.lease;
    const char *log = options.flags.like;
    setup.wants_hints = !options.no_hints;
    setup.is_dry_run = options.dry_run;
    if (check_usage(err) != SCAST_OK) {
        /* The flags may fall short only because a broken configuration hides the history. */
        TRY(site_open(&plan->site, &options.site, NULL, err));
        return SCAST_EINVAL;
    }
    if (goes_by_history(&plan->site))
        TRY(recall_job(err));
    setup.typed_directory = options.directory;
    job_take_slurm_sizes(&options.flags.job, log || plan->past);
    plan->arena = &context->arena;
    plan->job = &options.flags.job;
    plan->listing_seconds = LISTING_SHARE * options.timeout;
    plan->log = log ? &work.profile : NULL;
    plan->guards = (struct guards){.is_forced = options.force, .notes = &context->notes};
    if (log)
        TRY(read_log(err));
    plan->directory.job = out->job;
    plan->directory.stop = &out->is_late;
    if (!preparation_reach(out, STAGE_DECIDING, NULL))
        return FAIL(err, SCAST_ELIMIT, "time ran out");
    TRY(job_plan_open(plan, &options.site, options.directory,
                      options.dry_run ? ACCESS_DRY : ACCESS_JOB, false, err));
    lease->io_share = options.io_share;
    lease->placed = &options.placed;
    lease->seconds = smaller(SERVICE_SHARE * options.timeout, last_moment(out) - clock_steady());
    scast_status status = job_lease_decide(lease, plan, err);
    out->lease.service = lease->service;
    out->lease.seconds = lease->grant.seconds;
    out->lease.id = lease->grant.lease;
    TRY(status);
    job_plan_review(plan, false);
    placed_files_plan(&setup.files, &options.placed, plan);
    return SCAST_OK;
}

static void place_files(const struct preparation *out)
{
    struct placed_files *files = &setup.files;
    placed_files_create(files, &setup.plan, &setup.lease.grant, last_moment(out));
    setup.is_misplaced = *files->failure.text || !files->created;
    text_append(setup.placed, LINE_SIZE, "; ");
    placed_files_describe(setup.placed, LINE_SIZE, files);
}

static void warn_after_job(struct preparation *out, const char *what, const scast_error *why)
{
    text_append(out->last_warning, LINE_SIZE, "%s%s: %s", *out->last_warning ? "; " : "", what,
                why->text);
}

/* What follows the change is not cut off when the job starts. */
static scast_status check_and_keep(struct preparation *out, scast_error *err)
{
    struct job_plan *plan = &setup.plan;
    struct job_layout *layout = &setup.layout;
    bool was_changed = layout->is_changed;
    plan->directory.fs.limits.stop = NULL;
    if (job_layout_check(layout, &plan->directory, &out->is_late, err) != SCAST_OK && was_changed &&
        !layout->is_changed)
        return SCAST_EIO;
    struct hint_request hints = job_plan_hints(plan);
    scast_error why;
    if (!options.keep || *layout->kept_for.text)
        return SCAST_OK;
    work.is_applied =
        job_layout_keep(&plan->directory, &plan->layout, options.no_hints ? NULL : &hints,
                        &plan->guards, &why) == SCAST_OK;
    if (!work.is_applied)
        warn_after_job(out, "the layout could not be kept", &why);
    return SCAST_OK;
}

static scast_status set_up_directory(struct preparation *out, scast_error *err)
{
    struct job_plan *plan = &setup.plan;
    if (!preparation_reach(out, STAGE_SETTING, NULL))
        return FAIL(err, SCAST_ELIMIT, "time ran out");
    scast_status status =
        job_layout_take(&setup.layout, &plan->directory, &plan->layout, &plan->guards, err);
    if (options.placed.count) {
        struct outcome *so_far =
            status == SCAST_OK ? describe_hold(&setup) : describe_failure(&setup, err);
        text_append(so_far->line, LINE_SIZE, "; placed files may be missing");
        if (preparation_reach(out, STAGE_PLACING, so_far))
            place_files(out);
    }
    if (status == SCAST_OK || setup.files.created)
        job_lease_book(&out->lease, &setup.lease, plan, &setup.files);
    TRY(status);
    (void)preparation_reach(out, STAGE_CHECKING, describe_hold(&setup));
    status = check_and_keep(out, err);
    if (status != SCAST_OK && !setup.layout.is_in_doubt)
        plan->directory.now = setup.layout.change.saved.former;
    job_lease_book(&out->lease, &setup.lease, plan, &setup.files);
    if (status != SCAST_OK && out->is_late)
        warn_after_job(out, "the layout failed its check after the job had started", err);
    TRY(status);
    if (!out->is_late) /* the hints of a job that runs stay as they are */
        (void)preparation_reach(out, STAGE_DONE, describe_hold(&setup));
    return SCAST_OK;
}

/* It holds the directory all the same, or the next job could change the layout under it. */
static scast_status hold_unchanged(struct preparation *out, scast_error *err)
{
    struct job_plan *plan = &setup.plan;
    if (!preparation_reach(out, STAGE_SETTING, NULL))
        return FAIL(err, SCAST_ELIMIT, "time ran out");
    TRY(job_layout_take(&setup.layout, &plan->directory, NULL, &plan->guards, err));
    /* The service has booked the lasting layout, and knows how many targets "all" are. */
    bool is_booked = setup.lease.grant.lease && !*setup.layout.kept_for.text;
    job_lease_book(&out->lease, &setup.lease, plan, is_booked ? NULL : &setup.files);
    if (preparation_reach(out, STAGE_CHECKING, describe_kept(&setup)) &&
        job_layout_check(&setup.layout, &plan->directory, &out->is_late, NULL) == SCAST_OK)
        (void)preparation_reach(out, STAGE_DONE, describe_kept(&setup));
    return SCAST_OK;
}

static void release_directory(struct preparation *out)
{
    struct layout_change change;
    scast_error why;
    setup.plan.directory.fs.limits.stop = NULL;
    if (job_layout_release(&change, &setup.plan.directory, false, &why) != SCAST_OK)
        warn_after_job(out, "the layout was not taken back", &why);
}

static void settle(struct preparation *out)
{
    scast_error error;
    scast_status status = decide_on_job(out, &error);
    bool is_dry = options.dry_run || setup.plan.site.section.mode == MODE_SHADOW ||
                  setup.lease.grant.is_shadow;
    bool is_kept = *setup.plan.kept_because.text != '\0';
    if (status == SCAST_OK && !is_dry)
        status = is_kept ? hold_unchanged(out, &error) : set_up_directory(out, &error);
    else if (status == SCAST_OK && !options.dry_run)
        job_lease_book(&out->lease, &setup.lease, &setup.plan,
                       is_kept && !setup.lease.grant.lease ? &setup.files : NULL);
    out->lease.is_settled = true;
    if (status == SCAST_OK && !is_dry)
        return;
    (void)preparation_reach(out, STAGE_DONE,
                            status != SCAST_OK ? describe_failure(&setup, &error)
                            : is_kept          ? describe_kept(&setup)
                                               : describe_dry_run(&setup));
    /* A change that is in doubt is looked at after the job, which gives it time to arrive. */
    if (!setup.layout.is_in_doubt)
        release_directory(out);
}

/* A failure here does not concern the job. */
static void count_run(struct preparation *out)
{
    (void)out;
    struct run_count *count = &work.count;
    if (run_count_open(count, options.directory, true, NULL) == SCAST_OK &&
        run_count_add(count, options.site.fs, NULL) == SCAST_OK)
        work.changes_at_start = count->changes;
    else
        work.changes_at_start = SIZE_MAX;
    run_count_close(count);
}

static void recount_run(struct preparation *out)
{
    (void)out;
    struct run_count *count = &work.count;
    bool is_behind = run_count_open(count, options.directory, false, NULL) == SCAST_OK &&
                     count->changes > work.changes_at_start;
    run_count_close(count);
    if (is_behind && run_count_open(count, options.directory, true, NULL) == SCAST_OK)
        (void)run_count_move_up(count, work.changes_at_start, NULL);
    run_count_close(count);
}

/* With --keep, undo takes back the change itself, so only a run that made none is counted. The
 * process that prepares knows that, unless it never got to the directory. */
static void count_if_unprepared(struct preparation *out)
{
    if (out->stage == STAGE_STARTING)
        count_run(out);
}

static void do_nothing(struct preparation *out)
{
    (void)out;
}

static bool is_counted(void)
{
    return options.directory && !options.dry_run;
}

static void finish(struct preparation *out)
{
    const struct directory *directory = &setup.plan.directory;
    release_directory(out);
    if (directory->access == ACCESS_JOB)
        state_prune(directory->state_folder, directory->path);
}

static void prepare(struct preparation *out)
{
    settle(out);
    if ((options.keep || work.is_directory_found) && is_counted() && !work.is_applied)
        count_run(out);
    /* This process stays for as long as the job does, and its memory counts as the job's. */
    advisors_free(&setup.plan.advisors);
    profile_free(&work.profile);
}

static struct supervisor_options supervision(const scast_error *mistake)
{
    struct task count = !is_counted()  ? (struct task){0}
                        : options.keep ? (struct task){do_nothing, count_if_unprepared}
                                       : (struct task){count_run, recount_run};
    return (struct supervisor_options){.prepare = {prepare, finish},
                                       .count = count,
                                       .mistake = mistake ? mistake->text : NULL,
                                       .directory = options.directory,
                                       .timeout = options.timeout,
                                       .quiet = context->quiet};
}

static int start_job(const scast_error *mistake)
{
    struct supervisor_options supervisor = supervision(mistake);
    int status = supervise_job(&supervisor, options.dry_run ? NULL : job_command());
    /* A dry run is there to check the line, so a mistake in it must show. */
    return options.dry_run && (mistake || check_usage(NULL) != SCAST_OK) ? EXIT_USAGE : status;
}

/* Without a job's command. */
static scast_status run(scast_error *err)
{
    if (context->line.operand_count > 0 || options.dry_run)
        TRY(check_usage(err));
    if (!options.hold && !options.dry_run)
        return FAIL(err, SCAST_EINVAL, "end the line with -- and the job's command");
    struct supervisor_options supervisor = supervision(NULL);
    if (options.dry_run)
        (void)supervise_job(&supervisor, NULL);
    else
        supervise_for_plugin(&supervisor, &context->output);
    return SCAST_OK;
}

const struct command RUN_COMMAND = {
    .name = "run",
    .usage = "[--dir DIR] [--like LOG] [OPTION...] -- COMMAND...",
    .summary = "Set the layout and the hints, and run a job",
    .details =
        "Without a log or flags it goes by the application's earlier runs, where the site keeps "
        "them. "
        "It asks the service, or else the model or the rule, and ends as the job does. Whatever "
        "fails, the job starts, and a line says what was set. The layout is taken back when the "
        "last job in the directory ends.",
    .examples = "  stripecast run -- srun ./app\n"
                "  stripecast run --dir out/ --like last.darshan -- srun ./app\n"
                "  stripecast run --dir out/ --filestrategy shared-file --spatiality strided \\\n"
                "      --reqsize 1M --totaldata 64G -- srun ./app\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_JOB(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_FILE_SYSTEM(AT(site)),
               COMMON_OPTIONS_BUT_FORMAT},
    .run = run,
    .start_job = start_job};

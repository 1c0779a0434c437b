/* stripecast run: sets the layout and the hints, and runs a job. */
#include <string.h>

#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "cli/supervisor.h"
#include "lease/job_lease.h"

static struct run_flags {
    struct context context;
    struct job_flags flags;
    struct site_request site;
    const char *encoding, *directory, *placed_file;
    double timeout;
    double io_share; /* 0 if not given */
    bool dry_run, force, no_hints, hold;
} options = {.flags = JOB_FLAGS_INIT};

static struct context *const context = &options.context;

static struct {
    struct job_plan plan;
    struct job_lease lease;
    struct job_profile profile;
    struct layout_change change;
} work;

/* Of the time that the job may wait. The rest is for going on without the service. */
static const double SERVICE_SHARE = 0.35;

#define AT(field) offsetof(struct run_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_DIR(AT(directory)),
    OPTION_MODEL(AT(site.model)),
    OPTION_SERVICE(AT(site.service)),
    OPTION("io-share", "SHARE", option_share, AT(io_share),
           "of the job's time that goes to I/O, such as 0.2", .min = 1),
    OPTION("placed-file", "NAME", option_text, AT(placed_file),
           "create it on targets that the service names"),
    OPTION("timeout", "TIME", option_time, AT(timeout), "the job starts by then", .preset = "1s"),
    OPTION("hold", NULL, option_switch, AT(hold),
           "for plugins: no command; keep the lease until input ends"),
    OPTION_DRY_RUN(AT(dry_run), "show the change, and set and run nothing"),
    OPTION_FORCE(AT(force)),
    OPTION("no-hints", NULL, option_switch, AT(no_hints), "write no MPI-IO hints"),
    OPTION_ENCODING(AT(encoding)),
    {0}};

static scast_status check_usage(scast_error *err)
{
    const struct job_description *job = &options.flags.job;
    if (context->line.before_dashes > 0)
        return FAIL(err, SCAST_EINVAL,
                    "'%s' is no option; a log follows --like, and the job's command --",
                    shown(context->line.operands[0]).text);
    if (!options.directory)
        return FAIL(err, SCAST_EINVAL, "name the directory with --dir");
    if (!options.flags.like && !job->feature_count && !job->nodes)
        return FAIL(err, SCAST_EINVAL, "describe the job with --like LOG, or with flags");
    return options.placed_file && strchr(options.placed_file, '/')
               ? FAIL(err, SCAST_EINVAL,
                      "--placed-file is a name in the directory, without a slash")
               : SCAST_OK;
}

static scast_status decide_on_job(struct preparation *out, scast_error *err)
{
    struct job_plan *plan = &work.plan;
    struct job_lease *lease = &work.lease;
    const char *log = options.flags.like;
    TRY(check_usage(err));
    job_take_slurm_sizes(&options.flags.job, log != NULL);
    plan->arena = &context->arena;
    plan->job = &options.flags.job;
    plan->log = log ? &work.profile : NULL;
    plan->guards = (struct guards){.is_forced = options.force, .notes = &context->notes};
    TRY(job_plan_open(plan, &options.site, options.directory, true, false, err));
    if (log)
        TRY(load_log(&work.profile, context, log, &options.flags, options.encoding, err));
    lease->io_share = options.io_share;
    lease->is_placed = options.placed_file &&
                       check_placeable(&plan->directory, options.placed_file, NULL) == SCAST_OK;
    lease->seconds = SERVICE_SHARE * options.timeout;
    scast_status status = job_lease_decide(lease, plan, err);
    out->service = lease->service;
    out->lease_seconds = lease->grant.seconds;
    out->lease = lease->grant.lease;
    out->is_warning = lease->has_failed;
    if (status == SCAST_OK)
        job_plan_review(plan, false);
    return status;
}

/* Ends the line with who decided. */
static void add_source(char line[LINE_SIZE])
{
    const struct grant *grant = &work.lease.grant;
    if (!grant->lease)
        text_append(line, LINE_SIZE, " (from the model alone%s%s)",
                    work.lease.has_failed ? "; " : "",
                    work.lease.has_failed ? work.lease.failure.text : "");
    else
        text_append(line, LINE_SIZE, " (lease %llu%s)", (unsigned long long)grant->lease,
                    grant->alone_count != grant->striping.count
                        ? phrase_of("; alone it would get %u", grant->alone_count).text
                        : "");
}

static void place_file(struct preparation *out)
{
    struct phrase name = shown(options.placed_file);
    const char *targets;
    scast_error why;
    if (job_lease_place_file(&targets, &work.lease, &work.plan, options.placed_file, &why) ==
        SCAST_OK) {
        text_append(out->line, LINE_SIZE, "; %.80s is on target%s %.100s", name.text,
                    plural(work.lease.grant.striping.count), targets);
    } else {
        out->is_warning = true;
        text_append(out->line, LINE_SIZE, "; %.80s was not placed: %.150s", name.text, why.text);
    }
}

static scast_status set_up_directory(struct preparation *out, scast_error *err)
{
    struct job_plan *plan = &work.plan;
    struct hint_files files = {0};
    struct words variables = {.arena = &context->arena};
    if (!options.no_hints) {
        struct hints hints;
        TRY(job_plan_hints(&hints, &files, plan, err));
        hint_variables(&variables, &hints, plan->directory.path, environment("MPICH_MPIIO_HINTS"));
    }
    out->stage = STAGE_SETTING;
    TRY(apply_among_siblings(&work.change, &plan->directory, &plan->layout, &files, &plan->guards,
                             err));
    out->keeps_lease = true;
    out->stage = STAGE_SET;
    plan->directory.now = work.change.after;
    bool has_hints = work.change.has_hints && !context->arena.failed;
    for (size_t i = 0, size = 0; has_hints && i < variables.count; i++)
        if (text_copy(out->variables + size, VARIABLES_SIZE - 1 - size, variables.list[i]))
            size += strlen(variables.list[i]) + 1;
    text_append(out->line, LINE_SIZE, "%s %s, %s MPI-IO hints",
                work.change.is_changed ? "set" : "kept", found_shown(&work.change.after).text,
                has_hints ? "and set the" : "without");
    add_source(out->line);
    if (options.placed_file)
        place_file(out);
    return SCAST_OK;
}

/* Its process ends right after, so it frees nothing. */
static void prepare(struct preparation *out)
{
    scast_error error;
    scast_status status = decide_on_job(out, &error);
    bool is_shadow = work.plan.site.section.mode == MODE_SHADOW || work.lease.grant.is_shadow;
    if (status == SCAST_OK && (is_shadow || options.dry_run)) {
        struct layout layout = layout_requested(&work.plan.layout, &work.plan.directory.now);
        uint32_t count = work.plan.layout.striping.count;
        out->keeps_lease = !options.dry_run;
        text_append(out->line, LINE_SIZE, "%s: nothing was set; it would be %s",
                    options.dry_run ? "dry run" : "shadow mode",
                    is_progressive(&layout) ? layout_shown(&layout).text
                                            : phrase_of("%u target%s", count, plural(count)).text);
        add_source(out->line);
    } else if (status != SCAST_OK || set_up_directory(out, &error) != SCAST_OK) {
        out->is_warning = true;
        text_append(out->line, LINE_SIZE, "%s: %s",
                    work.change.is_in_doubt ? LAYOUT_IN_DOUBT : NOTHING_SET, error.text);
    }
    out->stage = STAGE_DONE;
}

static struct supervisor_options supervision(const scast_error *mistake)
{
    return (struct supervisor_options){.prepare = prepare,
                                       .mistake = mistake ? mistake->text : NULL,
                                       .directory = options.directory,
                                       .timeout = options.timeout,
                                       .quiet = context->quiet};
}

static int start_job(const scast_error *mistake)
{
    struct supervisor_options supervisor = supervision(mistake);
    int status = supervise_job(
        &supervisor, options.dry_run ? NULL : context->line.operands + context->line.before_dashes);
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
    supervise_for_plugin(&supervisor, &context->output);
    return SCAST_OK;
}

const struct command RUN_COMMAND = {
    .name = "run",
    .usage = "--dir DIR [--like LOG] [OPTION...] -- COMMAND...",
    .summary = "Set the layout and the hints, and run a job",
    .details =
        "It asks the service, or else the model, and ends as the job does. Whatever fails, the job "
        "starts, and a line says what was set. The layout stays, and undo takes it back.",
    .examples = "  stripecast run --dir out/ --like last.darshan -- srun ./app\n"
                "  stripecast run --dir out/ --filestrategy shared-file --spatiality strided \\\n"
                "      --reqsize 1M --totaldata 64G -- srun ./app\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_JOB(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_FILE_SYSTEM(AT(site)),
               COMMON_OPTIONS_BUT_FORMAT},
    .run = run,
    .start_job = start_job};

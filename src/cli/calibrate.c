/* stripecast calibrate: measures a file system, checks a model against it, or replays recorded
 * runs. */
#include <string.h>

#include "advise/advisors.h"
#include "advise/origin.h"
#include "base/file.h"
#include "cli/campaign_flags.h"
#include "cli/commands.h"
#include "cli/editable_output.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "cli/table_flags.h"
#include "report/calibrate_report.h"
#include "table/table.h"

static struct calibrate_flags {
    struct context context;
    struct campaign_request request;
    struct table_options table;
    const char *output, *replay;
    bool force;
} options = {.request = CAMPAIGN_REQUEST_INIT};

static struct context *const context = &options.context;

static struct {
    struct campaign campaign;
    struct curve_set space;
    struct advisors advisors;
    struct measurements runs;
    struct curve_set curves;
} work;

enum { CHECK_SECONDS = 300 };

/* The groups of options that a replay does not take. */
enum { FIRST_LIVE_GROUP = 2, END_OF_LIVE_GROUPS = 5 };

#define AT(field) offsetof(struct calibrate_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "FILE", "the table to write (default calibration.csv)"),
    OPTION("full", NULL, option_switch, AT(request.is_full),
           "every pattern and count in turn, in random order"),
    OPTION("repeats", "N", option_whole, AT(request.repeats),
           "of each, at most (default 10; 3 if full)", .min = 1, .max = 1000),
    OPTION("replay", "FILE", option_input, AT(replay), "draw from recorded runs, instead of DIR"),
    OPTION_TRAINED_TOLERANCE(AT(request.tolerance)),
    {0}};

static scast_status option_compared(void *field, const struct option_row *row, const char *text,
                                    scast_error *err)
{
    struct compared_layouts *layouts = field;
    if (layouts->count == MAX_COMPARED_LAYOUTS)
        return FAIL(err, SCAST_EINVAL, "the limit is %d layouts", MAX_COMPARED_LAYOUTS);
    struct compared_layout *next = &layouts->list[layouts->count++];
    next->is_current = text_same_but_for_case(text, "current");
    if (next->is_current)
        return SCAST_OK;
    TRY(option_layout(&next->layout, row, text, err));
    return last_component(&next->layout)->striping.count > 0
               ? SCAST_OK
               : FAIL(err, SCAST_EINVAL, "a layout needs one target or more");
}

static const struct option_row OWN_LIVE_OPTIONS[] = {
    OPTION("more", "TIME", option_time, AT(request.more),
           "go on for this much longer, as from cron"),
    OPTION("pause", "TIME", option_time, AT(request.pause),
           "at first, when it is busy; 0 for never", .min = -1, .preset = "30s"),
    OPTION("max-objects", "N", option_whole, AT(request.max_objects),
           "files times stripes of a run (default 16384)", .min = 1, .max = 1e12),
    OPTION("check", NULL, option_switch, AT(request.is_check),
           "say whether a model has gone stale"),
    OPTION("model", "MODEL", option_text, AT(request.site.model), "to check", .letter = 'm'),
    OPTION("force", NULL, option_switch, AT(force), "check a model that names another place"),
    OPTION("ppn", "N", option_whole, AT(request.ppn), "processes per node, at most", .min = 1,
           .max = 1e6),
    OPTION("space", "FILE|paper", option_text, AT(request.space),
           "the patterns and counts to choose from"),
    OPTION("counts", "LIST", option_counts, AT(request.counts),
           "instead of the space's, such as 1,2,4"),
    OPTION("stripe-size", "SIZE", option_size, AT(request.stripe_size),
           "instead of the space's or the directory's"),
    OPTION("layout", "LAYOUT", option_compared, AT(request.layouts),
           "compare with the counts: 4M=1,16, or current"),
    OPTION("direct", NULL, option_switch, AT(request.launcher.is_direct),
           "POSIX runs bypass the page cache"),
    OPTION("verify", NULL, option_switch, AT(request.launcher.verifies),
           "read back and check all data"),
    OPTION("no-scan", NULL, option_switch, AT(request.no_scan), "do not time single targets first"),
    {0}};

/* Each run gets a line of its own, so that a batch job's log has them too. */
static scast_status show_trial(const struct campaign *campaign, scast_error *err)
{
    (void)err;
    struct buffer line = {0};
    write_progress(&line, campaign);
    if (!line.failed)
        print_line(context, line.text);
    buffer_free(&line);
    return SCAST_OK;
}

static scast_status check_model(struct campaign *c, scast_error *err)
{
    if (options.output || options.request.space || options.request.counts.length ||
        options.request.stripe_size || options.request.layouts.count || options.request.more > 0)
        return FAIL(
            err, SCAST_EINVAL,
            "--check repeats runs of the model's own, so it takes no -o, --space, --counts, "
            "--stripe-size, --layout or --more");
    TRY(advisors_load_at(&work.advisors, &c->site, c->directory, NULL, err));
    const struct model *model = work.advisors.list->model;
    const struct platform *measured = &model->platform;
    options.request.is_placed |= strstr(measured->origin[ORIGIN_MECHANISM], "placed") != NULL;
    catch_signals(c);
    TRY(campaign_prepare(c, err));
    TRY(check_model_fits(measured, &c->platform, c->fs, &c->site,
                         &(struct guards){.is_forced = options.force, .notes = &context->notes},
                         err));
    TRY(staleness_space(&work.space, &context->arena, model, &c->resources, err));
    c->budget.seconds = options.request.seconds > 0 ? options.request.seconds : CHECK_SECONDS;
    c->after_trial = show_trial;
    TRY(campaign_start(c, &work.space, NULL, err));
    if (options.request.is_dry) {
        report_campaign_estimate(&context->output, context->format, c, NULL);
        return SCAST_OK;
    }
    begin_campaign(c, "run");
    TRY(campaign_run(c, err));
    TRY(campaign_outcome(c, err));
    struct staleness staleness;
    staleness_judge(&staleness, &c->planner);
    report_staleness(&context->output, context->format, &staleness, c);
    TRY(print_buffer(&context->output, err));
    if (staleness.verdict == MODEL_UNDECIDED)
        return FAIL(err, SCAST_EINPUT, "it could not be decided whether the model is stale");
    return staleness.verdict == MODEL_STALE ? FAIL(err, SCAST_EINPUT, "the model is stale")
                                            : SCAST_OK;
}

static scast_status keep_trial(const struct campaign *campaign, scast_error *err)
{
    TRY(show_trial(campaign, err));
    return campaign_table_save(options.output, &campaign->journal, err);
}

static scast_status measure(struct campaign *c, scast_error *err)
{
    if (options.request.site.model)
        return FAIL(err, SCAST_EINVAL, "-m needs --check");
    if (options.request.layouts.count && options.request.is_placed)
        return FAIL(err, SCAST_EINVAL,
                    "--layout is set on the directory, so it does not compare with --placed runs");
    options.output = options.output ? options.output : "calibration.csv";
    struct words journal = {.arena = &context->arena};
    words_add(&journal, "%s.journal", options.output);
    TRY_MEMORY(!context->arena.failed, err);
    if (file_is_stream(options.output))
        return FAIL(err, SCAST_EINPUT,
                    "the table is rewritten after each run, so -o must name a file; "
                    "--format csv prints it");
    if (file_has_content(options.output) && !file_has_content(journal.list[0]))
        return FAIL(err, SCAST_EINPUT,
                    "%s exists, and has no journal to resume from; choose another table with -o",
                    shown(options.output).text);
    TRY(file_check_replaceable(options.output, err));
    options.request.compares_own_layout = !options.request.space && !options.request.is_placed;
    catch_signals(c);
    TRY(campaign_prepare(c, err));
    c->resources.has_hdf5 = !options.request.space && probe_has_hdf5(c->launcher, &c->arena);
    TRY(space_load(&work.space, &context->arena, options.request.space, &c->resources, &c->platform,
                   &context->notes, err));
    c->after_trial = keep_trial;
    TRY(campaign_start(c, &work.space, journal.list[0], err));
    if (options.request.is_dry) {
        report_campaign_estimate(&context->output, context->format, c,
                                 space_text(&context->arena, options.request.space, &c->resources));
        return SCAST_OK;
    }
    begin_campaign(c, "run");
    TRY(campaign_table_check(options.output, &c->journal, err));
    TRY(campaign_table_save(options.output, &c->journal, err));
    TRY(campaign_run(c, err));
    /* The report comes before any error, since what was measured is good in any case. */
    if (c->planner.results.run_count > 0)
        report_campaign(&context->output, context->format, c, options.output);
    TRY(print_buffer(&context->output, err));
    return campaign_outcome(c, err);
}

/* A table of drawn runs looks like any table of measurements, but has only rows of the recording.
 */
static scast_status save_drawn_runs(const struct replay *replay, scast_error *err)
{
    struct replay all = {.runs =
                             ARENA_NEW(&context->arena, const struct run *, work.runs.run_count)};
    TRY_MEMORY(all.runs, err);
    for (; all.count < work.runs.run_count; all.count++)
        all.runs[all.count] = &work.runs.runs[all.count];
    struct buffer recording = {0};
    struct buffer table = {0};
    write_drawn_runs(&recording, &all, &work.runs);
    write_drawn_runs(&table, replay, &work.runs);
    scast_status status = save_editable(&table, &recording, options.output, err);
    buffer_free(&recording);
    return status;
}

static scast_status replay_runs(scast_error *err)
{
    const char *live_flag = NULL;
    for (size_t group = FIRST_LIVE_GROUP; group < END_OF_LIVE_GROUPS && !live_flag; group++)
        live_flag = context->line.given[group];
    options.table.all_targets = options.request.targets;
    if (context->line.operand_count > 0 || live_flag)
        return FAIL(err, SCAST_EINVAL, "--replay touches no file system, so it takes no %s%s",
                    live_flag ? "--" : "directory", live_flag ? live_flag : "");
    if (!options.output && context->format != FORMAT_CSV)
        return FAIL(err, SCAST_EINVAL,
                    "name the table to write with -o FILE, or print it with --format csv");
    if (options.output)
        TRY(check_output(context, options.output, OUTPUT_DRAWN_RUNS, "-o", options.replay, err));
    TRY(table_load_runs(&work.runs, &options.replay, 1, &options.table, &context->notes, err));
    TRY(curves_build(&work.curves, &context->arena, &work.runs, err));

    struct plan_options plan = {.tolerance = options.request.tolerance,
                                .seed = context->seed,
                                .is_full = options.request.is_full,
                                .repeats =
                                    options.request.repeats ? options.request.repeats : SIZE_MAX};
    struct replay replay;
    TRY(replay_campaign(&replay, &context->arena, &work.runs, &work.curves, plan,
                        budget_requested(&options.request), err));
    if (options.output)
        TRY(save_drawn_runs(&replay, err));
    report_replay(&context->output, context->format, &replay, &work.runs);
    return SCAST_OK;
}

static scast_status run(scast_error *err)
{
    if (!has_limit(&options.request) && !options.request.is_full && !options.request.is_check)
        return FAIL(err, SCAST_EINVAL,
                    "give a limit, such as --budget 4h, --more 40min, --max-runs or --max-bytes; "
                    "or --full");
    if (options.replay)
        return replay_runs(err);
    if (options.table.rule_count > 0)
        return FAIL(err, SCAST_EINVAL, "the flags for reading tables need --replay FILE");
    TRY(open_campaign(&work.campaign, &options.request, context, err));
    return options.request.is_check ? check_model(&work.campaign, err)
                                    : measure(&work.campaign, err);
}

static void release(void)
{
    campaign_free(&work.campaign);
    advisors_free(&work.advisors);
    measurements_free(&work.runs);
}

const struct command CALIBRATE_COMMAND = {
    .name = "calibrate",
    .usage = "DIR --budget TIME [-o OUT.csv] [OPTION...]",
    .summary = "Measure a file system within a budget",
    .details =
        "It runs stripecast-probe in a folder of its own in DIR, chooses each run by what the "
        "others showed, and leaves a table to train on. After a kill, the same command resumes.",
    .examples = "  stripecast calibrate /scratch/me --budget 4h --dry-run\n"
                "  stripecast calibrate /scratch/me --budget 4h -o runs.csv\n"
                "  stripecast calibrate /scratch/me --more 40min -o runs.csv\n"
                "  stripecast calibrate /scratch/me --budget 5h -o runs.csv --layout 4M=1,16\n"
                "  stripecast calibrate /scratch/me --check -m site.model\n"
                "  stripecast calibrate --replay runs.csv --max-runs 100 -o drawn.csv\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_BUDGET(AT(request)),
               [FIRST_LIVE_GROUP] = {.title = "On the file system", .rows = OWN_LIVE_OPTIONS},
               OPTIONS_FOR_CAMPAIGN(AT(request)),
               OPTIONS_FOR_FILE_SYSTEM(AT(request.site)),
               [END_OF_LIVE_GROUPS] = OPTIONS_FOR_RUNS(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

/* stripecast advise: why a logged job was slow, or the count for one that flags or a table
 * describe. */
#include <stdlib.h>
#include <string.h>

#include <stripecast/stripecast.h>

#include "advise/decide.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/job_history.h"
#include "cli/pattern_answers.h"
#include "cli/site_flags.h"
#include "cli/table_flags.h"
#include "lease/load_client.h"
#include "output/html.h"
#include "report/advice_report.h"
#include "report/history_report.h"
#include "report/job_page.h"
#include "report/log_advice_report.h"
#include "table/table.h"

static struct advise_flags {
    struct context context;
    struct job_flags flags;
    struct site_request site;
    struct table_options table;
    const char *patterns, *directory, *page, *application;
} options = {.flags = JOB_FLAGS_INIT};

static struct context *const context = &options.context;

static struct {
    struct advisors advisors;
    struct job_profile profile;
    struct pattern_list patterns;
} work;

static const double SERVICE_SECONDS = 5;
static const double LOAD_SECONDS = 0.5;

#define AT(field) offsetof(struct advise_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION("patterns", "FILE", option_input, AT(patterns),
           "many jobs, one a row; flags fill its gaps"),
    OPTION_APP(AT(application), "in place of a log: go by your earlier runs of it"),
    OPTION_MODEL(AT(site.model)),
    OPTION_TARGET_COUNT(AT(site.targets)),
    OPTION("explain", NULL, option_switch, AT(flags.job.explains),
           "what moved the answer, and what would alter it"),
    OPTION_CURRENT(AT(flags.job.current), "the layout now"),
    OPTION_DIR(AT(directory)),
    OPTION_SHOWN_FS(AT(site.fs.type)),
    OPTION_OUTPUT(AT(page), "PAGE.html", "also write a page on the log's job"),
    OPTION("format", "text|json|csv|markdown", option_choice, AT(context.format),
           "markdown is a reply to the job's owner", .preset = "text"),
    {0}};

/* The advice stands without the load, so a failure is only told. */
static void add_present_load(const struct advisor *asked)
{
    struct advisor *advisor = NULL;
    for (size_t i = 0; i < work.advisors.count; i++)
        advisor = &work.advisors.list[i] == asked ? &work.advisors.list[i] : advisor;
    if (!advisor || advisor_is_rule(advisor) || !model_has_curves(advisor->model))
        return;
    struct site site = {.request = &options.site, .section = advisor->site};
    bool is_named = *site.section.monitor_state || *site.section.service.text;
    /* The environment names one service, which cannot be that of several file systems. */
    if (!site_may_have_history(&site) || (!is_named && work.advisors.count > 1))
        return;
    (void)site_locate_config(site.config, &options.site); /* without one, no section names any */
    struct present_load *load = ARENA_NEW(&context->arena, struct present_load, 1);
    struct load_source source;
    scast_error why = {.text = "out of memory"};
    if (load && load_source_of(&source, &site, LOAD_SECONDS, &why) == SCAST_OK &&
        ask_present_load(load, &context->arena, &source, &why) == SCAST_OK)
        advisor->load = load;
    else
        note(&context->notes, NOTE_NOTICE, "the seconds leave out the present load: %s", why.text);
}

static scast_status save_page(const struct log_advice *advice, scast_error *err)
{
    struct buffer html = {0};
    report_job_page(&html, &work.profile, advice, scast_version());
    TRY(save_buffer(&html, options.page, err));
    note(&context->notes, NOTE_NOTICE, "wrote %s", shown(options.page).text);
    return SCAST_OK;
}

static scast_status advise_on_log(const char *path, scast_error *err)
{
    const struct schema *schema;
    struct log_advice advice;
    if (options.page)
        TRY(check_output(context, options.page, OUTPUT_PAGE, "-o", NULL, err));
    options.flags.keeps_heat = options.page != NULL;
    TRY(advisors_load(&work.advisors, &options.site, options.directory, &options.flags.job,
                      ANY_MODELS_OR_RULE, err));
    TRY(load_log(&work.profile, context, path, &options.flags, options.table.encoding, err));
    TRY(advise_log(&advice, &context->arena, &work.profile, &work.advisors, false, err));
    for (size_t i = 0; i < advice.count && context->format != FORMAT_MARKDOWN; i++) {
        size_t first = 0;
        while (advice.groups[first].advisor != advice.groups[i].advisor)
            first++;
        if (first == i && advice.groups[i].advisor)
            add_present_load(advice.groups[i].advisor);
    }
    TRY(make_log_schema(&schema, context, err));
    report_log_advice(&context->output, context->format, options.flags.job.explains, &work.profile,
                      &advice, schema);
    return options.page ? save_page(&advice, err) : SCAST_OK;
}

/* All are checked before anything is printed. */
static scast_status complete_patterns(const struct pattern_list *list,
                                      const struct advisor *advisor, scast_error *err)
{
    for (struct pattern_row *row = list->rows; row < list->rows + list->count; row++) {
        if (row->is_total)
            continue;
        TRY(job_complete_pattern(&row->pattern, &advisor->question.pattern, advisor->job, err));
        TRY(job_check_ppn(&row->pattern, advisor->job, err));
        struct question question = advisor_question(advisor, &row->pattern);
        scast_status status = policy_check_job(&question, &advisor->site, advisor->model, err);
        if (status != SCAST_OK && row->line)
            error_prefix(err, "%s: line %zu: ", shown(options.patterns).text, row->line);
        TRY(status);
    }
    return SCAST_OK;
}

static struct advice_report report_for(const struct advisor *advisor, size_t total)
{
    return (struct advice_report){
        .format = context->format,
        .advisor = advisor,
        .model = advisor->model,
        .schema = &advisor->schema,
        .fs_types = advisor->model ? advisor_fs_types(advisor, options.site.fs.type) : 0,
        .directory = options.directory ? options.directory : "DIR",
        .current = advisor_current(advisor),
        .unicode = terminal_has_unicode(),
        .total = total,
        .explains = options.flags.job.explains};
}

/* The curve is for the application's main files, unless a layout is not what holds them back. */
static scast_status advise_on_history(scast_error *err)
{
    struct site *site = ARENA_NEW(&context->arena, struct site, 1);
    TRY_MEMORY(site, err);
    TRY(site_open(site, &options.site, options.directory, err));
    if (!*site->section.name && !options.directory && !options.site.filesystem) {
        TRY(site_open(site, &options.site, ".", err));
        options.site.filesystem =
            *site->section.name && !site_named_model(&options.site) ? site->section.name : NULL;
    }
    struct job_history history;
    struct log_advice verdicts;
    TRY(load_history(&history, &context->arena,
                     &(struct history_request){.site = site,
                                               .job = &options.flags.job,
                                               .application = options.application,
                                               .directory = options.directory,
                                               .seconds = SERVICE_SECONDS},
                     err));
    TRY(advisors_load(&work.advisors, &options.site, options.directory, &options.flags.job,
                      ONE_MODEL_OR_RULE, err));
    TRY(advise_past_job(&verdicts, &context->arena, history.match, &work.advisors, err));
    const struct group_advice *main = verdicts.groups;
    /* The model's count would contradict a verdict that asks for more stripes than it knows of. */
    bool is_overruled = main->verdict == VERDICT_TRY && !main->has_advised;
    bool has_curve = main->advisor && !main->is_other_system && !is_overruled &&
                     main->verdict != VERDICT_NOT_STRIPING &&
                     !has_finding(&main->findings, FINDING_SMALL_FILES);
    struct advice_report report = report_for(has_curve ? main->advisor : work.advisors.list, 1);
    report.current = main->layout;
    report.group = main;
    if (has_curve)
        add_present_load(main->advisor);
    if (context->format == FORMAT_TEXT)
        write_history(&context->output, history.match, history.match->groups, main);
    else
        TRY_MEMORY(report.history = json_history(history.match, history.match->groups, main), err);
    advice_report_begin(&context->output, &report);
    buffer_repeat(&context->output, "\n", has_curve && context->format == FORMAT_TEXT);
    if (has_curve)
        advice_report_add(&context->output, &report, &main->answer);
    advice_report_end(&report);
    return SCAST_OK;
}

static scast_status advise_on_patterns(scast_error *err)
{
    TRY(advisors_load(&work.advisors, &options.site, options.directory, &options.flags.job,
                      ONE_MODEL_OR_RULE, err));
    struct advisor *advisor = work.advisors.list;
    if (!advisor->model)
        return FAIL(err, SCAST_EINVAL,
                    "no model%s, and the rule needs the number of targets: " WAYS_TO_TARGETS
                    ", or --dir DIR on the file system. Or name a model with -m, in "
                    "STRIPECAST_MODEL or in stripecast.conf",
                    options.directory ? phrase_of(" for %s", shown(options.directory).text).text
                                      : "");
    struct pattern_row single = {.pattern = pattern_unknown()};
    struct pattern_list list = {.rows = &single, .count = 1};
    if (options.patterns) {
        struct platform *platform =
            arena_copy(&context->arena, &advisor->model->platform, 1, sizeof *platform);
        TRY_MEMORY(platform, err);
        platform->schema = advisor->schema;
        options.table.command = context->typed;
        TRY(table_load_patterns(&work.patterns, options.patterns, platform, &options.table,
                                &context->notes, err));
        advisor->schema = platform->schema; /* with the levels that the table adds */
        list = work.patterns;
    }
    TRY(complete_patterns(&list, advisor, err));
    add_present_load(advisor);
    struct advice_report report = report_for(advisor, list.count);
    advice_report_begin(&context->output, &report);
    scast_status status = answer_patterns(context, &list, &report, err);
    advice_report_end(&report);
    return status;
}

static scast_status run(scast_error *err)
{
    size_t logs = context->line.operand_count + (options.flags.like != NULL);
    if (logs > 0 && options.patterns)
        return FAIL(err, SCAST_EINVAL, "give a Darshan log or --patterns FILE, not both");
    if (logs > 1)
        return FAIL(err, SCAST_EINVAL, "name one Darshan log; audit takes many");
    if (logs == 0 && (options.flags.sacct || options.flags.no_traces))
        return FAIL(err, SCAST_EINVAL, "--sacct and --no-traces need a Darshan log");
    if (logs == 0 && (options.page || context->format == FORMAT_MARKDOWN))
        return FAIL(err, SCAST_EINVAL, "-o and --format markdown need a Darshan log");
    if (!options.patterns && options.table.rule_count > 0)
        return FAIL(err, SCAST_EINVAL, "the flags for reading tables need --patterns FILE");
    if (options.directory && !text_is_printable(options.directory))
        return FAIL(err, SCAST_EINVAL, "--dir has characters that cannot be shown in a command");
    if (options.application && options.patterns)
        return FAIL(err, SCAST_EINVAL, "give --app NAME or --patterns FILE, not both");
    if (logs == 0 && options.application)
        return advise_on_history(err);
    if (logs == 0)
        return advise_on_patterns(err);
    return advise_on_log(options.flags.like ? options.flags.like : context->line.operands[0], err);
}

static void release(void)
{
    advisors_free(&work.advisors);
    profile_free(&work.profile);
    free(work.patterns.rows);
}

const struct command ADVISE_COMMAND = {
    .name = "advise",
    .usage = "[-m MODEL | --targets N] [LOG | --app NAME] [OPTION...]",
    .summary = "Tell what slowed a job, and how many storage targets it should use",
    .details =
        "For a Darshan log it ranks the causes of slow I/O by seconds, each with a remedy. The "
        "count is the fewest whose bandwidth is within the tolerance of the peak, also for a job "
        "that flags describe; a feature that is left out is averaged over. Without a model it goes "
        "by rule. It changes nothing on the file system.",
    .examples =
        "  stripecast advise job.darshan --format markdown -o job.html\n"
        "  stripecast advise --app lmp\n"
        "  stripecast advise -m site.model job.darshan --nodes 16\n"
        "  stripecast advise -m site.model --nodes 4 --procs 8 --reqsize 1M --current 1 \\\n"
        "      --filestrategy shared-file --spatiality strided --totaldata 32M\n"
        "  stripecast advise --targets 64 --nodes 16 --filestrategy shared-file --totaldata 1T\n"
        "  stripecast advise -m site.model --patterns jobs.csv --counts 1,2,4 --format csv\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_JOB(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               OPTIONS_FOR_PATTERNS(AT(table)),
               COMMON_OPTIONS_BUT_FORMAT},
    .run = run,
    .release = release};

/* stripecast train: from benchmark runs and finished jobs to a model. */
#include <stdlib.h>
#include <string.h>

#include <stripecast/stripecast.h>

#include "advise/model_tie.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "cli/table_flags.h"
#include "cli/train_sources.h"
#include "cli/training_flags.h"
#include "monitor/production.h"
#include "report/curves_report.h"
#include "report/model_report.h"

static struct train_flags {
    struct context context;
    struct table_options table;
    struct training_flags learning;
    struct site_request site;
    struct job_flags flags;
    const char *output, *directory, *finished;
} options;

static struct context *const context = &options.context;

static struct measurements runs;
static struct model *model;

static struct {
    struct production_runs runs;
    struct node_hints hints;
    struct log_gathering logs;
} finished;

#define AT(field) offsetof(struct train_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "MODEL", "the file to write"),
    OPTION("algorithm", "NAME", option_algorithms, AT(learning),
           "curve (default), or rf, et, gb or knn"),
    OPTION("dir", "DIR", option_text, AT(directory), "any on the file system that was measured"),
    OPTION("finished", "PATH", option_input, AT(finished),
           "take this table or folder as finished jobs"),
    OPTION_TARGETS(AT(table.all_targets), "that there are, which a count of -1 stands for"),
    {0}};

static scast_status tie(struct platform *platform, const char *tested, scast_error *err)
{
    return model_tie_at_training(platform, &options.site, options.directory, options.output, tested,
                                 &context->notes, err);
}

static scast_status calibrate(const struct train_options *training, scast_error *err)
{
    struct curve_set curves;
    TRY(load_curves(&curves, &runs, context, &options.table, err));
    TRY(model_check_input(&curves, err));
    TRY(tie(&runs.platform, runs.directory, err));
    return fit_calibration(&model, context, &runs, &curves, training, options.learning.folds, err);
}

static scast_status start_from_rule(const struct train_options *training, scast_error *err)
{
    uint32_t targets = (uint32_t)options.table.all_targets;
    if (!targets) {
        targets = finished.runs.targets_seen;
        note(&context->notes, NOTE_NOTICE,
             "the jobs show %u target%s; if there are more, " WAYS_TO_TARGETS, targets,
             plural(targets));
    }
    TRY(model_by_rule(&model, targets, err));
    model->options.algorithm = training->algorithm;
    model->options.tolerance = training->tolerance;
    text_append(model->provenance.release, NAME_SIZE, "%s", scast_version());
    return tie(&model->platform, finished.logs.mount, err);
}

/* The site says which of a log's files count, and how many targets there are. */
static scast_status start_gathering(scast_error *err)
{
    struct site *site = ARENA_NEW(&context->arena, struct site, 1);
    TRY_MEMORY(site, err);
    TRY(site_open(site, &options.site, options.directory, err));
    if (!options.table.all_targets)
        options.table.all_targets = site->section.target_count;
    const char *directory = options.directory ? options.directory : site->section.path;
    char resolved[PATH_MAX];
    directory = arena_text(&context->arena, realpath(directory, resolved) ? resolved : directory);
    TRY_MEMORY(directory, err);
    TRY(load_node_hints(&finished.hints, context, &options.flags, options.table.encoding, err));
    finished.logs = (struct log_gathering){.runs = &finished.runs,
                                           .hints = &finished.hints,
                                           .notes = &context->notes,
                                           .directory = directory,
                                           .mixes = options.table.mix};
    return production_runs_init(&finished.runs, err);
}

static scast_status gather(const char *path, scast_error *err)
{
    if (!finished.logs.runs)
        TRY(start_gathering(err));
    return gather_finished(&finished.logs, path, &options.table, err);
}

/* Reads the finished jobs, and leaves among the operands only those with benchmark runs. */
static scast_status gather_all(scast_error *err)
{
    struct command_line *line = &context->line;
    size_t kept = 0;
    for (size_t i = 0; i < line->operand_count; i++) {
        struct source_kinds kinds = source_kinds_at(line->operands[i]);
        if (kinds.has_finished_jobs)
            TRY(gather(line->operands[i], err));
        if (kinds.has_benchmarks)
            line->operands[kept++] = line->operands[i];
    }
    line->operand_count = kept;
    if (options.finished)
        TRY(gather(options.finished, err));
    if (!finished.logs.runs)
        return SCAST_OK;
    TRY(logs_gather_finish(&finished.logs, err));
    production_runs_finish(&finished.runs);
    const struct production_runs *r = &finished.runs;
    if (r->held_back > 0 || r->without_count > 0)
        note(&context->notes, NOTE_NOTICE,
             "left out %zu finished run%s that failed or that another cause held back, and %zu "
             "whose count is not known (only logs from Lustre show it; for a table, give it with "
             "--set ost_number=N)",
             r->held_back, plural(r->held_back), r->without_count);
    static const char NOTHING[] = "no finished job teaches anything: that takes a known count, and "
                                  "I/O that no cache served and no other cause held back";
    if (r->runs == 0 && kept == 0)
        return FAIL(err, SCAST_EINPUT, "%s", NOTHING);
    if (r->runs == 0)
        note(&context->notes, NOTE_WARNING, "%s", NOTHING);
    return SCAST_OK;
}

static scast_status run(scast_error *err)
{
    if (!options.output)
        return FAIL(err, SCAST_EINVAL, "name the model to write with -o MODEL");
    TRY(check_output(context, options.output, OUTPUT_MODEL, "-o", NULL, err));
    struct phrase sources = operands_shown(context);
    if (options.finished)
        text_list(sources.text, sizeof sources.text, shown(file_base_name(options.finished)).text);
    TRY(gather_all(err));
    struct train_options training = training_in(context, options.learning.training);
    bool has_jobs = finished.runs.runs > 0;
    TRY(has_jobs && context->line.operand_count == 0 ? start_from_rule(&training, err)
                                                     : calibrate(&training, err));
    if (model_is_rule(model))
        model->provenance.sources = sources;
    if (has_jobs)
        TRY(production_teach(model, &finished.runs, err));
    TRY(model_save(model, options.output, err));
    if (context->format == FORMAT_TEXT) {
        buffer_add(&context->output, "Wrote %s\n", shown(options.output).text);
        write_screening(&context->output, &runs);
    }
    report_model(&context->output, context->format, model);
    return SCAST_OK;
}

static void release(void)
{
    model_free(model);
    measurements_free(&runs);
    production_runs_free(&finished.runs);
    log_gathering_free(&finished.logs);
}

const struct command TRAIN_COMMAND = {
    .name = "train",
    .usage = "FILE... -o MODEL [OPTION...]",
    .summary = "Learn a model from benchmark runs and finished jobs",
    .details =
        "A table has one row a run, with a count (ost_number, stripe_count or io_nodes), a result "
        "(bandwidth or runtime), and any of nodes, procs, filestrategy, spatiality, reqsize, "
        "totaldata, operation, api, collective and stripe_size. IOR output and folders of it serve "
        "too. Darshan logs, folders of them and a monitor's folder add the speed that jobs really "
        "get, alone or beside those. It ends with the model's score on patterns that were held "
        "out.",
    .examples = "  stripecast train runs.csv -o site.model\n"
                "  stripecast train runs.csv /var/log/darshan --ppn 64 -o site.model\n"
                "  stripecast train a.csv b.csv --column bandwidth=speed:GB/s -o site.model\n"
                "  stripecast train runs.csv --algorithm rf --tolerance 0.05 -o forest.model\n",
    .context = &options.context,
    .groups = {{.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_TRAINING(AT(learning)),
               OPTIONS_FOR_FILE_SYSTEM(AT(site)),
               OPTIONS_FOR_MANY_LOGS(AT(flags)),
               OPTIONS_FOR_RUNS(AT(table)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

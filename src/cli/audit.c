/* stripecast audit: a site's applications, ranked by what better layouts would bring. */
#include <string.h>

#include "audit/audit.h"
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "report/audit_report.h"

static struct audit_flags {
    struct context context;
    struct job_flags flags;
    struct site_request site;
    const char *encoding, *output;
    size_t top, shard, shard_count; /* no shards without --shard */
    bool anonymize, merge;
} options = {.flags = JOB_FLAGS_INIT};

static struct context *const context = &options.context;

static struct {
    struct advisors advisors;
    struct audit_totals totals;
} work;

/* Job arrays count from 0 or from 1, so N/N is 0/N. */
static scast_status option_shard(void *field, const struct option_row *row, const char *text,
                                 scast_error *err)
{
    int length = (int)strcspn(text, "/");
    if (!text[length])
        return FAIL(err, SCAST_EINVAL, "write it as %s, such as 0/16", row->value);
    TRY(option_whole(&options.shard_count, &(struct option_row){.min = 1, .max = MAX_SHARDS},
                     text + length + 1, err));
    TRY(option_whole(field, &(struct option_row){.max = (double)options.shard_count},
                     phrase_of("%.*s", length, text).text, err));
    options.shard %= options.shard_count;
    return SCAST_OK;
}

#define AT(field) offsetof(struct audit_flags, field)

static const struct option_row OWN_OPTIONS[] = {
    OPTION_OUTPUT(AT(output), "PAGE.html", "write a page as well"),
    OPTION_MODEL(AT(site.model)),
    OPTION_TARGET_COUNT(AT(site.targets)),
    OPTION_TOLERANCE(AT(flags.job.tolerance)),
    OPTION_COUNTS(AT(flags.job.counts)),
    OPTION_CURRENT(AT(flags.job.current), "where no log shows it"),
    OPTION_SHOWN_FS(AT(site.fs.type)),
    OPTION("top", "N", option_whole, AT(top), "rows of each ranking for people", .min = 1,
           .max = 1e6, .preset = "10"),
    OPTION("anonymize", NULL, option_switch, AT(anonymize), "show no program, user or path"),
    OPTION("shard", "I/N", option_shard, AT(shard), "take one of N parts of the logs"),
    OPTION("merge", NULL, option_switch, AT(merge), "join the JSON of all N shards"),
    OPTION_ENCODING(AT(encoding)),
    {0}};

static scast_status audit_logs(struct audit_totals *totals, scast_error *err)
{
    const struct advisors *advisors = &work.advisors;
    struct audit_options audit = {.advisors = advisors,
                                  .threads = context->threads,
                                  .hides_names = options.anonymize,
                                  .notes = &context->notes,
                                  .progress = print_logs_read,
                                  .progress_context = context};
    TRY(advisors_load(&work.advisors, &options.site, NULL, &options.flags.job, ANY_MODELS_OR_RULE,
                      err));
    TRY(load_node_hints(&audit.hints, context, &options.flags, options.encoding, err));
    for (size_t i = 0; i < advisors->count; i++) {
        const struct model *model = advisors->list[i].model;
        if (advisor_is_rule(&advisors->list[i]))
            continue;
        totals->has_model |= model_has_curves(model);
        if (model->provenance.cached_runs > 0)
            note(&context->notes, NOTE_WARNING,
                 "a cache served %zu of the model's %zu runs, so its advice is doubtful",
                 model->provenance.cached_runs, model->provenance.runs);
    }
    totals->settings =
        phrase_of("%016llx-%zu-%zu", (unsigned long long)advisors_digest(advisors),
                  options.flags.job.ppn, audit.hints.sacct ? audit.hints.sacct->count : 0);
    totals->shard = options.shard;
    totals->shard_count = size_max(options.shard_count, 1);
    scast_status status = audit_paths(totals, (const char *const *)context->line.operands,
                                      context->line.operand_count, &audit, err);
    print_logs_read(context, SIZE_MAX);
    return status;
}

static scast_status run(scast_error *err)
{
    const struct command_line *line = &context->line;
    struct audit_totals *totals = &work.totals;
    totals_init(totals);
    if (line->operand_count == 0)
        return FAIL(err, SCAST_EINVAL, "name %s",
                    options.merge ? "the JSON files of the shards" : "a folder of Darshan logs");
    if (options.merge &&
        (options.shard_count || options.site.model || options.flags.job.ppn || options.flags.sacct))
        return FAIL(err, SCAST_EINVAL,
                    "--merge only adds up; give --shard, -m, --ppn and --sacct to the shards");
    if (options.output)
        TRY(check_writable(context, options.output, "-o",
                           (const char *[]){options.site.model, options.flags.sacct}, 2, err));
    TRY(options.merge
            ? audit_merge(totals, (const char *const *)line->operands, line->operand_count, err)
            : audit_logs(totals, err));
    if (totals->logs == 0 && totals->shard_count == 1)
        return FAIL(err, SCAST_EINPUT, "found no Darshan log that could be read; skipped %zu",
                    totals->skipped);
    totals_rank(totals);
    struct audit_report report = {context->format, options.top, options.anonymize,
                                  .as_page = false};
    report_audit(&context->output, &report, totals);
    if (!options.output)
        return SCAST_OK;
    struct buffer html = {0};
    report.as_page = true;
    report_audit(&html, &report, totals);
    return save_buffer(&html, options.output, err);
}

static void release(void)
{
    advisors_free(&work.advisors);
    totals_free(&work.totals);
}

const struct command AUDIT_COMMAND = {
    .name = "audit",
    .usage = "DIR... [-m MODEL] [OPTION...]",
    .summary = "Rank a site's applications by what better layouts would bring",
    .details =
        "It reads every Darshan log below the folders, and skips and names the bad ones. Without a "
        "model it ranks by time in I/O, and its counts go by rule.",
    .examples = "  stripecast audit /logs/2026 -m site.model --ppn 64\n"
                "  stripecast audit /logs/2026 -m site.model --ppn 64 -o audit.html\n"
                "  stripecast audit /logs -m site.model --shard 3/16 --format json >shard-3.json\n"
                "  stripecast audit --merge shard-*.json --anonymize --format csv\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_MANY_LOGS(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS},
    .run = run,
    .release = release};

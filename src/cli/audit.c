/* stripecast audit: a site's applications, ranked by the time that their slow I/O costs. */
#include <string.h>

#include "audit/audit.h"
#include "audit/merge.h"
#include "audit/period.h"
#include "base/clock.h"
#include "base/random.h"
#include "cli/commands.h"
#include "cli/job_flags.h"
#include "cli/site_flags.h"
#include "report/audit_report.h"
#include "report/reply.h"

static struct audit_flags {
    struct context context;
    struct job_flags flags;
    struct site_request site;
    const char *encoding, *output, *since, *until, *user;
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
    OPTION("since", "WHEN", option_text, AT(since),
           "jobs that started from a date, time or age on"),
    OPTION("until", "WHEN", option_text, AT(until), "and up to one; a date includes its day"),
    OPTION("user", "NAME", option_text, AT(user), "the jobs of one user, by name or uid"),
    OPTION("top", "N", option_whole, AT(top), "rows of each ranking for people", .min = 1,
           .max = 1e6, .preset = "10"),
    OPTION("anonymize", NULL, option_switch, AT(anonymize), "show no program, user or path"),
    OPTION("shard", "I/N", option_shard, AT(shard), "take one of N parts of the logs"),
    OPTION("merge", NULL, option_switch, AT(merge), "join the JSON of all N shards"),
    OPTION_ENCODING(AT(encoding)),
    OPTION("format", "text|json|csv|markdown", option_choice, AT(context.format),
           "markdown drafts replies to the users", .preset = "text"),
    {0}};

static scast_status read_period(struct period *out, const char *flag, const char *text, double now,
                                scast_error *err)
{
    *out = (struct period){NAN, NAN};
    scast_status status = text ? period_parse(out, text, now, err) : SCAST_OK;
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", flag);
    return status;
}

static scast_status read_selection(struct selection *out, scast_error *err)
{
    double now = clock_wall();
    struct period since;
    struct period until;
    TRY(read_period(&since, "--since", options.since, now, err));
    TRY(read_period(&until, "--until", options.until, now, err));
    *out = (struct selection){.since = since.first, .until = until.after};
    if (out->since >= out->until)
        return FAIL(err, SCAST_EINVAL, "--since (%s) must be before --until (%s)",
                    time_shown(out->since).text, time_shown(out->until).text);
    if (options.user && !*options.user)
        return FAIL(err, SCAST_EINVAL, "--user needs a name or a uid");
    if (options.user)
        select_user(out, options.user);
    return SCAST_OK;
}

/* As it was typed, since an age gives each shard another time. "" without any selection. */
static struct phrase selection_digest(void)
{
    const char *texts[] = {options.since, options.until, options.user};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (const char *c = texts[i]; c && *c; c++)
            hash = mix_bits(hash + (unsigned char)*c + 256 * i);
    return hash ? phrase_of("-%016llx", (unsigned long long)hash) : (struct phrase){""};
}

static scast_status fail_without_logs(const struct audit_totals *totals, scast_error *err)
{
    if (totals->unselected > 0)
        return FAIL(err, SCAST_EINPUT,
                    "--since, --until or --user leave out all %zu log%s that could be read",
                    totals->unselected, plural(totals->unselected));
    return FAIL(err, SCAST_EINPUT, "found no Darshan log that could be read; skipped %zu",
                totals->skipped);
}

static scast_status audit_logs(struct audit_totals *totals, scast_error *err)
{
    const struct advisors *advisors = &work.advisors;
    struct audit_options audit = {.advisors = advisors,
                                  .threads = context->threads,
                                  .json_facts = json_reply_facts,
                                  .hides_names = options.anonymize,
                                  .notes = &context->notes,
                                  .progress = print_logs_read,
                                  .progress_context = context};
    TRY(read_selection(&audit.selection, err));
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
    totals->settings = phrase_of(
        "%016llx-%zu-%zu%s", (unsigned long long)advisors_digest(advisors), options.flags.job.ppn,
        audit.hints.sacct ? audit.hints.sacct->count : 0, selection_digest().text);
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
    if (options.merge && (options.shard_count || options.site.model || options.flags.job.ppn ||
                          options.flags.sacct || options.since || options.until || options.user))
        return FAIL(err, SCAST_EINVAL,
                    "--merge only adds up; give --shard, -m, --ppn, --sacct, --since, --until and "
                    "--user to the shards");
    if (options.output)
        TRY(check_output(context, options.output, OUTPUT_PAGE, "-o", NULL, err));
    TRY(options.merge
            ? audit_merge(totals, (const char *const *)line->operands, line->operand_count, err)
            : audit_logs(totals, err));
    if (totals->logs == 0 && totals->shard_count == 1)
        return fail_without_logs(totals, err);
    TRY(totals_rank(totals, err));
    if (options.anonymize)
        TRY(totals_anonymize(totals, err));
    report_audit(&context->output, context->format, totals, options.top);
    if (!options.output)
        return SCAST_OK;
    struct buffer html = {0};
    report_audit_page(&html, totals, options.top);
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
    .summary = "Rank a site's applications by the time that their slow I/O costs",
    .details = "It reads every Darshan log below the folders, and skips and names the bad ones. It "
               "sums the causes by application and for the site, names the targets that several "
               "jobs found slow, and drafts a reply for each application. It sends nothing.",
    .examples = "  stripecast audit /logs --since 7d --ppn 64\n"
                "  stripecast audit /logs --user alice --since 2026-03-01 --format markdown\n"
                "  stripecast audit /logs/2026 -m site.model --ppn 64 -o audit.html\n"
                "  stripecast audit /logs -m site.model --shard 3/16 --format json >shard-3.json\n"
                "  stripecast audit --merge shard-*.json --anonymize --format csv\n",
    .context = &options.context,
    .groups = {OPTIONS_FOR_MANY_LOGS(AT(flags)),
               {.title = "Options", .rows = OWN_OPTIONS},
               OPTIONS_FOR_SECTION(AT(site)),
               COMMON_OPTIONS_BUT_FORMAT},
    .run = run,
    .release = release};

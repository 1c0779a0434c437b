/* The commands that work on Darshan logs: inspect, advise LOG, compare, audit. */
#include <stdlib.h>
#include <string.h>

#include "audit/audit.h"
#include "base/walk.h"
#include "cli/commands.h"
#include "report/audit_report.h"
#include "report/log_report.h"

scast_status load_node_hints(struct node_hints *out, struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    *out = (struct node_hints){a->nodes, a->ppn, a->sacct ? &job->sacct : NULL};
    return a->sacct ? sacct_load(&job->sacct, a->sacct, a->table.encoding, &job->notes, err)
                    : SCAST_OK;
}

static scast_status load_profile(struct job_profile *out, struct job *job, const char *path,
                                 const struct node_hints *hints, scast_error *err)
{
    struct phrase name = shown(strcmp(path, "-") == 0 ? "standard input" : path);
    scast_status status =
        profile_load(out, path, hints, job->arguments.no_traces ? 0 : UINT64_MAX, err);
    if (status != SCAST_OK) {
        error_prefix(err, "%s: ", name.text);
        return status;
    }
    for (size_t i = 0; i < out->log->warning_count; i++)
        note(&job->notes, NOTE_WARNING, "%s: %s", name.text, out->log->warnings[i].text);
    if (hints->sacct && !is_known(out->nodes))
        note(&job->notes, NOTE_WARNING, "%s: --sacct does not settle the nodes of job %lld",
             name.text, (long long)out->log->job);
    return SCAST_OK;
}

static scast_status load_log(struct job *job, const char *path, scast_error *err)
{
    if (is_folder(path))
        return FAIL(err, SCAST_EINPUT, "%s is a folder; audit takes those", shown(path).text);
    struct node_hints hints;
    TRY(load_node_hints(&hints, job, err));
    return load_profile(&job->sides[0].runs[job->sides[0].count++], job, path, &hints, err);
}

static scast_status check_one_log(const struct arguments *a, scast_error *err)
{
    return a->file_count == 1 ? SCAST_OK
                              : FAIL(err, SCAST_EINVAL, "name one Darshan log; audit takes many");
}

scast_status run_inspect(struct job *job, scast_error *err)
{
    const struct schema *schema;
    TRY(check_one_log(&job->arguments, err));
    TRY(load_log(job, job->arguments.files[0], err));
    TRY(make_log_schema(&schema, job, err));
    report_profile(&job->buffer, job->arguments.format, job->sides[0].runs, schema);
    return SCAST_OK;
}

scast_status advise_named_log(struct log_advice *out, struct job *job, const char *path,
                              const struct advisors *advisors, scast_error *err)
{
    TRY(load_log(job, path, err));
    return advise_log(out, &job->arena, job->sides[0].runs, advisors, false, err);
}

scast_status run_advise_log(struct job *job, scast_error *err)
{
    const struct schema *schema;
    struct log_advice advice;
    struct advisors advisors;
    TRY(load_advisors(&advisors, job, true, err));
    TRY(check_one_log(&job->arguments, err));
    TRY(advise_named_log(&advice, job, job->arguments.files[0], &advisors, err));
    TRY(make_log_schema(&schema, job, err));
    report_log_advice(&job->buffer, job->arguments.format, job->arguments.explain,
                      job->sides[0].runs, &advice, schema);
    return SCAST_OK;
}

struct side_listing {
    struct arena *arena;
    size_t count;
    const char *paths[MAX_COMPARED_LOGS];
};

static scast_status list_log(void *context, const char *path, const char *trouble, scast_error *err)
{
    struct side_listing *listing = context;
    if (trouble)
        return FAIL(err, SCAST_EINPUT, "%s: %s", shown(path).text, trouble);
    if (!darshan_may_be_at(path))
        return SCAST_OK;
    if (listing->count == MAX_COMPARED_LOGS)
        return FAIL(err, SCAST_ELIMIT, "a folder has more than the limit of %d logs to compare",
                    MAX_COMPARED_LOGS);
    size_t at = listing->count++;
    for (; at > 0 && strcmp(listing->paths[at - 1], path) > 0; at--)
        listing->paths[at] = listing->paths[at - 1];
    listing->paths[at] = arena_text(listing->arena, path);
    return listing->paths[at] ? SCAST_OK : FAIL_MEMORY(err);
}

static scast_status load_side(struct side *side, struct job *job, const char *path,
                              const struct node_hints *hints, scast_error *err)
{
    struct side_listing listing = {&job->arena, !is_folder(path), {path}};
    if (listing.count == 0)
        TRY(walk_folder(path, list_log, &listing, err));
    if (listing.count == 0)
        return FAIL(err, SCAST_EINPUT, "the folder %s has no Darshan log", shown(path).text);
    for (size_t i = 0; i < listing.count; i++)
        TRY(load_profile(&side->runs[side->count++], job, listing.paths[i], hints, err));
    return SCAST_OK;
}

/* What a model's repeats show. A table without repeats shows nothing. */
static void take_model_noise(struct noise *noise, const struct advisor *advisor)
{
    const struct evidence *evidence = advisor ? &advisor->model->evidence : NULL;
    for (size_t i = 0; evidence && i < evidence->count; i++)
        if (evidence->curves[i].points->runs > 1 && evidence->usual_spread > 0)
            *noise = (struct noise){evidence->usual_spread, "model"};
}

scast_status run_compare(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count != 2)
        return FAIL(err, SCAST_EINVAL,
                    "name the log before and the log after, or a folder of repeats for each");
    const struct schema *schema;
    struct advisors advisors;
    struct node_hints hints;
    TRY(make_log_schema(&schema, job, err));
    TRY(load_advisors(&advisors, job, false, err));
    TRY(load_node_hints(&hints, job, err));
    for (size_t when = 0; when < 2; when++)
        TRY(load_side(&job->sides[when], job, a->files[when], &hints, err));
    struct noise noise = {ASSUMED_NOISE, "assumed"};
    if (a->noise > 0)
        noise = (struct noise){a->noise, "flag"};
    else if (job->sides[0].runs->group_count > 0)
        take_model_noise(&noise, advisor_for(&advisors, job->sides[0].runs->groups->directory));
    struct comparison comparison;
    TRY(compare_runs(&comparison, &job->arena, job->sides, noise, err));
    report_comparison(&job->buffer, a->format, &comparison, schema);
    return SCAST_OK;
}

/* Whatever changes an audit's sums, apart from the logs. */
static struct phrase digest_settings(const struct job *job, const struct advisors *advisors)
{
    const struct arguments *a = &job->arguments;
    uint64_t digest = 0;
    for (const struct advisor *advisor = advisors->list; advisor < advisors->list + advisors->count;
         advisor++) {
        const struct provenance *p = &advisor->model->provenance;
        const struct question *q = &advisor->question;
        struct phrase facts =
            phrase_of("%d %zu %zu %a %a %a %u %u %u %zu", advisor->model->options.algorithm,
                      p->runs, p->patterns, p->bdw_lost.mean,
                      advisor->model->evidence.curves->points->mib_s, q->tolerance, q->max_count,
                      q->current.count, advisor->site.default_layout.count, q->count_count);
        digest = 31 * digest + hash_bytes(facts.text, strlen(facts.text)) +
                 hash_bytes(a->counts, a->count_count * sizeof *a->counts);
    }
    return phrase_of("%016llx-%zu-%zu", (unsigned long long)digest, a->ppn, job->sacct.count);
}

static scast_status audit_logs(struct audit_totals *totals, struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    struct advisors advisors;
    struct audit_options options = {
        &advisors, {0}, a->training.threads, a->anonymize, &job->notes, print_logs_read, job};
    TRY(load_advisors(&advisors, job, false, err));
    TRY(load_node_hints(&options.hints, job, err));
    for (size_t i = 0; i < advisors.count; i++) {
        const struct model *model = advisors.list[i].model;
        totals->has_model |= model_has_curves(model);
        if (model->provenance.cached_runs > 0)
            note(&job->notes, NOTE_WARNING,
                 "a cache served %zu of the model's %zu runs, so its advice is doubtful",
                 model->provenance.cached_runs, model->provenance.runs);
    }
    totals->settings = digest_settings(job, &advisors);
    totals->shard = a->shard;
    totals->shard_count = size_max(a->shard_count, 1);
    scast_status status =
        audit_paths(totals, (const char *const *)a->files, a->file_count, &options, err);
    print_logs_read(job, SIZE_MAX);
    return status;
}

scast_status run_audit(struct job *job, scast_error *err)
{
    const struct arguments *a = &job->arguments;
    if (a->file_count == 0)
        return FAIL(err, SCAST_EINVAL, "name %s",
                    a->merge ? "the JSON files of the shards" : "a folder of Darshan logs");
    if (a->merge && (a->shard_count || a->model || a->ppn || a->sacct))
        return FAIL(err, SCAST_EINVAL,
                    "--merge only adds up; give --shard, -m, --ppn and --sacct to the shards");
    if (a->output)
        TRY(check_output(a, "page", "PAGE.html", err));
    struct audit_totals *totals = ARENA_NEW(&job->arena, struct audit_totals, 1);
    if (!totals)
        return FAIL_MEMORY(err);
    totals_init(totals);
    scast_status status =
        a->merge ? audit_merge(totals, (const char *const *)a->files, a->file_count, err)
                 : audit_logs(totals, job, err);
    if (status == SCAST_OK && totals->logs == 0 && totals->shard_count == 1)
        status = FAIL(err, SCAST_EINPUT, "found no Darshan log that could be read; skipped %zu",
                      totals->skipped);
    if (status == SCAST_OK) {
        totals_rank(totals);
        report_audit(&job->buffer, &(struct audit_report){a->format, a->top, a->anonymize}, totals);
    }
    if (status == SCAST_OK && a->output) {
        struct buffer html = {0};
        report_audit(&html, &(struct audit_report){.top = a->top, a->anonymize, .as_page = true},
                     totals);
        status = save_buffer(&html, a->output, err);
    }
    totals_free(totals);
    return status;
}

#include "cli/job_flags.h"

#include <string.h>

#include "base/units.h"
#include "base/walk.h"
#include "diagnose/comparison.h"

#define AT(field) offsetof(struct job_flags, field)

scast_status option_counts(void *field, const struct option_row *row, const char *text,
                           scast_error *err)
{
    (void)row;
    struct count_list *list = field;
    do {
        struct phrase item = text_next_item(&text);
        struct whole_range range;
        if (!range_parse(&range, item.text, MAX_COUNT))
            return FAIL(err, SCAST_EINVAL,
                        "'%s' is not a whole number from 0 to %d, or a rising range such as 1-16",
                        shown(item.text).text, MAX_COUNT);
        if (list->length + range.last - range.first >= MAX_ALLOWED_COUNTS)
            return FAIL(err, SCAST_ELIMIT, "more than the limit of %d counts", MAX_ALLOWED_COUNTS);
        while (range.first <= range.last)
            list->counts[list->length++] = (uint32_t)range.first++;
    } while (*text);
    return SCAST_OK;
}

scast_status option_layout(void *field, const struct option_row *row, const char *text,
                           scast_error *err)
{
    (void)row;
    return layout_parse(field, text, err);
}

scast_status option_current(void *field, const struct option_row *row, const char *text,
                            scast_error *err)
{
    const struct layout *layout = field;
    TRY(option_layout(field, row, text, err));
    return layout->components->striping.count == EVERY_TARGET && !is_progressive(layout)
               ? FAIL(err, SCAST_EINVAL, "%s means all targets; give their number",
                      shown(text).text)
               : SCAST_OK;
}

/* The option's name is the feature's. */
static scast_status option_feature(void *field, const struct option_row *row, const char *text,
                                   scast_error *err)
{
    return job_add_feature(field, row->name, text, err);
}

static scast_status option_named_feature(void *field, const struct option_row *row,
                                         const char *text, scast_error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return FAIL(err, SCAST_EINVAL, "write it as %s", row->value);
    return job_add_feature(field, phrase_of("%.*s", (int)(equals - text), text).text, equals + 1,
                           err);
}

const struct option_row JOB_OPTIONS[] = {
    OPTION("like", "LOG", option_input, AT(like), "the Darshan log of a job like it"),
    OPTION("procs", "N", option_feature, AT(job), "processes in all"),
    OPTION("filestrategy", "S", option_feature, AT(job), "shared-file or file-per-process"),
    OPTION("spatiality", "S", option_feature, AT(job), "contiguous, strided or random"),
    OPTION("reqsize", "SIZE", option_feature, AT(job), "of one request, such as 32K"),
    OPTION("totaldata", "SIZE", option_feature, AT(job), "of all processes together, such as 64G"),
    OPTION("operation", "S", option_feature, AT(job), "write or read"),
    OPTION("api", "S", option_feature, AT(job), "posix, mpiio, hdf5, ..."),
    OPTION("collective", "0|1", option_feature, AT(job), "whether the calls are collective"),
    OPTION("feature", "NAME=VALUE", option_named_feature, AT(job),
           "one that the model was trained with"),
    OPTION_TOLERANCE(AT(job.tolerance)),
    OPTION_COUNTS(AT(job.counts)),
    OPTION("stripe-size", "SIZE", option_size, AT(job.stripe_size), "keep to this one"),
    [ONE_LOG_ROWS] = OPTION("no-traces", NULL, option_switch, AT(no_traces),
                            "pass over a log's DXT, which can be huge"),
    OPTION("nodes", "N", option_whole, AT(job.nodes), "compute nodes", .min = 1, .max = 1e9),
    [MANY_LOGS_ROWS] =
        OPTION("ppn", "N", option_whole, AT(job.ppn), "processes per node", .min = 1, .max = 1e6),
    OPTION("sacct", "FILE", option_input, AT(sacct), "from: sacct -P -o JobIDRaw,NNodes,NTasks"),
    {0}};

scast_status load_node_hints(struct node_hints *out, struct context *context,
                             const struct job_flags *flags, const char *encoding, scast_error *err)
{
    *out = (struct node_hints){.nodes = flags->job.nodes, .per_node = flags->job.ppn};
    if (!flags->sacct)
        return SCAST_OK;
    struct sacct *sacct = ARENA_NEW(&context->arena, struct sacct, 1);
    TRY_MEMORY(sacct, err);
    out->sacct = sacct;
    scast_status status = sacct_load(sacct, flags->sacct, encoding, &context->notes, err);
    return !sacct->rows || arena_own(&context->arena, sacct->rows) ? status : FAIL_MEMORY(err);
}

static struct log_options log_options_of(const struct job_flags *flags)
{
    uint64_t budget = flags->trace_budget ? flags->trace_budget : UINT64_MAX;
    return (struct log_options){.trace_budget = flags->no_traces ? 0 : budget,
                                .keeps_heat = flags->keeps_heat};
}

/* Names the path in the error or the warnings of a profile that was just loaded. */
static scast_status report_loading(scast_status status, const struct job_profile *out,
                                   struct context *context, const char *path,
                                   const struct node_hints *hints, scast_error *err)
{
    struct phrase name = shown(strcmp(path, "-") == 0 ? "standard input" : path);
    if (status != SCAST_OK) {
        error_prefix(err, "%s: ", name.text);
        return status;
    }
    for (size_t i = 0; i < out->log->warning_count; i++)
        note(&context->notes, NOTE_WARNING, "%s: %s", name.text, out->log->warnings[i].text);
    if (hints->sacct && !is_known(out->nodes))
        note(&context->notes, NOTE_WARNING, "%s: --sacct does not settle the nodes of job %lld",
             name.text, (long long)out->log->job);
    return SCAST_OK;
}

scast_status load_runs(struct run_set *out, struct context *context, const char *path,
                       const struct job_flags *flags, const struct node_hints *hints,
                       scast_error *err)
{
    struct log_options options = log_options_of(flags);
    if (!is_folder(path)) {
        struct job_profile *run = &out->runs[out->count++];
        return report_loading(profile_load(run, path, hints, options, err), run, context, path,
                              hints, err);
    }
    struct job_logs all;
    scast_status status = folder_marks(&all, &context->arena, path, err);
    if (status != SCAST_OK)
        error_prefix(err, "%s: ", shown(path).text);
    for (size_t at = 0; status == SCAST_OK && at < all.count;) {
        if (out->count == MAX_COMPARED_LOGS)
            return FAIL(err, SCAST_ELIMIT, "a folder has more than the limit of %d runs to compare",
                        MAX_COMPARED_LOGS);
        struct job_logs job =
            is_one_job_with_brief_steps(all) ? all : first_job(all.marks + at, all.count - at);
        struct job_profile *run = &out->runs[out->count++];
        status = report_loading(profile_load_job(run, job, hints, options, err), run, context,
                                job.count > 1 ? path : job.marks->path, hints, err);
        at += job.count;
    }
    return status;
}

scast_status load_log(struct job_profile *out, struct context *context, const char *path,
                      const struct job_flags *flags, const char *encoding, scast_error *err)
{
    struct node_hints hints;
    TRY(load_node_hints(&hints, context, flags, encoding, err));
    scast_status status = profile_load(out, path, &hints, log_options_of(flags), err);
    return report_loading(status, out, context, path, &hints, err);
}

scast_status make_log_schema(const struct schema **out, struct context *context, scast_error *err)
{
    struct schema *schema = ARENA_NEW(&context->arena, struct schema, 1);
    TRY_MEMORY(schema, err);
    schema_init(schema);
    *out = schema;
    return schema_add_log_apis(schema, err);
}

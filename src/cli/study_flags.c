#include "cli/study_flags.h"

#include <string.h>

#include "base/units.h"
#include "cli/job_flags.h"
#include "cli/terminal.h"
#include "study/site_logs.h"

/* [nodes=|procs=]UP_TO[:FROM] */
static scast_status option_cut(void *field, const struct option_row *row, const char *text,
                               scast_error *err)
{
    (void)row;
    struct size_cut *cut = field;
    struct phrase copy = phrase_of("%s", text);
    char *from = copy.text;
    const char *name = strchr(from, '=') ? strsep(&from, "=") : NULL;
    const char *up_to = strsep(&from, ":");
    *cut = (struct size_cut){.has_feature = name != NULL};
    cut->feature = name && strcmp(name, "procs") == 0 ? FEATURE_PROCS : FEATURE_NODES;
    if ((name && !word_in(name, "nodes procs")) || !whole_parse(&cut->up_to, up_to, 1, INT32_MAX) ||
        (from && !whole_parse(&cut->from, from, cut->up_to + 1, INT32_MAX)))
        return FAIL(
            err, SCAST_EINVAL,
            "write the largest size to train on, and then perhaps a larger one to ask from: "
            "32, nodes=32 or procs=128:512");
    return SCAST_OK;
}

#define AT(field) offsetof(struct study_flags, field)

const struct option_row STUDY_OPTIONS[] = {
    OPTION("repeats", "N", option_whole, AT(repeats), "shuffles (default up to 5; paper: 10)",
           .min = 1, .max = 100),
    OPTION_CURRENT(AT(current), "the site's default"),
    OPTION("logs", "DIR", option_input, AT(logs), "Darshan logs, to weigh the proposed default by"),
    OPTION("cut", "N[:M]", option_cut, AT(cut), "train on up to N nodes, ask from M; or procs=N:M"),
    OPTION_ALL_TARGETS(AT(table.all_targets)),
    {0},
};

static struct measurements runs;
static struct curve_set curves;
static struct study study;
static struct job_mix jobs;

static scast_status load_jobs(struct context *context, const char *path, const char *mount,
                              scast_error *err)
{
    struct log_source source = {.path = path,
                                .mount = mount,
                                .threads = context->threads,
                                .notes = &context->notes,
                                .progress = print_logs_read,
                                .progress_context = context};
    scast_status status = job_mix_load(&jobs, &context->arena, &source, &runs.platform.schema, err);
    print_logs_read(context, SIZE_MAX);
    return status;
}

scast_status open_study(struct study **out, struct context *context,
                        const struct study_flags *flags, scast_error *err)
{
    struct site site;
    TRY(load_curves(&curves, &runs, context, &flags->table, err));
    TRY(site_open_for_runs(&site, &flags->site, runs.platform.origin[ORIGIN_FILESYSTEM], err));
    const struct training_flags *learning = &flags->learning;
    struct study_options *o = &study.options;
    study.set = &curves;
    study.runs = &runs;
    *out = &study;
    *o = (struct study_options){.training = training_in(context, learning->training),
                                .protocol = flags->protocol,
                                .folds = learning->folds,
                                .repeats = flags->repeats,
                                .site_default = flags->current.count ? flags->current
                                                                     : site.section.default_layout,
                                .all_targets = (uint32_t)flags->table.all_targets,
                                .max_count = site.section.max_count,
                                .cut = flags->cut,
                                .jobs = flags->logs ? &jobs : NULL,
                                .progress = {.tell = print_progress, .context = context}};
    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        o->wanted[i] = learning->wanted[i] || !learning->wanted[learning->training.algorithm];
    return flags->logs ? load_jobs(context, flags->logs, site.section.path, err) : SCAST_OK;
}

void close_study(void)
{
    study_free(&study);
    measurements_free(&runs);
}

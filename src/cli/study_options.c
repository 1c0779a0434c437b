#include "cli/study_options.h"

#include "cli/job_flags.h"
#include "cli/terminal.h"

#define AT(field) offsetof(struct study_flags, field)

const struct option_row STUDY_OPTIONS[] = {OPTION("repeats", "N", option_whole, AT(repeats),
                                                  "shuffles (default 5; paper: 10)", .min = 1,
                                                  .max = 100),
                                           OPTION_CURRENT(AT(current), "the site's default"),
                                           OPTION_ALL_TARGETS(AT(table.all_targets)),
                                           {0}};

scast_status studied_runs_load(struct studied_runs *out, struct context *context,
                               const struct study_flags *flags, scast_error *err)
{
    struct site site;
    TRY(load_curves(&out->curves, &out->runs, context, &flags->table, err));
    TRY(site_open_for_runs(&site, &flags->site, out->runs.platform.origin[ORIGIN_FILESYSTEM], err));
    const struct training_flags *learning = &flags->learning;
    struct study_options *o = &out->study.options;
    out->study.set = &out->curves;
    out->study.runs = &out->runs;
    *o = (struct study_options){.training = training_in(context, learning->training),
                                .protocol = flags->protocol,
                                .folds = learning->folds,
                                .repeats = flags->repeats,
                                .site_default = flags->current.count ? flags->current
                                                                     : site.section.default_layout,
                                .all_targets = (uint32_t)flags->table.all_targets,
                                .max_count = site.section.max_count,
                                .progress = {.tell = print_progress, .context = context}};
    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        o->wanted[i] = learning->wanted[i] || !learning->wanted[learning->training.algorithm];
    return SCAST_OK;
}

void studied_runs_free(struct studied_runs *studied)
{
    study_free(&studied->study);
    measurements_free(&studied->runs);
}

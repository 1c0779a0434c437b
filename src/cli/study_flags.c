#include "cli/study_flags.h"

#include "cli/job_flags.h"
#include "cli/terminal.h"

#define AT(field) offsetof(struct study_flags, field)

const struct option_row STUDY_OPTIONS[] = {
    OPTION("repeats", "N", option_whole, AT(repeats), "shuffles (default 5; paper: 10)", .min = 1,
           .max = 100),
    OPTION_CURRENT(AT(current), "the site's default"),
    OPTION_ALL_TARGETS(AT(table.all_targets)),
    {0},
};

static struct measurements runs;
static struct curve_set curves;
static struct study study;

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
                                .progress = {.tell = print_progress, .context = context}};
    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        o->wanted[i] = learning->wanted[i] || !learning->wanted[learning->training.algorithm];
    return SCAST_OK;
}

void close_study(void)
{
    study_free(&study);
    measurements_free(&runs);
}

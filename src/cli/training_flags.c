#include "cli/training_flags.h"

#include <string.h>

#include <stripecast/stripecast.h>

#include "cli/job_flags.h"
#include "cli/terminal.h"
#include "study/held_out.h"

#define AT(field) offsetof(struct training_flags, field)

const struct option_row TRAINING_OPTIONS[] = {
    OPTION_TRAINED_TOLERANCE(AT(training.tolerance)),
    OPTION("trees", "N", option_whole, AT(training.trees), "in a forest, or rounds of gb", .min = 1,
           .max = MAX_TREES, .preset = "100"),
    OPTION("neighbours", "N", option_whole, AT(training.neighbours), "that vote in knn", .min = 1,
           .max = MAX_NEIGHBOURS, .preset = "5"),
    OPTION("folds", "N", option_whole, AT(folds), "of patterns to hold out", .min = 2,
           .max = MAX_FOLDS, .preset = "10"),
    {0}};

scast_status option_algorithms(void *field, const struct option_row *row, const char *text,
                               scast_error *err)
{
    struct training_flags *flags = field;
    do {
        struct phrase name = text_next_item(&text);
        if (!algorithm_parse(&flags->training.algorithm, name.text))
            return FAIL(err, SCAST_EINVAL, "'%s' is none of curve, rf, et, gb, knn",
                        shown(name.text).text);
        flags->wanted[flags->training.algorithm] = true;
    } while (*text && row->max > 1);
    return *text ? FAIL(err, SCAST_EINVAL, "a model has one algorithm") : SCAST_OK;
}

struct train_options training_in(const struct context *context, struct train_options options)
{
    options.seed = context->seed;
    options.threads = context->threads;
    return options;
}

scast_status fit_calibration(struct model **out, struct context *context,
                             const struct measurements *runs, const struct curve_set *curves,
                             const struct train_options *training, size_t folds, scast_error *err)
{
    TRY(model_fit(out, curves, training, err));
    struct provenance *provenance = &(*out)->provenance;
    *provenance = (struct provenance){.sources = operands_shown(context),
                                      .runs = runs->run_count,
                                      .failed_runs = runs->failed_runs,
                                      .cached_runs = runs->cached_runs,
                                      .patterns = curves->count,
                                      .rescaled_runs = runs->rescaled_runs};
    memcpy(provenance->left_out, runs->left_out, sizeof runs->left_out);
    text_append(provenance->release, NAME_SIZE, "%s", scast_version());
    struct progress progress = {.tell = print_progress, .context = context};
    return splits_are_possible(curves) ? held_out_score_model(*out, curves, folds, &progress, err)
                                       : SCAST_OK;
}

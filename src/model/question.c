#include "model/question.h"

#include <stdlib.h>

#include "base/units.h"

/* From 1 to MAX_COUNT. */
enum { MAX_DOUBLINGS = 17, MAX_USUAL_COUNTS = 1 + MAX_GRID_COUNTS + MAX_DOUBLINGS };

struct question question_for(const struct model *model)
{
    return (struct question){
        .schema = &model->platform.schema, .pattern = pattern_unknown(), .tolerance = NAN};
}

static scast_status check_count(uint32_t count, const struct model *model, scast_error *err)
{
    if (count > MAX_COUNT)
        return FAIL(err, SCAST_EINVAL, "a count of %u is past the limit of %d", count, MAX_COUNT);
    if (count == 0 && model->platform.resource == RESOURCE_TARGETS)
        return FAIL(err, SCAST_EINVAL, "a count of 0 is no number of targets");
    if (count == 0 && model->grid.counts.value[0] != 0)
        return FAIL(err, SCAST_EINVAL, "direct access (0 I/O nodes) was never measured");
    return SCAST_OK;
}

scast_status question_check(const struct question *question, const struct model *model,
                            scast_error *err)
{
    double tolerance = question->tolerance;
    if (tolerance < 0 || tolerance >= 1)
        return FAIL(err, SCAST_EINVAL, "the tolerance is a share from 0 to below 1, such as 0.1");
    if (!model_has_curves(model) && fabs(tolerance - model->options.tolerance) > 1e-9)
        return FAIL(err, SCAST_EINPUT,
                    "this %s model learned the best count for a tolerance of %g and knows no "
                    "other; train it with --tolerance %g, or use --algorithm curve",
                    algorithm_name(model->options.algorithm), model->options.tolerance, tolerance);
    if (question->targets > MAX_COUNT)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d targets", MAX_COUNT);
    if (question->count_count > MAX_ALLOWED_COUNTS)
        return FAIL(err, SCAST_ELIMIT, "more than the limit of %d counts to choose from",
                    MAX_ALLOWED_COUNTS);
    for (size_t i = 0; i < question->count_count; i++)
        TRY(check_count(question->counts[i], model, err));
    if (question->has_current)
        TRY(check_count(question->current.count, model, err));
    if ((question->stripe_size || question->current.stripe_size) && !model_has_stripe_size(model))
        return FAIL(err, SCAST_EINPUT,
                    "the model's measurements have no stripe size, so it cannot tell one from "
                    "another; ask without one");
    return pattern_check(&question->pattern, err);
}

size_t stripings_of_count(struct striping out[MAX_GRID_SIZES], const struct grid *grid,
                          struct striping wanted)
{
    out[0] = wanted;
    if (wanted.stripe_size)
        return 1;
    size_t count = 0;
    for (size_t s = 0; s < grid->sizes.length; s++) {
        out[count] = (struct striping){wanted.count, grid->sizes.value[s]};
        count += grid->measured[grid_nearest(grid, out[count])];
    }
    return size_max(count, 1);
}

uint32_t question_useful_count(const struct question *question, const struct model *model)
{
    if (model->platform.resource != RESOURCE_TARGETS)
        return MAX_COUNT;
    const struct axis *counts = &model->grid.counts;
    double widest = (double)counts->value[counts->length - 1];
    uint64_t size = question->stripe_size ? question->stripe_size : model->grid.sizes.value[0];
    double stripe = smaller(model->evidence.smallest_file / widest, size ? (double)size : MIB);
    struct pattern job = backbone_complete(&question->pattern);
    bool has_own_files = job.value[FEATURE_FILESTRATEGY] == FILE_PER_PROCESS;
    double useful = size_rounded(job_file_size(&question->pattern)) / stripe;
    /* A classifier that knows only shared files would give their count to each process's file. */
    if (has_own_files && !model_has_curves(model) &&
        !(model->domain.all[FEATURE_FILESTRATEGY].levels >> FILE_PER_PROCESS & 1U))
        useful = fmin(useful, widest / job.value[FEATURE_PROCS]);
    return (uint32_t)fmax(fmin(round(useful), MAX_COUNT), 1);
}

uint32_t question_targets(const struct question *question)
{
    size_t most = question->within
                      ? question->within->points[question->within->length - 1].striping.count
                      : 0;
    for (size_t i = 0; i < question->count_count; i++)
        most = size_max(most, question->counts[i]);
    return question->targets ? question->targets : most < EVERY_TARGET ? (uint32_t)most : 0;
}

/* The measured counts, and for a model of curves their doublings and the most that there can be.
 * Files that are too small for any of them get a count of their own. */
static size_t usual_counts(uint32_t out[MAX_USUAL_COUNTS], const struct question *question,
                           const struct model *model)
{
    const struct axis *measured = &model->grid.counts;
    uint32_t most = question->targets;
    if (most && question->max_count)
        most = (uint32_t)size_min(most, question->max_count);
    size_t length = 0;
    uint32_t useful = question_useful_count(question, model);
    if (useful < measured->value[0] && (!most || useful <= most))
        out[length++] = useful;
    for (size_t c = 0; c < measured->length && (!most || measured->value[c] <= most); c++)
        out[length++] = (uint32_t)measured->value[c];
    if (length == 0)
        out[length++] = most;
    while (out[length - 1] < most && out[length - 1] > 0 && model_has_curves(model)) {
        out[length] = (uint32_t)size_min(2 * (size_t)out[length - 1], most);
        length++;
    }
    return length;
}

static size_t list_layouts(struct striping *out, const struct question *question,
                           const struct model *model)
{
    const struct grid *grid = &model->grid;
    size_t count = 0;
    if (question->within) {
        for (; count < question->within->length; count++)
            out[count] = question->within->points[count].striping;
        return count;
    }
    uint32_t usual[MAX_USUAL_COUNTS];
    const uint32_t *counts = question->counts ? question->counts : usual;
    size_t length = question->counts ? question->count_count : usual_counts(usual, question, model);
    for (size_t i = 0; i < length; i++)
        count += stripings_of_count(out + count, grid,
                                    (struct striping){counts[i], question->stripe_size});
    /* A class may be a layout that was too rare for a knot of its own. */
    bool restricted = question->counts || question->stripe_size;
    for (size_t k = 0; !model_has_curves(model) && !restricted && k < model->classifier.class_count;
         k++)
        out[count++] = model->classifier.classes[k];
    return count;
}

scast_status question_stripings(struct striping **out, size_t *count, struct arena *arena,
                                const struct question *question, const struct model *model,
                                scast_error *err)
{
    size_t room = question->within ? question->within->length
                                   : (question->count_count + 1 + MAX_DOUBLINGS) * MAX_GRID_SIZES +
                                         MAX_KNOTS + MAX_CLASSES;
    struct striping *stripings = ARENA_NEW(arena, struct striping, room);
    TRY_MEMORY(stripings, err);
    size_t listed = list_layouts(stripings, question, model);
    qsort(stripings, listed, sizeof *stripings, striping_compare);
    *out = stripings;
    *count = 0;
    for (size_t i = 0; i < listed; i++) {
        bool repeated = *count > 0 && striping_compare(&stripings[*count - 1], &stripings[i]) == 0;
        if (!repeated && (!question->max_count || stripings[i].count <= question->max_count))
            stripings[(*count)++] = stripings[i];
    }
    if (*count == 0)
        return FAIL(err, SCAST_EINPUT, "no count is left to choose from under the cap of %u",
                    question->max_count);
    return SCAST_OK;
}

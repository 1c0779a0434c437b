#include "model/model.h"

#include <stdlib.h>

/* Pearson's r, over patterns of one count each. NaN if the feature is constant or has gaps. */
static double correlation_with_count(const struct curve_set *set, size_t feature)
{
    enum feature_kind kind = set->platform->schema.features[feature].kind;
    struct covariation sums = {0};
    for (size_t i = 0; i < set->count; i++) {
        double value = set->curves[i].pattern.value[feature];
        covariation_add(&sums, kind == KIND_WHOLE || kind == KIND_SIZE ? log(value) : value,
                        count_position(set->curves[i].points->striping.count));
    }
    return correlation_of(&sums);
}

scast_status model_check_input(const struct curve_set *set, scast_error *err)
{
    if (set->count == 0)
        return FAIL(err, SCAST_EINPUT, "there are no runs to learn from");
    uint32_t count = set->curves[0].points[0].striping.count;
    bool varies = false;
    for (size_t i = 0; i < set->count; i++) {
        if (curve_is_sweep(&set->curves[i]))
            return SCAST_OK;
        varies |= set->curves[i].points[0].striping.count != count;
    }
    if (!varies)
        return FAIL(
            err, SCAST_EINPUT,
            "the runs have one count only (%u %s), so there is nothing to compare; measure at "
            "two counts or more",
            count, resource_word(set->platform->resource, count));
    const struct schema *schema = &set->platform->schema;
    for (size_t f = 0; f < schema->count; f++)
        if (fabs(correlation_with_count(set, f)) > 0.95)
            return FAIL(
                err, SCAST_EINPUT,
                "no pattern was run at two counts, and the count moves in step with %s, so their "
                "effects cannot be told apart; measure some patterns at several counts",
                schema->features[f].name);
    return SCAST_OK;
}

/* Single runs are noisier than medians of repeats, so trees then get larger leaves. */
static bool is_mostly_single_runs(const struct curve_set *set)
{
    size_t points = 0;
    size_t single = 0;
    for (const struct curve *curve = set->curves; curve < set->curves + set->count; curve++)
        for (size_t i = 0; i < curve->length; i++, points++)
            single += curve->points[i].runs == 1;
    return 2 * single > points;
}

/* From the curves that the model keeps, so that a model of version 1 can get the same. */
static scast_status fit_backbone(struct model *model, struct arena *scratch, scast_error *err)
{
    const struct axis *counts = &model->grid.counts;
    struct curve_set kept = model_measured_curves(model);
    return backbone_fit(&model->backbone, scratch, &kept,
                        (uint32_t)counts->value[counts->length - 1], model->options.seed, err);
}

static scast_status fit(struct model *model, struct arena *scratch, const struct curve_set *set,
                        scast_error *err)
{
    const struct train_options *options = &model->options;
    domain_build(&model->domain, set);
    TRY(encoder_build(&model->encoder, set, &model->domain, model_has_curves(model), err));
    TRY(grid_build(&model->grid, set, err));
    TRY(evidence_build(&model->evidence, &model->arena, scratch, set, &model->encoder,
                       options->seed, err));
    if (!model_has_curves(model))
        return classifier_fit(&model->classifier, &model->arena, scratch, set, &model->encoder,
                              options, err);
    model->evidence.usual_distance = evidence_usual_distance(&model->evidence);
    TRY(fit_backbone(model, scratch, err));
    struct forest_options forest = train_forest_options(options);
    forest.min_leaf = is_mostly_single_runs(set) ? SIZE_MAX : 0;
    return curve_model_fit(&model->curve, &model->arena, scratch, set, &model->encoder,
                           &model->grid, &model->backbone, forest, options->tolerance, err);
}

static scast_status keep_or_free(struct model **out, struct model *model, scast_status status)
{
    *out = status == SCAST_OK ? model : NULL;
    if (status != SCAST_OK)
        model_free(model);
    return status;
}

scast_status model_fit(struct model **out, const struct curve_set *set,
                       const struct train_options *options, scast_error *err)
{
    *out = NULL;
    struct model *model = calloc(1, sizeof *model);
    TRY_MEMORY(model, err);
    model->options = *options;
    model->platform = *set->platform;
    struct arena scratch = {0};
    scast_status status = fit(model, &scratch, set, err);
    arena_free(&scratch);
    return keep_or_free(out, model, status);
}

/* The model has its options and its platform. */
static scast_status start_rule(struct model *model, uint32_t targets, scast_error *err)
{
    if (targets < 1 || targets >= EVERY_TARGET)
        return FAIL(err, SCAST_EINVAL, "a file system has from 1 to %d targets", EVERY_TARGET - 1);
    model->evidence.smallest_file = NAN;
    struct curve_set none = model_measured_curves(model);
    domain_build(&model->domain, &none);
    grid_of_doublings(&model->grid, targets);
    size_t knots = grid_knots(&model->grid);
    model->curve.scenarios = BACKBONE_DRAWS;
    model->curve.errors = ARENA_NEW(&model->arena, float, (knots * BACKBONE_DRAWS));
    model->curve.margins = ARENA_NEW(&model->arena, double, knots);
    TRY_MEMORY(!model->arena.failed, err);
    return fit_backbone(model, &model->arena, err);
}

scast_status model_by_rule_like(struct model **out, const struct model *rule, uint32_t targets,
                                scast_error *err)
{
    *out = NULL;
    struct model *model = calloc(1, sizeof *model);
    TRY_MEMORY(model, err);
    model->options = rule ? rule->options : train_defaults();
    schema_init(&model->platform.schema);
    scast_status status = SCAST_OK;
    if (rule) {
        model->platform = rule->platform;
        model->provenance = rule->provenance;
        status = production_copy(&model->production, &model->arena, &rule->production, err);
    }
    if (status == SCAST_OK)
        status = start_rule(model, targets, err);
    if (status == SCAST_OK)
        production_settle(&model->production, &model->backbone);
    return keep_or_free(out, model, status);
}

scast_status model_by_rule(struct model **out, uint32_t targets, scast_error *err)
{
    return model_by_rule_like(out, NULL, targets, err);
}

static void options_codec(struct codec *codec, struct train_options *options)
{
    options->algorithm = codec_enum(codec, options->algorithm, ALGORITHM_COUNT - 1);
    codec_double(codec, &options->tolerance);
    codec_require(codec, options->tolerance >= 0 && options->tolerance < 1);
    codec_size(codec, &options->trees, MAX_TREES);
    codec_size(codec, &options->neighbours, MAX_NEIGHBOURS);
    codec_u64(codec, &options->seed);
}

static void provenance_codec(struct codec *codec, struct provenance *provenance)
{
    codec_text(codec, provenance->release, sizeof provenance->release);
    codec_text(codec, provenance->sources.text, sizeof provenance->sources.text);
    codec_size(codec, &provenance->runs, UINT32_MAX);
    codec_size(codec, &provenance->failed_runs, UINT32_MAX);
    codec_size(codec, &provenance->cached_runs, UINT32_MAX);
    codec_size(codec, &provenance->patterns, UINT32_MAX);
    for (size_t flaw = FLAW_COPY; flaw <= FLAW_OUTDATED && codec->version >= 2; flaw++)
        codec_size(codec, &provenance->left_out[flaw], UINT32_MAX);
    if (codec->version >= 2)
        codec_size(codec, &provenance->rescaled_runs, UINT32_MAX);
    codec_size(codec, &provenance->scored_patterns, UINT32_MAX);
    codec_double(codec, &provenance->accuracy);
    codec_double(codec, &provenance->valid);
    codec_double(codec, &provenance->mean_count);
    codec_double(codec, &provenance->oracle_mean_count);
    codec_double(codec, &provenance->bdw_lost.mean);
    codec_double(codec, &provenance->bdw_lost.low);
    codec_double(codec, &provenance->bdw_lost.high);
    codec_u32(codec, &provenance->best_fixed_count);
    codec_double(codec, &provenance->best_fixed_bdw_lost);
    if (codec->version < 2)
        return;
    codec_size(codec, &provenance->best_fixed_patterns, UINT32_MAX);
    codec_double(codec, &provenance->bdw_lost_beside_fixed);
    codec_bool(codec, &provenance->fixed_is_faster);
}

/* Returns whether the model is the rule, of which only the number of targets is stored. */
static bool rule_codec(struct codec *codec, struct model *model)
{
    uint32_t targets =
        !codec_reading(codec) && model_is_rule(model) ? (uint32_t)model->backbone.targets : 0;
    codec_u32(codec, &targets);
    if (targets == 0)
        return false;
    if (codec_require(codec, targets < EVERY_TARGET && model_is_taught(model)) &&
        codec_reading(codec))
        codec->status = start_rule(model, targets, NULL);
    return true;
}

static void model_codec(struct codec *codec, void *object)
{
    struct model *model = object;
    options_codec(codec, &model->options);
    provenance_codec(codec, &model->provenance);
    platform_codec(codec, &model->platform);
    if (codec->version >= 3) {
        production_codec(codec, &model->production, &model->platform.schema);
        codec_require(codec, !model_is_taught(model) ||
                                 (model_has_curves(model) && !model->platform.runtime_only &&
                                  model->platform.resource == RESOURCE_TARGETS));
        if (rule_codec(codec, model))
            return;
    }
    domain_codec(codec, &model->domain, &model->platform.schema);
    encoder_codec(codec, &model->encoder);
    grid_codec(codec, &model->grid);
    size_t columns = model->encoder.count;
    evidence_codec(codec, &model->evidence, &model->platform.schema, columns);
    if (!codec_ok(codec))
        return;
    if (model_has_curves(model) && codec->version >= 2)
        backbone_codec(codec, &model->backbone);
    if (model_has_curves(model))
        curve_model_codec(codec, &model->curve, columns, grid_knots(&model->grid));
    else
        classifier_codec(codec, &model->classifier, model->options.algorithm, columns);
}

/* Version 1 had no backbone, leant on no rule, and scored a fixed count on every pattern. Version
 * 2 had learned from no finished jobs, which zeros say. */
static scast_status migrate(void *object, uint32_t from, struct arena *arena, scast_error *err)
{
    if (from > 1)
        return SCAST_OK;
    struct provenance *p = &((struct model *)object)->provenance;
    p->best_fixed_patterns = p->scored_patterns;
    p->bdw_lost_beside_fixed = p->bdw_lost.mean;
    p->fixed_is_faster = p->best_fixed_bdw_lost < p->bdw_lost.low;
    return model_has_curves(object) ? fit_backbone(object, arena, err) : SCAST_OK;
}

/* store/container.h says how to change what model_codec stores. */
const struct container_kind MODEL_KIND = {
    .tag = TAG_ADVICE, .version = 3, .describe = model_codec, .migrate = migrate};

scast_status model_save(struct model *model, const char *path, scast_error *err)
{
    return container_save(path, &MODEL_KIND, model, err);
}

scast_status model_load(struct model **out, const char *path, scast_error *err)
{
    *out = NULL;
    struct model *model = calloc(1, sizeof *model);
    TRY_MEMORY(model, err);
    return keep_or_free(out, model, container_load(model, &model->arena, &MODEL_KIND, path, err));
}

void model_free(struct model *model)
{
    if (model)
        arena_free(&model->arena);
    free(model);
}

const struct axis *model_counts(const struct model *model)
{
    return &model->grid.counts;
}

const struct axis *model_stripe_sizes(const struct model *model)
{
    return &model->grid.sizes;
}

bool model_has_stripe_size(const struct model *model)
{
    return model->grid.sizes.value[0] != 0;
}

bool model_varies_stripe_size(const struct model *model)
{
    return model->grid.sizes.length > 1;
}

struct curve_set model_measured_curves(const struct model *model)
{
    return (struct curve_set){.platform = &model->platform,
                              .curves = model->evidence.curves,
                              .count = model->evidence.count};
}

double model_repeat_spread(const struct model *model)
{
    for (size_t i = 0; i < model->evidence.count; i++)
        if (model->evidence.curves[i].points->runs > 1)
            return model->evidence.usual_spread;
    return 0;
}

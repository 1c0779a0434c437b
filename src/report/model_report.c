#include "report/model_report.h"

#include "base/clock.h"
#include "base/units.h"

struct phrase origin_shown(const struct platform *platform)
{
    struct phrase text = {""};
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        if (platform->origin[part][0])
            text_list(
                text.text, sizeof text.text,
                phrase_of("%s %s", origin_name((enum origin_part)part), platform->origin[part])
                    .text);
    return text;
}

static struct phrase axis_shown(const struct axis *axis, bool as_sizes)
{
    struct phrase text = {""};
    for (size_t i = 0; i < axis->length; i++) {
        double value = (double)axis->value[i];
        bool left_out = axis->length > 12 && i >= 8 && i + 1 < axis->length;
        if (!left_out)
            text_list(text.text, sizeof text.text,
                      (as_sizes ? size_shown(value) : phrase_of("%.0f", value)).text);
        else if (i == 8)
            text_list(text.text, sizeof text.text, "...");
    }
    return text;
}

static void write_score(struct buffer *buffer, const struct model *model)
{
    const struct provenance *p = &model->provenance;
    if (p->scored_patterns == 0) {
        buffer_paragraph(buffer, 0,
                         "No held-out score: that needs two patterns that were measured at several "
                         "counts. Advice for any pattern that was not measured is untested.");
        return;
    }
    buffer_add(buffer,
               "Held-out score, measured on %zu patterns that were each left out of training:\n",
               p->scored_patterns);
    size_t start = buffer->size;
    bool is_on_all = p->best_fixed_patterns == p->scored_patterns;
    struct phrase fixed =
        phrase_of("always %u would lose %.1f%%", p->best_fixed_count, 100 * p->best_fixed_bdw_lost);
    buffer_add(buffer, "  bandwidth lost\t%.1f%%\t(95%% interval %.1f to %.1f%s%s)\n",
               100 * p->bdw_lost.mean, 100 * p->bdw_lost.low, 100 * p->bdw_lost.high,
               is_on_all ? "; " : "", is_on_all ? fixed.text : "");
    if (!is_on_all && p->best_fixed_patterns > 0)
        buffer_add(buffer, "  on the %zu measured at %u\t%.1f%%\t(%s)\n", p->best_fixed_patterns,
                   p->best_fixed_count, 100 * p->bdw_lost_beside_fixed, fixed.text);
    buffer_add(buffer, "  within %g%% of the peak\t%.0f%%\n", 100 * model->options.tolerance,
               100 * p->valid);
    buffer_add(buffer, "  exactly the best count\t%.0f%%\n", 100 * p->accuracy);
    buffer_add(buffer, "  mean count\t%.2f\t(the best counts average %.2f)\n", p->mean_count,
               p->oracle_mean_count);
    buffer_align(buffer, start, "lrl");
    if (p->fixed_is_faster)
        buffer_paragraph(
            buffer, 0, "Giving every job %s would lose less bandwidth than this model.",
            striping_shown(&model->platform, (struct striping){.count = p->best_fixed_count}).text);
}

static void write_production(struct buffer *buffer, const struct model *model)
{
    const struct production *p = &model->production;
    if (!model_is_taught(model))
        return;
    struct phrase speed = {""};
    if (!model_is_rule(model))
        speed =
            phrase_of(", usually %.2f times the calibration's for writes and %.2f for reads",
                      exp(p->usual_level[OPERATION_WRITE]), exp(p->usual_level[OPERATION_READ]));
    size_t compared = p->comparisons.count;
    buffer_paragraph(
        buffer, 0, "%zu finished run%s of %zu application%s, up to %.10s, set its speed%s. %s",
        p->runs, plural(p->runs), p->applications, plural(p->applications),
        time_shown(p->newest).text, speed.text,
        compared
            ? phrase_of("They have %zu comparison%s of like jobs at two counts, and the curves "
                        "of other jobs keep their shape.",
                        compared, plural(compared))
                  .text
            : "No like jobs can be compared at two counts, so they change no advice.");
}

static void write_doubts(struct buffer *buffer, const struct model *model)
{
    const struct provenance *p = &model->provenance;
    write_production(buffer, model);
    if (p->cached_runs > 0)
        buffer_paragraph(buffer, 0,
                         "DOUBTFUL: a cache, not the storage, served %zu of its %zu runs.",
                         p->cached_runs, p->runs);
    if (p->rescaled_runs > 0)
        buffer_paragraph(
            buffer, 0,
            "%zu of its %zu runs were measured before the file system changed, and are "
            "scaled to its present speed.",
            p->rescaled_runs, p->runs);
}

void write_model_summary(struct buffer *buffer, const struct model *model)
{
    const struct provenance *p = &model->provenance;
    struct phrase origin = origin_shown(&model->platform);
    struct phrase score = phrase_of("It has no held-out score.");
    if (p->scored_patterns > 0)
        score = phrase_of("On patterns held out from training it lost %.1f%% of the bandwidth, and "
                          "%.0f%% of its answers were near the peak.",
                          100 * p->bdw_lost.mean, 100 * p->valid);
    buffer_add(buffer, "\n");
    buffer_paragraph(buffer, 0, "Model '%s', from %zu pattern%s in %s%s. %s",
                     algorithm_name(model->options.algorithm), p->patterns, plural(p->patterns),
                     p->sources.text, origin.text[0] ? phrase_of(" (%s)", origin.text).text : "",
                     score.text);
    write_doubts(buffer, model);
}

static void write_text(struct buffer *buffer, const struct model *model)
{
    const struct provenance *p = &model->provenance;
    const struct platform *platform = &model->platform;
    if (model_is_rule(model)) {
        struct phrase origin = origin_shown(platform);
        buffer_paragraph(buffer, 0,
                         "The rule for %.0f targets, with finished jobs from %s%s. Nothing was "
                         "calibrated, and there is no held-out score.",
                         model->backbone.targets, p->sources.text,
                         *origin.text ? phrase_of(" (%s)", origin.text).text : "");
        write_production(buffer, model);
        return;
    }
    buffer_paragraph(buffer, 0, "Model '%s', from %zu runs of %zu pattern%s in %s%s.",
                     algorithm_name(model->options.algorithm), p->runs, p->patterns,
                     plural(p->patterns), p->sources.text,
                     p->failed_runs ? phrase_of(", without %zu that failed", p->failed_runs).text
                                    : "");
    write_doubts(buffer, model);
    buffer_add(buffer, "\nThe measurements cover:\n");
    size_t start = buffer->size;
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        if (platform->origin[part][0])
            buffer_add(buffer, "  %s\t%s\n", origin_name((enum origin_part)part),
                       platform->origin[part]);
    buffer_add(buffer, "  %s\t%s\n", resource_word(platform->resource, 2),
               axis_shown(model_counts(model), false).text);
    if (model_has_stripe_size(model))
        buffer_add(buffer, "  stripe_size\t%s\n", axis_shown(model_stripe_sizes(model), true).text);
    for (size_t f = 0; f < platform->schema.count; f++)
        if (is_known(model->domain.covered[f].low))
            buffer_add(buffer, "  %s\t%s\n", platform->schema.features[f].name,
                       extent_shown(&model->domain.covered[f], &platform->schema, f).text);
    buffer_align(buffer, start, "l");
    buffer_add(buffer, "\n");
    write_score(buffer, model);
}

static json_t *json_score(const struct provenance *p)
{
    if (p->scored_patterns == 0)
        return json_null();
    return json_pack(
        "{s:s, s:I, s:o, s:o, s:o, s:[o,o], s:o, s:o, s:I, s:o, s:I, s:o}", "basis", "measured",
        "patterns", (json_int_t)p->scored_patterns, "accuracy", json_figure(p->accuracy), "valid",
        json_figure(p->valid), "bdw_lost", json_figure(p->bdw_lost.mean), "bdw_lost_interval",
        json_figure(p->bdw_lost.low), json_figure(p->bdw_lost.high), "mean_count",
        json_figure(p->mean_count), "oracle_mean_count", json_figure(p->oracle_mean_count),
        "best_fixed_count", (json_int_t)p->best_fixed_count, "best_fixed_bdw_lost",
        json_figure(p->best_fixed_bdw_lost), "best_fixed_patterns",
        (json_int_t)p->best_fixed_patterns, "bdw_lost_beside_fixed",
        json_figure(p->bdw_lost_beside_fixed));
}

static json_t *json_axis(const struct axis *axis, bool zero_is_none)
{
    json_t *values = json_array();
    for (size_t i = 0; i < axis->length; i++)
        if (axis->value[i] || !zero_is_none)
            values = json_then(values, json_integer((json_int_t)axis->value[i]));
    return values;
}

/* For each feature its levels, or its least and greatest value. */
static json_t *json_feature_ranges(const struct model *model)
{
    const struct schema *schema = &model->platform.schema;
    json_t *ranges = json_object();
    for (size_t f = 0; f < schema->count; f++) {
        const struct extent *extent = &model->domain.covered[f];
        if (!is_known(extent->low))
            continue;
        json_t *values = json_array();
        if (schema->features[f].kind != KIND_CATEGORY)
            values =
                json_then(json_then(values, json_exact(extent->low)), json_exact(extent->high));
        for (unsigned level = 0; level < schema->features[f].level_count; level++)
            if (extent->levels >> level & 1U)
                values = json_then(values, json_feature(schema, f, level));
        ranges = json_with(ranges, schema->features[f].name, values);
    }
    return ranges;
}

static json_t *json_production(const struct production *p)
{
    if (p->levels.count == 0)
        return json_null();
    return json_pack("{s:I, s:I, s:s, s:I}", "runs", (json_int_t)p->runs, "applications",
                     (json_int_t)p->applications, "newest", time_shown(p->newest).text,
                     "comparisons", (json_int_t)p->comparisons.count);
}

json_t *json_model(const struct model *model)
{
    const struct provenance *p = &model->provenance;
    json_t *object =
        json_pack("{s:s, s:s, s:s, s:s, s:I, s:I, s:I, s:o, s:I}", "algorithm",
                  algorithm_name(model->options.algorithm), "resource",
                  resource_key(model->platform.resource), "release", p->release, "sources",
                  p->sources.text, "runs", (json_int_t)p->runs, "failed_runs",
                  (json_int_t)p->failed_runs, "patterns", (json_int_t)p->patterns, "tolerance",
                  json_exact(model->options.tolerance), "seed", (json_int_t)model->options.seed);
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        object = json_with(object, origin_name((enum origin_part)part),
                           json_text(model->platform.origin[part]));
    object = json_with(object, "cached_runs", json_integer((json_int_t)p->cached_runs));
    json_t *left_out = json_object();
    for (enum flaw flaw = FLAW_COPY; flaw < FLAW_KINDS; flaw++)
        left_out =
            json_with(left_out, flaw_name(flaw), json_integer((json_int_t)p->left_out[flaw]));
    object = json_with(object, "left_out", left_out);
    object = json_with(object, "rescaled_runs", json_integer((json_int_t)p->rescaled_runs));
    object = json_with(object, "production", json_production(&model->production));
    object = json_with(object, "counts",
                       model_is_rule(model) ? json_array() : json_axis(model_counts(model), false));
    object = json_with(object, "stripe_sizes", json_axis(model_stripe_sizes(model), true));
    object = json_with(object, "features", json_feature_ranges(model));
    object = json_with(object, "held_out_patterns", json_integer((json_int_t)p->scored_patterns));
    return json_with(object, "held_out", json_score(p));
}

void report_model(struct buffer *buffer, enum format format, const struct model *model)
{
    if (format == FORMAT_TEXT) {
        write_text(buffer, model);
        return;
    }
    struct result_writer writer = {.buffer = buffer, .format = format};
    result_columns(&writer, "algorithm resource sources filesystem pool mechanism runs failed_runs "
                            "patterns tolerance held_out_patterns accuracy=held_out.accuracy "
                            "valid=held_out.valid bdw_lost=held_out.bdw_lost "
                            "mean_count=held_out.mean_count");
    result_write(&writer, json_model(model));
}

/* How far the measurements reach: what fewer of them would give, and what lies beyond them. */
#include "study/parts.h"

/* A small table needs every shuffle for a steady curve, and a large one cannot afford them. */
enum { LEARNING_ATTEMPTS = 600 };

scast_status study_learning(struct study *s, scast_error *err)
{
    const struct splits *splits = &s->splits;
    struct named_variant variants[3];
    size_t repeats = size_max(s->brief_repeats, 1 + LEARNING_ATTEMPTS / splits->scored_count);
    struct batch batch = {"The learning curve", splits, repeats, 1, 0, variants};
    for (size_t parts = 8; parts > 1; parts /= 2)
        if (s->survey->sweeps >= 3 * parts)
            variants[batch.count++] = (struct named_variant){
                phrase_of("1/%zu", parts), {.share_dropped = 1 - 1 / (double)parts}};
    if (batch.count == 0) {
        omit(s, PART_LEARNING, "learning", "there are too few patterns to train on half of them");
        return SCAST_OK;
    }
    struct results *results = &s->learning;
    TRY(results_new(results, s, batch.count + 1, err));
    TRY(results_add_batch(results, s, &batch, err));
    TRY(results_add_base(results, s, 1, repeats, "all", err));
    for (size_t i = 0; i < batch.count; i++)
        TRY(attempts_difference(&results->of[i].extra_loss, &results->of[i].attempts,
                                &s->base->attempts, METRIC_BDW_LOST, err));
    return SCAST_OK;
}

static scast_status hold_out_largest(struct study *s, size_t feature, scast_error *err)
{
    const struct schema *schema = &s->set->platform->schema;
    const char *name = schema->features[feature].name;
    double largest = -HUGE_VAL;
    for (const struct curve *c = s->set->curves; c < s->set->curves + s->set->count; c++)
        largest = curve_is_sweep(c) ? fmax(largest, c->pattern.value[feature]) : largest;
    bool *held = ARENA_NEW(&s->arena, bool, s->set->count);
    struct splits *splits = ARENA_NEW(&s->arena, struct splits, 1);
    if (s->arena.failed)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < s->set->count; i++)
        held[i] = s->set->curves[i].pattern.value[feature] >= largest;
    *splits = (struct splits){s->set, .seed = s->splits.seed};
    TRY(splits_single(splits, &s->arena, held, err));
    if (splits->scored_count == 0 || splits->scored_count + 2 > s->survey->sweeps) {
        omit(s, PART_EXTRAPOLATION, name, "%s",
             !domain_has(&s->domain, feature) ? "the table does not have it"
             : !domain_varies(&s->domain, feature)
                 ? "it has one value only"
                 : "fewer than two patterns have a smaller value");
        return SCAST_OK;
    }
    struct named_variant beyond = {
        phrase_of("%s=%s", name, feature_shown(schema, feature, largest).text), {held}};
    struct batch batch = {"Extrapolating", splits, 1, s->model_count, 1, &beyond};
    TRY(results_add_batch(&s->extrapolation, s, &batch, err));
    struct result rule;
    TRY(rule_on_splits(&rule, s, s->with_best_rule.rule, splits, err));
    rule.group = beyond.name;
    return results_add(&s->extrapolation, rule, err);
}

scast_status study_extrapolation(struct study *s, scast_error *err)
{
    bool by_procs =
        !domain_varies(&s->domain, FEATURE_NODES) && domain_varies(&s->domain, FEATURE_PROCS);
    TRY(results_new(&s->extrapolation, s, 2 * (s->model_count + 1), err));
    TRY(hold_out_largest(s, by_procs ? FEATURE_PROCS : FEATURE_NODES, err));
    return hold_out_largest(s, FEATURE_TOTALDATA, err);
}

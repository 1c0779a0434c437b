/* Training on a less diverse table (Q2 of Bandet et al.), and the two protocols side by side. */
#include "study/parts.h"

enum scenario { NO_SHARED_FILE, NO_CONTIGUOUS, NO_NEUTRAL, ALL_NEUTRAL, SCENARIOS };

static const struct {
    const char *name, *removed;
} ABOUT[SCENARIOS] = {{"NoSharedFile", "has a shared file"},
                      {"NoContiguous", "is contiguous"},
                      {"NoNeutral", "is neutral"},
                      {"AllNeutral", "is sensitive to the count"}};

static bool is_removed(enum scenario scenario, const struct curve *curve)
{
    if (scenario == NO_SHARED_FILE)
        return curve->pattern.value[FEATURE_FILESTRATEGY] == SHARED_FILE;
    if (scenario == NO_CONTIGUOUS)
        return curve->pattern.value[FEATURE_SPATIALITY] == CONTIGUOUS;
    bool is_neutral = behaviour_of(curve, DEFAULT_TOLERANCE) == BEHAVIOUR_NEUTRAL;
    return !curve_is_sweep(curve) || is_neutral == (scenario == NO_NEUTRAL);
}

/* Marks what it removes. False if that is nothing, or nearly all. */
static bool prune(bool *excluded, struct study *s, enum scenario scenario)
{
    size_t removed = 0;
    for (size_t i = 0; i < s->set->count; i++) {
        excluded[i] = is_removed(scenario, &s->set->curves[i]);
        removed += excluded[i] && curve_is_sweep(&s->set->curves[i]);
    }
    size_t feature = scenario == NO_SHARED_FILE ? FEATURE_FILESTRATEGY : FEATURE_SPATIALITY;
    size_t left = s->survey->sweeps - removed;
    if (scenario <= NO_CONTIGUOUS && !domain_has(&s->domain, feature))
        omit(s, PART_SCENARIOS, ABOUT[scenario].name, "the table has no %s",
             s->set->platform->schema.features[feature].name);
    else if (removed == 0 || left < 2)
        omit(s, PART_SCENARIOS, ABOUT[scenario].name, "%s %s",
             removed == 0 ? "no pattern"
             : left == 0  ? "every pattern"
                          : "every pattern but one",
             ABOUT[scenario].removed);
    return removed > 0 && left >= 2;
}

static double training_share(const struct study *s, const bool *excluded, uint32_t count)
{
    double all = 0;
    double matching = 0;
    for (size_t i = 0; i < s->set->count; i++) {
        const struct curve *curve = &s->set->curves[i];
        if (curve_is_sweep(curve) && !(excluded && excluded[i])) {
            all++;
            matching += curve_best(curve, s->options.training.tolerance)->striping.count == count;
        }
    }
    return matching / all;
}

static struct count_accuracy accuracy_at(const struct study *s, const struct result *result,
                                         const uint32_t *best, uint32_t count)
{
    struct count_accuracy out = {result, count};
    double shares[MAX_STUDY_SPLITS];
    size_t share_count = 0;
    for (size_t split = 0; split < splits_tried(&result->attempts); split++) {
        size_t attempts = 0;
        double hits = 0;
        for (size_t i = 0; i < s->splits.scored_count; i++) {
            const struct attempt *attempt = attempt_at(&result->attempts, split, i);
            if (best[i] == count && attempt->is_made && split_tests(&s->splits, split, i)) {
                attempts++;
                hits += attempt->chosen.striping.count == count;
            }
        }
        if (attempts > 0)
            shares[share_count++] = hits / (double)attempts;
        out.attempts += attempts;
        out.accuracy += hits;
    }
    out.accuracy = out.attempts > 0 ? out.accuracy / (double)out.attempts : NAN;
    out.by_split = quartiles_of(shares, share_count);
    out.training_share = training_share(s, result->variant.excluded, count);
    return out;
}

static scast_status split_by_count(struct study *s, scast_error *err)
{
    const struct survey *survey = s->survey;
    s->accuracies = ARENA_NEW(&s->arena, struct count_accuracy,
                              (s->scenarios.count * size_min(survey->count_count, survey->sweeps)));
    uint32_t *best = ARENA_NEW(&s->arena, uint32_t, s->splits.scored_count);
    if (s->arena.failed)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < s->splits.scored_count; i++)
        best[i] =
            curve_best(scored_curve(&s->splits, i), s->options.training.tolerance)->striping.count;
    for (size_t r = 0; r < s->scenarios.count; r++)
        for (size_t c = 0; c < survey->count_count; c++)
            if (survey->counts[c].best > 0)
                s->accuracies[s->accuracy_count++] =
                    accuracy_at(s, &s->scenarios.of[r], best, survey->counts[c].count);
    return SCAST_OK;
}

scast_status study_scenarios(struct study *s, scast_error *err)
{
    struct named_variant variants[SCENARIOS];
    struct batch batch = {"Less diverse training", &s->splits, s->brief_repeats,
                          s->model_count,          0,          variants};
    for (size_t scenario = 0; scenario < SCENARIOS; scenario++) {
        bool *excluded = ARENA_NEW(&s->arena, bool, s->set->count);
        if (!excluded)
            return FAIL_MEMORY(err);
        if (prune(excluded, s, (enum scenario)scenario))
            variants[batch.count++] =
                (struct named_variant){phrase_of("%s", ABOUT[scenario].name), {excluded}};
    }
    TRY(results_new(&s->scenarios, s, (1 + SCENARIOS) * s->model_count, err));
    TRY(results_add_base(&s->scenarios, s, s->model_count, s->brief_repeats, "AllData", err));
    TRY(results_add_batch(&s->scenarios, s, &batch, err));
    return split_by_count(s, err);
}

scast_status study_protocols(struct study *s, scast_error *err)
{
    const struct study_options *o = &s->options;
    bool is_paper = o->protocol == PROTOCOL_PAPER;
    struct splits *other = ARENA_NEW(&s->arena, struct splits, 1);
    if (!other)
        return FAIL_MEMORY(err);
    *other = (struct splits){s->set, is_paper ? PROTOCOL_HELD_OUT : PROTOCOL_PAPER,
                             o->training.seed, o->folds, is_paper ? 1 : PAPER_REPEATS};
    TRY(splits_deal(other, &s->arena, err));
    struct named_variant whole = {phrase_of("%s", protocol_name(other->protocol))};
    struct batch batch = {"The other protocol", other, other->repeats, s->model_count, 1, &whole};
    TRY(results_new(&s->protocols, s, 2 * s->model_count, err));
    TRY(results_add_base(&s->protocols, s, s->model_count, SIZE_MAX, protocol_name(o->protocol),
                         err));
    return results_add_batch(&s->protocols, s, &batch, err);
}

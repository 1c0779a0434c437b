#include "study/reliability.h"

#include "base/random.h"
#include "study/parts.h"

scast_status study_protocols(struct study *s, scast_error *err)
{
    const struct study_options *o = &s->options;
    bool is_paper = o->protocol == PROTOCOL_PAPER;
    struct splits *other = ARENA_NEW(&s->arena, struct splits, 1);
    TRY_MEMORY(other, err);
    TRY(splits_assign(other, &s->arena, s->set, is_paper ? PROTOCOL_HELD_OUT : PROTOCOL_PAPER,
                      o->training.seed, o->folds, is_paper ? 1 : PAPER_REPEATS, err));
    struct variant_batch batch = batch_new(s, "The other protocol");
    batch.splits = other;
    batch.tried = splits_for_enough_tests(other);
    batch_add(&batch, protocol_name(other->protocol), (struct training_variant){0});
    TRY(results_add_base(&s->protocols, s, s->model_count, SIZE_MAX, protocol_name(o->protocol),
                         err));
    return results_add_batch(&s->protocols, s, &batch, err);
}

enum { NOISE_DRAWS = 40, MAX_RUNS_DRAWN = 256 };

struct noise_sampler {
    struct random random;
    bool resamples;
    struct curve first, second; /* scratch copies of one curve */
};

/* Measures a point anew from its runs: by resampling them for the second curve, or else by giving
 * each curve a random half of them. */
static void draw_point(struct noise_sampler *d, size_t point, const double *runs, size_t count)
{
    uint32_t order[MAX_RUNS_DRAWN];
    double drawn[MAX_RUNS_DRAWN];
    size_t size = size_min(count, MAX_RUNS_DRAWN);
    size_t half = d->resamples ? 0 : size / 2;
    if (!d->resamples)
        random_order(&d->random, order, size);
    for (size_t i = 0; i < size; i++)
        drawn[i] = runs[d->resamples ? random_below(&d->random, count) : order[i] * count / size];
    if (!d->resamples)
        d->first.points[point].mib_s = quartiles_of(drawn, half).median;
    d->second.points[point].mib_s = quartiles_of(drawn + half, size - half).median;
}

/* Draws two measurements of a curve from its points that have repeated runs. Returns false if those
 * points make no sweep. */
static bool draw(struct noise_sampler *d, const struct curve *curve, const double *runs)
{
    size_t kept = 0;
    for (const struct curve_point *p = curve->points; p < curve->points + curve->length;
         runs += p++->runs)
        if (p->runs > 1) {
            d->first.points[kept] = d->second.points[kept] = *p;
            draw_point(d, kept++, runs, p->runs);
        }
    d->first.length = d->second.length = kept;
    return kept > 0 && curve_is_sweep(&d->first);
}

/* A noise floor: how well the best count of one measurement does on another. */
static scast_status add_floor(struct study *s, const char *name, enum result_kind kind,
                              scast_error *err)
{
    size_t scored = s->splits.scored_count;
    double tolerance = s->options.training.tolerance;
    struct noise_sampler d = {.random = random_stream(s->splits.seed, s->noise.count),
                              .resamples = kind == RESULT_RESAMPLED};
    d.first.points = ARENA_NEW(&s->arena, struct curve_point, MAX_CURVE_POINTS);
    d.second.points = ARENA_NEW(&s->arena, struct curve_point, MAX_CURVE_POINTS);
    struct metric_values *samples = ARENA_NEW(&s->arena, struct metric_values, scored);
    double *losses = ARENA_NEW(&s->arena, double, (scored * NOISE_DRAWS));
    TRY_MEMORY(!s->arena.failed, err);
    size_t patterns = 0;
    struct score_summary scores = {.coverage = NAN};
    for (size_t i = 0; i < scored; i++) {
        const double *runs = s->survey->runs[s->splits.scored[i]];
        size_t made = 0;
        for (; made < NOISE_DRAWS && draw(&d, scored_curve(&s->splits, i), runs); made++) {
            struct striping chosen = curve_best(&d.second, tolerance)->striping;
            struct metric_values own =
                score_choice(&d.first, curve_nearest(&d.first, chosen), tolerance);
            for (size_t metric = 0; metric < METRICS; metric++)
                samples[patterns].of[metric] += own.of[metric] / NOISE_DRAWS;
            losses[scores.choices++] = own.of[METRIC_BDW_LOST];
        }
        patterns += made > 0;
    }
    if (2 * patterns < scored)
        return SCAST_OK;
    scores.patterns = patterns;
    scores.worst_tenth = worst_tenth_of(losses, scores.choices);
    score_summarize(scores.metrics, samples, patterns, losses);
    s->noise.of[s->noise.count++] =
        (struct study_result){.name = phrase_of("%s", name), .kind = kind, .scores = scores};
    return SCAST_OK;
}

scast_status study_noise(struct study *s, scast_error *err)
{
    s->noise.of = ARENA_NEW(&s->arena, struct study_result, 2);
    TRY_MEMORY(s->noise.of, err);
    TRY(add_floor(s, "second-measurement", RESULT_RESAMPLED, err));
    TRY(add_floor(s, "half-against-half", RESULT_SPLIT_HALF, err));
    if (s->noise.count == 0)
        omit_part(s, PART_NOISE, "noise", "most patterns lack repeated runs at two counts");
    return SCAST_OK;
}

static double patterns_trained(const struct study *s, const struct study_result *point)
{
    const struct splits *splits = &s->splits;
    if (splits->protocol == PROTOCOL_PAPER)
        return round(point->scores.seen * (double)s->survey->sweeps);
    double tested = (double)splits->scored_count / (double)splits->folds;
    return round((1 - point->variant.share_dropped) * ((double)s->set->count - tested));
}

scast_status study_learning(struct study *s, scast_error *err)
{
    struct variant_batch batch = batch_new(s, "The learning curve");
    /* A small table needs whole further shuffles for a steady curve. */
    if (s->splits.scored_count < ENOUGH_TESTS)
        batch.tried =
            size_max(batch.tried, (1 + ENOUGH_TESTS / s->splits.scored_count) * s->splits.folds);
    batch.models = 1;
    batch.is_compared = true;
    for (size_t parts = 8; parts > 1; parts /= 2)
        if (s->survey->sweeps >= 3 * parts)
            batch_add(&batch, phrase_of("1/%zu", parts).text,
                      (struct training_variant){.share_dropped = 1 - 1 / (double)parts});
    if (batch.count == 0) {
        omit_part(s, PART_LEARNING, "learning",
                  "there are too few patterns to train on half of them");
        return SCAST_OK;
    }
    struct study_results *results = &s->learning;
    TRY(results_add_batch(results, s, &batch, err));
    TRY(results_add_base(results, s, 1, batch.tried, "all", err));
    for (size_t i = 0; i < results->count; i++)
        results->of[i].trained_patterns = patterns_trained(s, &results->of[i]);
    return SCAST_OK;
}

static struct count_coverage coverage_at(const struct study *s, uint32_t count)
{
    struct count_coverage out = {.count = count};
    for (const struct unseen_curve *u = s->unseen; u < s->unseen + s->unseen_count; u++)
        for (size_t i = 0; i < u->choice->predicted_count; i++) {
            const struct advice_point *p = &u->choice->predicted[i];
            if (p->striping.count != count)
                continue;
            double measured = curve_nearest(u->measured, p->striping)->mib_s;
            out.points++;
            out.below += measured < p->low;
            out.above += measured > p->high;
            out.width += log(p->high / p->low);
        }
    out.width = exp(out.width / (double)size_max(out.points, 1));
    return out;
}

scast_status study_coverage(struct study *s, scast_error *err)
{
    if (!has_curve_model(s, PART_COVERAGE))
        return SCAST_OK;
    const struct splits *splits = &s->splits;
    s->unseen =
        ARENA_NEW(&s->arena, struct unseen_curve, (s->brief_repeats * splits->scored_count));
    s->coverages = ARENA_NEW(&s->arena, struct count_coverage, s->survey->count_count);
    TRY_MEMORY(!s->arena.failed, err);
    for (size_t i = 0; i < splits->scored_count; i++)
        for (size_t split = 0; split < s->brief_repeats * splits->folds; split++) {
            const struct test_choice *choice = choice_at(&s->base->choices, split, i);
            if (split_tests(splits, split, i) && choice->is_made && !choice->was_seen)
                s->unseen[s->unseen_count++] =
                    (struct unseen_curve){scored_curve(splits, i), choice};
        }
    for (size_t c = 0; c < s->survey->count_count; c++) {
        s->coverages[s->coverage_count] = coverage_at(s, s->survey->counts[c].count);
        s->coverage_count += s->coverages[s->coverage_count].points > 0;
    }
    return SCAST_OK;
}

#include "study/choices.h"

#include "model/defaults.h"

/* Measured counts this many times apart could hide a peak between them. */
enum { TOO_WIDE_GAP = 4 };

struct metric_values score_choice(const struct curve *curve, const struct curve_point *chosen,
                                  double tolerance)
{
    const struct curve_point *best = curve_best(curve, tolerance);
    double excess = (double)chosen->striping.count - (double)best->striping.count;
    return (struct metric_values){{
        [METRIC_ACCURACY] = excess == 0,
        [METRIC_VALID] = is_near_peak(chosen->mib_s, curve_peak(curve)->mib_s, tolerance),
        [METRIC_PREDICT_ERR] = fabs(excess),
        [METRIC_LOW_ERR] = excess < 0 ? -excess : 0,
        [METRIC_HIGH_ERR] = excess > 0 ? excess : 0,
        [METRIC_BDW_LOST] = fmax(1 - chosen->mib_s / best->mib_s, 0),
        [METRIC_MEAN_COUNT] = chosen->striping.count,
    }};
}

void score_summarize(struct estimate out[METRICS], const struct metric_values *values, size_t count,
                     double *scratch)
{
    for (size_t metric = 0; metric < METRICS; metric++) {
        for (size_t i = 0; i < count; i++)
            scratch[i] = values[i].of[metric];
        bool is_share = metric == METRIC_ACCURACY || metric == METRIC_VALID;
        out[metric] = count == 0 ? NO_ESTIMATE
                      : is_share ? estimate_share(scratch, count)
                                 : estimate_mean(scratch, count);
    }
    if (out[METRIC_BDW_LOST].high > 1)
        out[METRIC_BDW_LOST].high = 1;
}

/* The loss at the boundary of the tenth is weighted, so that duplicating all losses gives the same
 * result. */
double worst_tenth_of(double *losses, size_t count)
{
    double tenth = (double)count / 10;
    double sum = 0;
    sort_doubles(losses, count);
    for (size_t i = 0; (double)i < tenth; i++)
        sum += losses[count - 1 - i] * fmin(tenth - (double)i, 1);
    return count > 0 ? sum / tenth : NAN;
}

scast_status choices_new(struct choice_table *out, struct arena *arena, const struct splits *splits,
                         size_t repeats, double tolerance, scast_error *err)
{
    repeats = size_min(repeats, splits->repeats);
    *out = (struct choice_table){
        .splits = splits,
        .tolerance = tolerance,
        .repeats = repeats,
        .tried = repeats * splits->folds,
        .of = ARENA_NEW(arena, struct test_choice, (repeats * splits->scored_count))};
    return out->of ? SCAST_OK : FAIL_MEMORY(err);
}

struct choice_table choices_of_first(struct choice_table choices, size_t splits)
{
    choices.tried = size_min(choices.tried, splits);
    choices.repeats = (choices.tried + choices.splits->folds - 1) / choices.splits->folds;
    return choices;
}

bool choices_keep_predictions(struct choice_table *choices, struct arena *arena, size_t repeats)
{
    const struct splits *s = choices->splits;
    for (size_t at = 0; at < repeats * s->scored_count; at++)
        if (s->fold_of[at] < s->folds)
            choices->of[at].predicted = ARENA_NEW(arena, struct advice_point,
                                                  scored_curve(s, at % s->scored_count)->length);
    return !arena->failed;
}

scast_status choice_of_model(struct test_choice *out, const struct model *model,
                             const struct pattern *pattern, const struct curve *curve,
                             scast_error *err)
{
    struct question question = question_for(model);
    question.pattern = *pattern;
    question.within = curve;
    question.weighs_doubt = out->predicted != NULL;
    struct arena arena = {0};
    struct advice advice = {0};
    scast_status status = advise(&advice, &arena, model, &question, err);
    if (status == SCAST_OK) {
        out->is_made = true;
        out->chosen = *curve_nearest(curve, advice.chosen->striping);
        out->is_outside = advice.outlier_count > 0;
        for (size_t i = 0; i < advice.point_count && model_has_curves(model); i++) {
            const struct advice_point *point = &advice.points[i];
            double measured = curve_nearest(curve, point->striping)->mib_s;
            /* A median that was trained on lies in its own range, which shows nothing. */
            bool counts = point->basis != BASIS_MEASURED;
            out->covered += counts && measured >= point->low && measured <= point->high;
            out->points += counts;
            if (out->predicted)
                out->predicted[out->predicted_count++] = *point;
        }
    }
    arena_free(&arena);
    return status;
}

struct test_choice choice_of_striping(const struct curve *curve, struct striping striping)
{
    size_t next = 0;
    while (next < curve->length && curve->points[next].striping.count < striping.count)
        next++;
    if (next == curve->length)
        return (struct test_choice){0};
    const struct curve_point *above = curve_nearest(
        curve, (struct striping){curve->points[next].striping.count, striping.stripe_size});
    if (above->striping.count == striping.count)
        return (struct test_choice){.is_made = true, .chosen = *above};
    uint32_t fewer = next > 0 ? curve->points[next - 1].striping.count : 0;
    if (above->striping.count >= TOO_WIDE_GAP * fewer)
        return (struct test_choice){0};
    const struct curve_point *below =
        curve_nearest(curve, (struct striping){fewer, striping.stripe_size});
    double way = log((double)striping.count / fewer) / log((double)above->striping.count / fewer);
    return (struct test_choice){
        .is_made = true,
        .is_substituted = true,
        .chosen = {.striping = striping,
                   .mib_s = below->mib_s * pow(above->mib_s / below->mib_s, way)}};
}

struct test_choice choice_of_progressive(const struct curve *curve, const struct layout *steps,
                                         uint32_t most)
{
    double file_size = pattern_file_size(&curve->pattern);
    if (!is_known(file_size) ||
        steps->components[bulk_component(steps, file_size)].kind == COMPONENT_ON_MDT)
        return (struct test_choice){0};
    struct test_choice choices[MAX_COMPONENTS] = {{0}};
    double mib_s[MAX_COMPONENTS] = {0};
    for (size_t i = 0; i < steps->count; i++) {
        struct striping striping = steps->components[i].striping;
        striping.count = (uint32_t)size_min(striping.count, most);
        choices[i] = choice_of_striping(curve, striping);
        mib_s[i] = choices[i].is_made ? choices[i].chosen.mib_s : NAN;
    }
    size_t reached;
    double whole = progressive_mib_s(&reached, steps, mib_s, file_size);
    choices[reached].chosen.mib_s = whole;
    return is_known(whole) ? choices[reached] : (struct test_choice){0};
}

void choices_set(const struct choice_table *choices, size_t scored, struct test_choice choice)
{
    const struct splits *s = choices->splits;
    for (size_t at = scored; at < choices->repeats * s->scored_count; at += s->scored_count)
        if (s->fold_of[at] < s->folds)
            choices->of[at] = choice;
}

static size_t table_size(const struct choice_table *choices)
{
    return choices->repeats * choices->splits->scored_count;
}

static bool is_made_at(const struct choice_table *choices, size_t at)
{
    const struct splits *s = choices->splits;
    return choices->of[at].is_made &&
           (choices->tried == choices->repeats * s->folds ||
            at / s->scored_count * s->folds + s->fold_of[at] < choices->tried);
}

static struct metric_values metrics_at(const struct choice_table *choices, size_t at)
{
    const struct splits *s = choices->splits;
    return score_choice(scored_curve(s, at % s->scored_count), &choices->of[at].chosen,
                        choices->tolerance);
}

/* Stretches each sample's distance from the weighted mean by its weight. The plain mean and
 * standard error of the results are then the weighted ones. */
static void apply_weights(struct metric_values *samples, const double *weights, size_t count)
{
    double usual = count > 0 ? mean_of(weights, count) : 1;
    for (size_t metric = 0; metric < METRICS; metric++) {
        double mean = 0;
        for (size_t i = 0; i < count; i++)
            mean += weights[i] / usual * samples[i].of[metric] / (double)count;
        for (size_t i = 0; i < count; i++)
            samples[i].of[metric] = mean + weights[i] / usual * (samples[i].of[metric] - mean);
    }
}

/* Collects the independent samples of the metrics, and returns their number. Repeats test the same
 * patterns again, so each pattern gives one sample, its mean over the repeats. Under the paper's
 * protocol every test is a sample. If `other` is not NULL, only the tests in which it too made a
 * choice count, and its values are added `times` times. `scratch` has room for a number a test. */
static size_t collect_samples(struct metric_values *samples, double *scratch,
                              const struct choice_table *choices, const struct choice_table *other,
                              double times)
{
    const struct splits *s = choices->splits;
    size_t end = size_min(choices->repeats, other ? other->repeats : SIZE_MAX) * s->scored_count;
    size_t units = s->protocol == PROTOCOL_PAPER ? end : s->scored_count;
    size_t count = 0;
    for (size_t unit = 0; unit < units; unit++) {
        struct metric_values sum = {{0}};
        double made = 0;
        for (size_t at = unit; at < end; at += units) {
            if (!is_made_at(choices, at) || (other && !is_made_at(other, at)))
                continue;
            struct metric_values own = metrics_at(choices, at);
            struct metric_values added = other ? metrics_at(other, at) : own;
            for (size_t metric = 0; metric < METRICS; metric++)
                sum.of[metric] += own.of[metric] + times * added.of[metric];
            made++;
        }
        if (made == 0)
            continue;
        for (size_t metric = 0; metric < METRICS; metric++)
            samples[count].of[metric] = sum.of[metric] / made;
        if (choices->weights)
            scratch[count] = choices->weights[s->scored[unit % s->scored_count]];
        count++;
    }
    if (choices->weights)
        apply_weights(samples, scratch, count);
    return count;
}

static size_t count_patterns(const struct choice_table *choices)
{
    size_t scored = choices->splits->scored_count;
    size_t patterns = 0;
    for (size_t i = 0; i < scored; i++) {
        bool is_made = false;
        for (size_t at = i; at < table_size(choices); at += scored)
            is_made |= is_made_at(choices, at);
        patterns += is_made;
    }
    return patterns;
}

static void sum_shares(struct score_summary *out, double *losses,
                       const struct choice_table *choices)
{
    double points = 0;
    for (size_t at = 0; at < table_size(choices); at++) {
        const struct test_choice *choice = &choices->of[at];
        if (!is_made_at(choices, at))
            continue;
        losses[out->choices++] = metrics_at(choices, at).of[METRIC_BDW_LOST];
        points += choice->points;
        out->coverage += choice->covered;
        out->seen += choice->was_seen;
        out->outside += choice->is_outside;
        out->substituted += choice->is_substituted;
    }
    double made = out->choices > 0 ? (double)out->choices : NAN;
    out->coverage = points > 0 ? out->coverage / points : NAN;
    out->seen /= made;
    out->outside /= made;
    out->substituted /= made;
    out->patterns = count_patterns(choices);
    out->worst_tenth = choices->weights ? NAN : worst_tenth_of(losses, out->choices);
}

scast_status choices_score(struct score_summary *out, const struct choice_table *choices,
                           scast_error *err)
{
    *out = (struct score_summary){0};
    struct arena scratch = {0};
    struct metric_values *samples = ARENA_NEW(&scratch, struct metric_values, table_size(choices));
    double *losses = ARENA_NEW(&scratch, double, table_size(choices));
    bool has_room = !scratch.failed;
    if (has_room) {
        sum_shares(out, losses, choices);
        size_t count = collect_samples(samples, losses, choices, NULL, 0);
        score_summarize(out->metrics, samples, count, losses);
    }
    arena_free(&scratch);
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}

/* The metrics of `a`, plus `times` those of `b`, over the tests in which both made a choice. */
static scast_status estimate_pairs(struct estimate out[METRICS], const struct choice_table *a,
                                   const struct choice_table *b, double times, scast_error *err)
{
    struct arena scratch = {0};
    struct metric_values *samples = ARENA_NEW(&scratch, struct metric_values, table_size(a));
    double *values = ARENA_NEW(&scratch, double, table_size(a));
    bool has_room = !scratch.failed;
    size_t count = has_room ? collect_samples(samples, values, a, b, times) : 0;
    for (size_t metric = 0; metric < METRICS; metric++) {
        for (size_t i = 0; i < count; i++)
            values[i] = samples[i].of[metric];
        out[metric] = count > 0 ? estimate_signed_mean(values, count) : NO_ESTIMATE;
    }
    arena_free(&scratch);
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status choices_difference(struct estimate *out, const struct choice_table *a,
                                const struct choice_table *b, enum metric metric, scast_error *err)
{
    struct estimate differences[METRICS];
    TRY(estimate_pairs(differences, a, b, -1, err));
    *out = differences[metric];
    return SCAST_OK;
}

scast_status choices_compare(struct paired_scores *out, const struct choice_table *a,
                             const struct choice_table *b, scast_error *err)
{
    struct estimate own[METRICS];
    struct estimate more[METRICS];
    TRY(estimate_pairs(own, a, b, 0, err));
    TRY(estimate_pairs(more, a, b, -1, err));
    *out = (struct paired_scores){.loss = own[METRIC_BDW_LOST].mean,
                                  .count = own[METRIC_MEAN_COUNT].mean,
                                  .more_loss = more[METRIC_BDW_LOST],
                                  .more_count = more[METRIC_MEAN_COUNT]};
    /* The interval of a few patterns can be wider than the whole bandwidth. */
    if (out->more_loss.low < -1)
        out->more_loss.low = -1;
    if (out->more_loss.high > 1)
        out->more_loss.high = 1;
    out->other_loss = out->loss - out->more_loss.mean;
    out->other_count = out->count - out->more_count.mean;
    return SCAST_OK;
}

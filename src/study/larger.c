#include "study/larger.h"

#include "base/random.h"
#include "study/parts.h"
#include "study/scorecard.h"

enum { FEWEST_TRAINED = 2 };

/* The sweeps whose value of a feature lies in a range. */
struct size_class {
    size_t sweeps;
    double least, most;
};

static struct size_class class_between(const struct curve_set *set, size_t feature, double least,
                                       double most)
{
    struct size_class out = {.least = HUGE_VAL, .most = -HUGE_VAL};
    for (const struct curve *c = set->curves; c < set->curves + set->count; c++) {
        double value = c->pattern.value[feature];
        if (curve_is_sweep(c) && value >= least && value <= most)
            out = (struct size_class){out.sweeps + 1, smaller(out.least, value),
                                      larger(out.most, value)};
    }
    return out;
}

static bool varies(const struct curve_set *set, size_t feature)
{
    struct size_class all = class_between(set, feature, 0, HUGE_VAL);
    return all.least < all.most;
}

/* Real jobs are many times as large as the measured ones, so the gap is the widest of these that
 * leaves half of the sweeps to train on. Failing that, only the largest size is held out. */
static double usual_cut(const struct curve_set *set, size_t feature)
{
    static const double GAPS[] = {4, 2};
    struct size_class all = class_between(set, feature, 0, HUGE_VAL);
    for (size_t i = 0; i < COUNT_OF(GAPS); i++) {
        size_t kept = class_between(set, feature, 0, all.most / GAPS[i]).sweeps;
        if (kept >= FEWEST_TRAINED && 2 * kept >= all.sweeps)
            return all.most / GAPS[i];
    }
    return nextafter(all.most, 0);
}

/* The best count of the smaller sweep that is most like the job, times the ratio of their sizes.
 * Like a model, it chooses among the counts at which the job was measured. */
static struct test_choice choice_of_scaling(const struct study *s, const struct size_cut *cut,
                                            const struct curve_set *small, const struct curve *job)
{
    double size = job->pattern.value[cut->feature];
    struct pattern shrunk = pattern_scaled(&job->pattern, cut->up_to / size);
    const struct curve *like = NULL;
    double least = HUGE_VAL;
    for (const struct curve *c = small->curves; c < small->curves + small->count; c++) {
        double distance = job_distance(&s->set->platform->schema, &shrunk, &c->pattern);
        if (distance < least) {
            least = distance;
            like = c;
        }
    }
    if (!like)
        return (struct test_choice){0};
    double count = curve_best(like, s->options.training.tolerance)->striping.count * size /
                   like->pattern.value[cut->feature];
    struct striping scaled = {(uint32_t)lround(smaller(count, MAX_COUNT)), 0};
    return choice_of_striping(job, curve_nearest(job, scaled)->striping);
}

static scast_status add_scaled(struct larger_jobs *jobs, struct study *s,
                               const struct splits *splits, scast_error *err)
{
    struct study_result rule = {.name = {"scaled"}, .kind = RESULT_SCALED};
    TRY(choices_new(&rule.choices, &s->arena, splits, 1, s->options.training.tolerance, err));
    struct curve_set small = {.curves = ARENA_NEW(&s->arena, struct curve, jobs->trained_patterns)};
    TRY_MEMORY(small.curves, err);
    for (const struct curve *c = s->set->curves; c < s->set->curves + s->set->count; c++)
        if (c->pattern.value[jobs->cut.feature] <= jobs->cut.up_to && curve_is_sweep(c))
            small.curves[small.count++] = *c;
    for (size_t i = 0; i < splits->scored_count; i++)
        choices_set(&rule.choices, i,
                    choice_of_scaling(s, &jobs->cut, &small, scored_curve(splits, i)));
    return results_add(&jobs->results, s, rule, NULL, err);
}

/* Leaves at most MAX_SCORED_PATTERNS of the marked sweeps marked, each with the same chance. */
static void sample_sweeps(bool *marked, const struct curve_set *set, struct random *random)
{
    size_t left = 0;
    for (size_t i = 0; i < set->count; i++)
        left += marked[i] = marked[i] && curve_is_sweep(&set->curves[i]);
    for (size_t i = 0, wanted = MAX_SCORED_PATTERNS; i < set->count; i++)
        if (marked[i])
            wanted -= marked[i] = random_below(random, left--) < wanted;
}

static scast_status ask_about_larger(struct larger_jobs *jobs, struct study *s, scast_error *err)
{
    const struct size_cut *cut = &jobs->cut;
    bool *asked = ARENA_NEW(&s->arena, bool, s->set->count);
    bool *withheld = ARENA_NEW(&s->arena, bool, s->set->count);
    struct splits *splits = ARENA_NEW(&s->arena, struct splits, 1);
    TRY_MEMORY(!s->arena.failed, err);
    for (size_t i = 0; i < s->set->count; i++) {
        double size = s->set->curves[i].pattern.value[cut->feature];
        asked[i] = size >= cut->from;
        withheld[i] = !(size <= cut->up_to);
        jobs->trained_patterns += !withheld[i];
    }
    struct random random = random_stream(s->options.training.seed, 0);
    sample_sweeps(asked, s->set, &random);
    TRY(splits_single(splits, &s->arena, s->set, s->options.training.seed, asked, err));
    struct variant_batch batch = batch_new(s, "Larger than measured");
    batch.splits = splits;
    batch_add(&batch, "", (struct training_variant){.excluded = withheld});
    TRY(results_add_batch(&jobs->results, s, &batch, err));
    if (cut->feature != FEATURE_TOTALDATA)
        TRY(add_scaled(jobs, s, splits, err));
    TRY(results_add_rules(&jobs->results, s, err));
    return rivals_find(&jobs->rivals, &jobs->results, &jobs->results.of->choices, err);
}

static scast_status try_cut(struct larger_jobs *jobs, struct study *s, struct size_cut cut,
                            scast_error *err)
{
    const char *name = s->set->platform->schema.features[cut.feature].name;
    struct size_class all = class_between(s->set, cut.feature, 0, HUGE_VAL);
    double up_to = cut.up_to > 0 ? cut.up_to : usual_cut(s->set, cut.feature);
    struct size_class trained = class_between(s->set, cut.feature, 0, up_to);
    struct size_class asked =
        class_between(s->set, cut.feature, larger(cut.from, nextafter(up_to, HUGE_VAL)), HUGE_VAL);
    const char *obstacle = all.sweeps == 0         ? "the table does not have it"
                           : all.least == all.most ? "the table has one size only"
                           : trained.sweeps < FEWEST_TRAINED
                               ? "fewer than two sweeps are small enough to train on"
                           : asked.sweeps == 0 ? "no sweep is large enough to ask about"
                                               : NULL;
    if (obstacle && cut.up_to > 0)
        return FAIL(err, SCAST_EINPUT, "cannot cut by %s at %.0f: %s%s", name, up_to, obstacle,
                    all.least < all.most
                        ? phrase_of("; the sweeps have %.0f to %.0f", all.least, all.most).text
                        : "");
    if (obstacle) {
        omit_part(s, PART_EXTRAPOLATION, name, "%s", obstacle);
        return SCAST_OK;
    }
    jobs->cut = (struct size_cut){
        .has_feature = true, .feature = cut.feature, .up_to = trained.most, .from = asked.least};
    jobs->largest = asked.most;
    return ask_about_larger(jobs, s, err);
}

scast_status study_extrapolation(struct study *s, scast_error *err)
{
    struct size_cut cut = s->options.cut;
    bool by_procs = !varies(s->set, FEATURE_NODES) &&
                    (varies(s->set, FEATURE_PROCS) || (!domain_has(&s->domain, FEATURE_NODES) &&
                                                       domain_has(&s->domain, FEATURE_PROCS)));
    if (!cut.has_feature)
        cut.feature = by_procs ? FEATURE_PROCS : FEATURE_NODES;
    TRY(try_cut(&s->by_size, s, cut, err));
    return try_cut(&s->by_data, s, (struct size_cut){.feature = FEATURE_TOTALDATA}, err);
}

#include "study/splits.h"

#include "base/random.h"

static const double PAPER_TRAINING_SHARE = 0.2;
static const double PAPER_TEST_SHARE = 0.1;

const char *protocol_name(enum protocol protocol)
{
    return protocol == PROTOCOL_PAPER ? "paper" : "held-out";
}

static size_t share_of(size_t count, double share)
{
    return size_max((size_t)lround((double)count * share), 1);
}

scast_status splits_assign(struct splits *s, struct arena *arena, const struct curve_set *set,
                           enum protocol protocol, uint64_t seed, size_t folds, size_t repeats,
                           scast_error *err)
{
    *s = (struct splits){.set = set, .protocol = protocol, .seed = seed, .repeats = repeats};
    size_t sweeps = curves_count_sweeps(set);
    if (sweeps < 2)
        return FAIL(err, SCAST_EINPUT,
                    "holding a pattern out needs two that were measured at several counts, and "
                    "there %s",
                    sweeps ? "is only one" : "are none");
    bool is_paper = s->protocol == PROTOCOL_PAPER;
    s->scored_count = size_min(sweeps, MAX_SCORED_PATTERNS);
    /* If only a sample is scored, it gets fewer folds, so that each fit still leaves out the same
     * share of the whole table. */
    folds = size_min((folds * s->scored_count + sweeps - 1) / sweeps, s->scored_count);
    s->folds = is_paper ? 1 : size_max(folds, 1);
    s->scored = ARENA_NEW(arena, uint32_t, s->scored_count);
    s->fold_of = ARENA_NEW(arena, uint32_t, (s->repeats * s->scored_count));
    uint32_t *order = ARENA_NEW(arena, uint32_t, s->set->count);
    TRY_MEMORY(!arena->failed, err);

    struct random random = random_stream(s->seed, 0);
    random_order(&random, order, s->set->count);
    for (size_t i = 0, taken = 0; taken < s->scored_count; i++)
        if (curve_is_sweep(&s->set->curves[order[i]]))
            s->scored[taken++] = order[i];
    size_t tested = share_of(sweeps, PAPER_TEST_SHARE);
    for (size_t repeat = 0; repeat < s->repeats; repeat++) {
        uint32_t *fold_of = s->fold_of + repeat * s->scored_count;
        random_order(&random, fold_of, s->scored_count);
        for (size_t i = 0; i < s->scored_count; i++)
            fold_of[i] = is_paper ? fold_of[i] >= tested : fold_of[i] % (uint32_t)s->folds;
    }
    return SCAST_OK;
}

scast_status splits_single(struct splits *s, struct arena *arena, const struct curve_set *set,
                           uint64_t seed, const bool *held, scast_error *err)
{
    *s = (struct splits){.set = set, .seed = seed, .folds = 1, .repeats = 1};
    s->scored = ARENA_NEW(arena, uint32_t, s->set->count);
    s->fold_of = ARENA_NEW(arena, uint32_t, s->set->count);
    TRY_MEMORY(!arena->failed, err);
    for (uint32_t i = 0; i < s->set->count; i++)
        if ((!held || held[i]) && curve_is_sweep(&s->set->curves[i]))
            s->scored[s->scored_count++] = i;
    return SCAST_OK;
}

size_t splits_for_enough_tests(const struct splits *s)
{
    size_t split = 0;
    for (size_t tests = 0; split < s->repeats * s->folds && tests < ENOUGH_TESTS; split++)
        for (size_t i = 0; i < s->scored_count; i++)
            tests += split_tests(s, split, i);
    return split;
}

static uint32_t counts_measured(const struct curve *curve)
{
    uint32_t counts = 1;
    for (size_t i = 1; i < curve->length; i++)
        counts += curve->points[i].striping.count != curve->points[i - 1].striping.count;
    return counts;
}

/* Keeps exactly that share of the rows, each with the same chance. */
static void keep_share(uint32_t *rows, size_t curves, double share, struct random *random)
{
    size_t left = 0;
    for (size_t i = 0; i < curves; i++)
        left += rows[i];
    size_t wanted = share_of(left, share);
    for (size_t i = 0; i < curves; i++) {
        uint32_t kept = 0;
        for (uint32_t row = 0; row < rows[i]; row++, left--)
            if (random_unit(random) * (double)left < (double)wanted) {
                kept++;
                wanted--;
            }
        rows[i] = kept;
    }
}

void split_rows(uint32_t *rows, const struct splits *s, size_t split, const bool *excluded,
                double share)
{
    bool is_paper = s->protocol == PROTOCOL_PAPER;
    for (size_t i = 0; i < s->set->count; i++) {
        const struct curve *curve = &s->set->curves[i];
        bool is_admitted = !(excluded && excluded[i]) && (!is_paper || curve_is_sweep(curve));
        rows[i] = !is_admitted ? 0 : is_paper ? counts_measured(curve) : 1;
    }
    for (size_t i = 0; i < s->scored_count && !is_paper; i++)
        if (split_tests(s, split, i))
            rows[s->scored[i]] = 0;
    struct random random = random_stream(s->seed, 1 + split);
    if (is_paper || share < 1)
        keep_share(rows, s->set->count, is_paper ? share * PAPER_TRAINING_SHARE : share, &random);
}

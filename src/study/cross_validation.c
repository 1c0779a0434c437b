#include "study/cross_validation.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "base/random.h"

/* More repeats than this change nothing in how a model treats a median. */
enum { MAX_MERGED_REPEATS = 3 };

struct fit_queue {
    struct cross_validation *list;
    const struct train_options *options;
    const struct progress *progress;
    const char *stage;
    size_t fits, threads_per_fit;
    atomic_size_t fits_done;
};

struct fold_fit {
    const struct cross_validation *validation;
    size_t split;
    struct train_options options;
    struct arena scratch;
    struct measurements merged;
    struct model *model;
};

static struct pattern without_hidden(struct pattern pattern, uint32_t hidden)
{
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (hidden >> f & 1U)
            pattern.value[f] = NAN;
    return pattern;
}

/* Curves that only a hidden feature told apart become one, as in a table without that column. */
static scast_status merge_alike(struct curve_set *set, struct fold_fit *fit, scast_error *err)
{
    fit->merged.platform = *set->platform;
    for (const struct curve *c = set->curves; c < set->curves + set->count; c++)
        for (const struct curve_point *p = c->points; p < c->points + c->length; p++)
            for (size_t run = 0; run < size_min(p->runs, MAX_MERGED_REPEATS); run++)
                TRY(measurements_add(&fit->merged, &c->pattern, p->striping, p->mib_s, err));
    return curves_build(set, &fit->scratch, &fit->merged, err);
}

/* A classifier trains on one copy of a pattern for each of its rows, labelled from the whole curve.
 * To have the same information, the curve model gets that whole curve, once. */
static scast_status training_set(struct curve_set *out, struct fold_fit *fit, const uint32_t *rows,
                                 scast_error *err)
{
    const struct cross_validation *e = fit->validation;
    const struct curve_set *all = e->choices.splits->set;
    size_t most_copies = e->algorithm == ALGORITHM_CURVE ? 1 : SIZE_MAX;
    size_t total = 0;
    for (size_t i = 0; i < all->count; i++)
        total += size_min(rows[i], most_copies);
    *out = (struct curve_set){.platform = all->platform,
                              .curves = ARENA_NEW(&fit->scratch, struct curve, total)};
    TRY_MEMORY(out->curves, err);
    for (size_t i = 0; i < all->count; i++)
        for (size_t copy = 0; copy < size_min(rows[i], most_copies); copy++) {
            struct curve *curve = &out->curves[out->count++];
            *curve = all->curves[i];
            curve->pattern = without_hidden(curve->pattern, e->variant.hidden);
        }
    return e->variant.hidden && most_copies == 1 ? merge_alike(out, fit, err) : SCAST_OK;
}

static scast_status fit_and_try(struct fold_fit *fit, scast_error *err)
{
    const struct cross_validation *e = fit->validation;
    const struct splits *s = e->choices.splits;
    uint32_t *rows = ARENA_NEW(&fit->scratch, uint32_t, s->set->count);
    TRY_MEMORY(rows, err);
    split_rows(rows, s, fit->split, e->variant.excluded, 1 - e->variant.share_dropped);
    struct curve_set training;
    TRY(training_set(&training, fit, rows, err));
    if (curves_count_sweeps(&training) == 0)
        return SCAST_OK;
    TRY(model_fit(&fit->model, &training, &fit->options, err));
    for (size_t i = 0; i < s->scored_count; i++) {
        if (!split_tests(s, fit->split, i))
            continue;
        const struct curve *curve = scored_curve(s, i);
        struct pattern asked = without_hidden(curve->pattern, e->variant.hidden);
        struct test_choice *choice = choice_at(&e->choices, fit->split, i);
        TRY(choice_of_model(choice, fit->model, &asked, curve, err));
        choice->was_seen = rows[s->scored[i]] > 0;
    }
    return SCAST_OK;
}

static scast_status run_split(void *context, size_t split, size_t worker, scast_error *err)
{
    (void)worker;
    struct fit_queue *r = context;
    const struct cross_validation *e = r->list;
    for (; split >= e->choices.tried; e++)
        split -= e->choices.tried;
    struct fold_fit fit = {.validation = e, .split = split, .options = *r->options};
    fit.options.algorithm = e->algorithm;
    fit.options.needs_importances = split < e->kept && e->algorithm != ALGORITHM_CURVE;
    fit.options.threads = r->threads_per_fit;
    fit.options.seed = mix_bits(fit.options.seed) + split;
    measurements_init(&fit.merged);
    scast_status status = fit_and_try(&fit, err);
    if (split < e->kept)
        e->models[split] = fit.model;
    else
        model_free(fit.model);
    measurements_free(&fit.merged);
    arena_free(&fit.scratch);
    if (r->progress->tell)
        r->progress->tell(r->progress->context, r->stage, atomic_fetch_add(&r->fits_done, 1) + 1,
                          r->fits);
    return status;
}

scast_status cross_validate(struct cross_validation *list, size_t count,
                            const struct train_options *options, const struct progress *progress,
                            const char *stage, scast_error *err)
{
    struct fit_queue r = {.list = list, .options = options, .progress = progress, .stage = stage};
    for (size_t i = 0; i < count; i++)
        r.fits += list[i].choices.tried;
    r.threads_per_fit = size_max(options->threads / size_max(r.fits, 1), 1);
    return parallel_for(r.fits, options->threads, run_split, &r, err);
}

#include "model/guess.h"

#include "base/random.h"

static struct pattern fill_from(const struct pattern *known, const struct pattern *donor)
{
    struct pattern whole = *known;
    for (size_t f = 0; f < MAX_FEATURES; f++)
        if (!is_known(whole.value[f]))
            whole.value[f] = donor->value[f];
    /* What carries over from a job of another size is its processes per node. */
    double procs =
        known->value[FEATURE_NODES] * donor->value[FEATURE_PROCS] / donor->value[FEATURE_NODES];
    if (!is_known(known->value[FEATURE_PROCS]) && is_known(procs))
        whole.value[FEATURE_PROCS] = round(procs);
    if (whole.value[FEATURE_NODES] > whole.value[FEATURE_PROCS])
        whole.value[FEATURE_NODES] = whole.value[FEATURE_PROCS];
    return whole;
}

static size_t levels_differing(const struct schema *schema, const struct pattern *a,
                               const struct pattern *b)
{
    size_t count = 0;
    for (size_t f = 0; f < schema->count; f++)
        count +=
            schema->features[f].kind == KIND_CATEGORY && islessgreater(a->value[f], b->value[f]);
    return count;
}

/* Counts the fillings that stray least from what was measured, taken from the same kind of job. */
static bool tally(struct keyset *distinct, double *counts, const struct model *model,
                  const struct schema *schema, const struct pattern *known)
{
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < model->evidence.count; i++) {
        const struct pattern *donor = &model->evidence.curves[i].pattern;
        struct pattern whole = fill_from(known, donor);
        size_t strays = MAX_FEATURES * domain_check(NULL, &model->domain, schema, &whole) +
                        levels_differing(schema, known, donor);
        if (strays > fewest)
            continue;
        if (strays < fewest)
            keyset_free(distinct);
        fewest = strays;
        size_t before = distinct->count;
        uint32_t number;
        if (!keyset_add(distinct, &whole, &number))
            return false;
        counts[number] = number == before ? 1 : counts[number] + 1;
    }
    return true;
}

static scast_status choose(struct guess **out, size_t *count, struct arena *arena,
                           const struct keyset *distinct, const double *counts, scast_error *err)
{
    *count = size_min(distinct->count, MAX_GUESSES);
    *out = ARENA_NEW(arena, struct guess, *count);
    uint32_t *order = ARENA_NEW(arena, uint32_t, distinct->count);
    if (arena->failed)
        return FAIL_MEMORY(err);
    struct random random = random_stream(0, 0);
    random_order(&random, order, distinct->count);
    double total = 0;
    for (size_t i = 0; i < *count; i++)
        total += counts[order[i]];
    for (size_t i = 0; i < *count; i++)
        (*out)[i] = (struct guess){((const struct pattern *)distinct->keys)[order[i]],
                                   counts[order[i]] / total};
    return SCAST_OK;
}

scast_status guesses_make(struct guess **out, size_t *count, struct arena *arena,
                          const struct model *model, const struct schema *schema,
                          const struct pattern *asked, scast_error *err)
{
    const struct domain *domain = &model->domain;
    struct guess known = {*asked, 1};
    bool is_whole = true;
    for (size_t f = 0; f < MAX_FEATURES; f++) {
        double *value = &known.pattern.value[f];
        if (!domain_has(domain, f))
            *value = NAN;
        else if (!is_known(*value) && !domain_varies(domain, f))
            *value = domain->all[f].low;
        is_whole = is_whole && (is_known(*value) || !domain_has(domain, f));
    }
    if (is_whole) {
        *count = 1;
        *out = arena_copy(arena, &known, 1, sizeof known);
        return *out ? SCAST_OK : FAIL_MEMORY(err);
    }
    struct keyset distinct = {.key_size = sizeof(struct pattern)};
    double *counts = ARENA_NEW(arena, double, model->evidence.count);
    scast_status status = counts && tally(&distinct, counts, model, schema, &known.pattern)
                              ? choose(out, count, arena, &distinct, counts, err)
                              : FAIL_MEMORY(err);
    keyset_free(&distinct);
    return status;
}

#include "study/transfer.h"

#include "study/parts.h"

/* Each table numbers its categories' levels in order of appearance, so they are matched by name. */
static scast_status translate(struct pattern *out, struct schema *schema, const struct schema *from,
                              const struct pattern *pattern, scast_error *err)
{
    *out = *pattern;
    for (size_t f = 0; f < from->count; f++) {
        bool is_level = from->features[f].kind == KIND_CATEGORY;
        if (!is_known(pattern->value[f]))
            continue;
        if (is_level != (schema->features[f].kind == KIND_CATEGORY))
            return FAIL(err, SCAST_EINPUT, "%s has numbers in one table and words in the other",
                        from->features[f].name);
        if (is_level)
            TRY(level_parse(&out->value[f], schema, f,
                            feature_shown(from, f, pattern->value[f]).text, err));
    }
    return SCAST_OK;
}

scast_status transfer_from_curves(struct transfer_study *out, struct arena *arena,
                                  const struct platform *first, const struct curve_set *second,
                                  scast_error *err)
{
    if (first->resource != second->platform->resource)
        return FAIL(err, SCAST_EINPUT, "the table to test on counts %s, and the other %s",
                    resource_word(second->platform->resource, 2),
                    resource_word(first->resource, 2));
    *out = (struct transfer_study){.schema = first->schema,
                                   .set = second,
                                   .count = second->count,
                                   .cases = ARENA_NEW(arena, struct transfer_case, second->count)};
    if (!out->cases)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < out->count; i++) {
        out->cases[i] = (struct transfer_case){.name = "", .measured = &second->curves[i]};
        TRY(translate(&out->cases[i].pattern, &out->schema, &second->platform->schema,
                      &second->curves[i].pattern, err));
    }
    return SCAST_OK;
}

/* A sweep is advised among its own counts, so that the choice can be scored. */
static scast_status advise_case(struct transfer_case *c, size_t slot, const struct model *model,
                                const struct schema *schema, scast_error *err)
{
    uint32_t counts[MAX_ALLOWED_COUNTS];
    struct question question = question_for(model);
    question.schema = schema;
    question.pattern = c->pattern;
    for (size_t i = 0; c->measured && curve_is_sweep(c->measured) && i < c->measured->length; i++) {
        uint32_t count = c->measured->points[i].striping.count;
        if ((count > 0 || model->grid.counts.value[0] == 0) &&
            question.count_count < COUNT_OF(counts)) {
            counts[question.count_count++] = count;
            question.counts = counts;
        }
    }
    struct arena arena = {0};
    struct advice advice;
    scast_status status = advise(&advice, &arena, model, &question, err);
    if (status == SCAST_OK) {
        c->advised[slot] = advice.chosen->striping;
        c->was_seen = advice.measured != NULL;
        for (size_t i = 0; i < advice.outlier_count && slot == 0; i++)
            text_list(c->outside.text, sizeof c->outside.text, advice.outliers[i].feature);
    }
    arena_free(&arena);
    return status;
}

static scast_status try_model(struct transfer_study *t, struct study *s, enum algorithm algorithm,
                              scast_error *err)
{
    struct train_options options = s->options.training;
    options.algorithm = algorithm;
    size_t slot = t->results.count;
    struct model *model = NULL;
    scast_status status = model_fit(&model, s->set, &options, err);
    for (size_t i = 0; i < t->count && status == SCAST_OK; i++)
        status = advise_case(&t->cases[i], slot, model, &t->schema, err);
    model_free(model);
    TRY(status);

    struct study_result result = {.name = phrase_of("%s", algorithm_name(algorithm)),
                                  .kind = RESULT_MODEL,
                                  .algorithm = algorithm};
    TRY(choices_new(&result.choices, &s->arena, &t->splits, 1, options.tolerance, err));
    for (size_t i = 0; i < t->splits.scored_count; i++) {
        const struct transfer_case *c = &t->cases[t->splits.scored[i]];
        struct test_choice choice = choice_of_striping(c->measured, c->advised[slot]);
        choice.was_seen = c->was_seen;
        choice.is_outside = c->outside.text[0];
        choices_set(&result.choices, i, choice);
    }
    return results_add(&t->results, result, err);
}

scast_status transfer_run(struct transfer_study *t, struct study *s, scast_error *err)
{
    TRY(model_check_input(s->set, err));
    t->splits = (struct splits){.folds = 1, .repeats = 1};
    if (t->set)
        TRY(splits_single(&t->splits, &s->arena, t->set, 0, NULL, err));
    TRY(results_new(&t->results, s, ALGORITHM_COUNT, err));
    for (size_t a = 0; a < ALGORITHM_COUNT; a++)
        if (s->options.wanted[a])
            TRY(try_model(t, s, (enum algorithm)a, err));
    return SCAST_OK;
}

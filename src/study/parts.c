#include "study/parts.h"

struct variant_batch batch_new(const struct study *s, const char *stage)
{
    return (struct variant_batch){
        .stage = stage, .splits = &s->splits, .tried = s->brief_splits, .models = s->model_count};
}

void batch_add(struct variant_batch *batch, const char *name, struct training_variant variant)
{
    batch->names[batch->count] = phrase_of("%s", name);
    batch->variants[batch->count++] = variant;
}

scast_status results_add(struct study_results *results, struct study *s, struct study_result result,
                         const struct choice_table *reference, scast_error *err)
{
    if (!results->of)
        results->of = ARENA_NEW(&s->arena, struct study_result, MAX_RESULTS);
    TRY_MEMORY(results->of, err);
    struct study_result *added = &results->of[results->count++];
    *added = result;
    added->extra_loss = NO_ESTIMATE;
    if (reference)
        TRY(choices_difference(&added->extra_loss, &added->choices, reference, METRIC_BDW_LOST,
                               err));
    return choices_score(&added->scores, &added->choices, err);
}

struct study_result result_of_model(const struct cross_validation *e, size_t tried,
                                    const char *group)
{
    struct study_result result = {.name = phrase_of("%s", algorithm_name(e->algorithm)),
                                  .kind = RESULT_MODEL,
                                  .algorithm = e->algorithm,
                                  .group = phrase_of("%s", group),
                                  .variant = e->variant,
                                  .choices = choices_of_first(e->choices, tried)};
    return result;
}

scast_status results_add_base(struct study_results *results, struct study *s, size_t models,
                              size_t tried, const char *group, scast_error *err)
{
    for (size_t m = 0; m < models; m++)
        TRY(results_add(results, s, result_of_model(&s->base[m], tried, group), NULL, err));
    return SCAST_OK;
}

scast_status results_add_batch(struct study_results *results, struct study *s,
                               const struct variant_batch *b, scast_error *err)
{
    size_t count = b->count * b->models;
    size_t repeats = (b->tried + b->splits->folds - 1) / b->splits->folds;
    struct cross_validation *list = ARENA_NEW(&s->arena, struct cross_validation, count);
    TRY_MEMORY(list, err);
    for (size_t i = 0; i < count; i++) {
        list[i].algorithm = s->base[i % b->models].algorithm;
        list[i].variant = b->variants[i / b->models];
        TRY(choices_new(&list[i].choices, &s->arena, b->splits, repeats,
                        s->options.training.tolerance, err));
        list[i].choices = choices_of_first(list[i].choices, b->tried);
    }
    TRY(cross_validate(list, count, &s->options.training, &s->options.progress, b->stage, err));
    for (size_t i = 0; i < count; i++)
        TRY(results_add(results, s,
                        result_of_model(&list[i], b->tried, b->names[i / b->models].text),
                        b->is_compared ? &s->base[i % b->models].choices : NULL, err));
    return SCAST_OK;
}

void omit_part(struct study *s, enum study_part part, const char *name, const char *format, ...)
{
    if (s->omission_count == MAX_OMISSIONS)
        return;
    struct omission *omission = &s->omissions[s->omission_count++];
    *omission = (struct omission){.part = part, .name = phrase_of("%s", name)};
    va_list args;
    va_start(args, format);
    text_vappend(omission->reason.text, sizeof omission->reason.text, format, args);
    va_end(args);
}

bool has_curve_model(struct study *s, enum study_part part)
{
    if (!s->options.wanted[ALGORITHM_CURVE])
        omit_part(s, part, part_name(part),
                  "it needs the model 'curve', which --algorithm leaves out");
    return s->options.wanted[ALGORITHM_CURVE];
}

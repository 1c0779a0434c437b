#include "study/parts.h"

struct variant_batch batch_new(const struct study *s, const char *stage)
{
    return (struct variant_batch){.stage = stage,
                                  .splits = &s->splits,
                                  .repeats = s->brief_repeats,
                                  .models = s->model_count};
}

void batch_add(struct variant_batch *batch, const char *name, struct training_variant variant)
{
    batch->names[batch->count] = phrase_of("%s", name);
    batch->variants[batch->count++] = variant;
}

scast_status results_new(struct study_results *out, struct study *s, size_t capacity,
                         scast_error *err)
{
    *out = (struct study_results){0, ARENA_NEW(&s->arena, struct study_result, capacity)};
    return out->of ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status results_add(struct study_results *results, struct study_result result,
                         scast_error *err)
{
    result.extra_loss = NO_ESTIMATE;
    TRY(choices_score(&result.scores, &result.choices, err));
    results->of[results->count++] = result;
    return SCAST_OK;
}

static scast_status add_model(struct study_results *results, const struct cross_validation *e,
                              size_t repeats, const char *group, scast_error *err)
{
    struct study_result result = {.name = phrase_of("%s", algorithm_name(e->algorithm)),
                                  .kind = RESULT_MODEL,
                                  .algorithm = e->algorithm,
                                  .group = phrase_of("%s", group),
                                  .variant = e->variant,
                                  .choices = first_repeats(e->choices, repeats)};
    return results_add(results, result, err);
}

scast_status results_add_base(struct study_results *results, const struct study *s, size_t models,
                              size_t repeats, const char *group, scast_error *err)
{
    for (size_t m = 0; m < models; m++)
        TRY(add_model(results, &s->base[m], repeats, group, err));
    return SCAST_OK;
}

scast_status results_add_batch(struct study_results *results, struct study *s,
                               const struct variant_batch *b, scast_error *err)
{
    size_t count = b->count * b->models;
    struct cross_validation *list = ARENA_NEW(&s->arena, struct cross_validation, count);
    TRY_MEMORY(list, err);
    for (size_t i = 0; i < count; i++) {
        list[i].algorithm = s->base[i % b->models].algorithm;
        list[i].variant = b->variants[i / b->models];
        TRY(choices_new(&list[i].choices, &s->arena, b->splits, b->repeats,
                        s->options.training.tolerance, err));
    }
    TRY(cross_validate(list, count, &s->options.training, &s->options.progress, b->stage, err));
    for (size_t i = 0; i < count; i++)
        TRY(add_model(results, &list[i], b->repeats, b->names[i / b->models].text, err));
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

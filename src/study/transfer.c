#include "study/transfer.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "study/parts.h"

/* Each table numbers its categories' levels in order of appearance, so they are matched by name. */
static scast_status translate(struct pattern *out, struct schema *schema, const struct schema *from,
                              const struct pattern *pattern, scast_error *err)
{
    *out = pattern_unknown(); /* only one of the tables may have variants */
    for (size_t f = 0; f < size_min(from->count, schema->count); f++) {
        out->value[f] = pattern->value[f];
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

static scast_status cases_of_curves(struct transfer_study *t, struct study *s,
                                    const struct notes *notes, scast_error *err)
{
    const struct platform *first = s->set->platform;
    const struct platform *second = &t->runs.platform;
    TRY(curves_build(&t->curves, &s->arena, &t->runs, err));
    if (first->resource != second->resource)
        return FAIL(err, SCAST_EINPUT, "the table to test on counts %s, and the other %s",
                    resource_word(second->resource, 2), resource_word(first->resource, 2));
    t->set = &t->curves;
    t->count = t->curves.count;
    t->cases = ARENA_NEW(&s->arena, struct transfer_case, t->count);
    TRY_MEMORY(t->cases, err);
    for (size_t i = 0; i < t->count; i++) {
        const struct curve *curve = &t->curves.curves[i];
        t->cases[i] = (struct transfer_case){.name = "", .measured = curve};
        TRY(translate(&t->cases[i].pattern, &t->schema, &second->schema, &curve->pattern, err));
    }
    for (enum origin_part p = 0; p < ORIGIN_PARTS; p++)
        if (*first->origin[p] && *second->origin[p] &&
            !text_same_but_for_case(first->origin[p], second->origin[p]))
            note(notes, NOTE_WARNING, "the models are of %s '%s', and are tested on '%s'",
                 origin_name(p), first->origin[p], second->origin[p]);
    return SCAST_OK;
}

static scast_status cases_of_list(struct transfer_study *t, struct arena *arena,
                                  const struct pattern_list *list, scast_error *err)
{
    t->count = 0;
    t->cases = ARENA_NEW(arena, struct transfer_case, list->count);
    for (size_t i = 0; i < list->count && t->cases; i++) {
        if (list->rows[i].is_total)
            continue;
        t->cases[t->count].name = arena_text(arena, list->rows[i].name);
        t->cases[t->count++].pattern = list->rows[i].pattern;
    }
    return arena->failed ? FAIL_MEMORY(err) : SCAST_OK;
}

static scast_status name_cases(struct transfer_study *t, struct arena *arena,
                               const struct pattern_list *list, scast_error *err)
{
    struct keyset cases = {.key_size = sizeof(struct pattern)};
    bool has_room = true;
    uint32_t number;
    for (size_t i = 0; i < t->count && has_room; i++)
        has_room = keyset_add(&cases, &t->cases[i].pattern, &number);
    for (size_t i = 0; i < list->count && has_room; i++) {
        struct pattern pattern = list->rows[i].pattern;
        if (!is_known(pattern.value[FEATURE_OPERATION])) /* as in a table of runs */
            pattern.value[FEATURE_OPERATION] = OPERATION_WRITE;
        if (*list->rows[i].name && keyset_find(&cases, &pattern, &number) &&
            !*t->cases[number].name) {
            t->cases[number].name = arena_text(arena, list->rows[i].name);
            has_room = !arena->failed;
        }
    }
    keyset_free(&cases);
    return has_room ? SCAST_OK : FAIL_MEMORY(err);
}

/* The file is read as runs, and then as a list of patterns, which is where their names come from.
 */
scast_status transfer_load(struct transfer_study *t, struct study *s, const char *path,
                           const struct table_options *options, const struct notes *notes,
                           scast_error *err)
{
    struct platform *platform = arena_copy(&s->arena, s->set->platform, 1, sizeof *platform);
    TRY_MEMORY(platform, err);
    t->schema = platform->schema;
    scast_status status = table_load_runs(&t->runs, &path, 1, options, notes, err);
    if (status == SCAST_OK)
        TRY(cases_of_curves(t, s, notes, err));
    struct stat facts;
    if (status == SCAST_ENOMEM || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return status; /* a pipe cannot be read again */
    platform->schema = t->schema;
    for (size_t part = 0; part < ORIGIN_PARTS; part++)
        platform->origin[part][0] = '\0';
    struct pattern_list list;
    scast_error cause;
    scast_status as_list =
        table_load_patterns(&list, path, platform, options, t->set ? NULL : notes, &cause);
    if (as_list == SCAST_OK && (t->set || !list.has_results)) {
        t->schema = platform->schema;
        status = (t->set ? name_cases : cases_of_list)(t, &s->arena, &list, err);
    } else if (!t->set && list.count > 0 && !list.has_results) {
        status = FAIL(err, as_list, "%s", cause.text);
    }
    free(list.rows);
    return status;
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

    struct cross_validation trial = {.algorithm = algorithm};
    TRY(choices_new(&trial.choices, &s->arena, &t->splits, 1, options.tolerance, err));
    struct study_result result = result_of_model(&trial, 1, "");
    for (size_t i = 0; i < t->splits.scored_count; i++) {
        const struct transfer_case *c = &t->cases[t->splits.scored[i]];
        struct test_choice choice = choice_of_striping(c->measured, c->advised[slot]);
        choice.was_seen = c->was_seen;
        choice.is_outside = c->outside.text[0];
        choices_set(&result.choices, i, choice);
    }
    return results_add(&t->results, s, result, NULL, err);
}

scast_status transfer_run(struct transfer_study *t, struct study *s, scast_error *err)
{
    TRY(model_check_input(s->set, err));
    t->splits = (struct splits){.folds = 1, .repeats = 1};
    if (t->set)
        TRY(splits_single(&t->splits, &s->arena, t->set, 0, NULL, err));
    for (size_t a = 0; a < ALGORITHM_COUNT; a++)
        if (s->options.wanted[a])
            TRY(try_model(t, s, (enum algorithm)a, err));
    return SCAST_OK;
}

#include "study/parts.h"

const char *part_name(enum part part)
{
    static const char *const names[] = {"best-counts", "correlations", "variability",   "pca",
                                        "scenarios",   "features",     "importance",    "protocols",
                                        "noise",       "learning",     "extrapolation", "coverage",
                                        "defaults",    "scorecard"};
    return names[part];
}

scast_status results_new(struct results *out, struct study *s, size_t room, scast_error *err)
{
    *out = (struct results){0, ARENA_NEW(&s->arena, struct result, room)};
    return out->of ? SCAST_OK : FAIL_MEMORY(err);
}

scast_status results_add(struct results *results, struct result result, scast_error *err)
{
    result.extra_loss = (struct estimate){NAN, NAN, NAN};
    TRY(attempts_score(&result.scores, &result.attempts, err));
    results->of[results->count++] = result;
    return SCAST_OK;
}

static scast_status add_model(struct results *results, const struct experiment *e, size_t repeats,
                              const char *group, scast_error *err)
{
    struct result result = {phrase_of("%s", algorithm_name(e->algorithm)), RESULT_MODEL,
                            .group = phrase_of("%s", group), .variant = e->variant,
                            .attempts = first_repeats(e->attempts, repeats)};
    return results_add(results, result, err);
}

scast_status results_add_base(struct results *results, const struct study *s, size_t models,
                              size_t repeats, const char *group, scast_error *err)
{
    for (size_t m = 0; m < models; m++)
        TRY(add_model(results, &s->base[m], repeats, group, err));
    return SCAST_OK;
}

scast_status results_add_batch(struct results *results, struct study *s, const struct batch *b,
                               scast_error *err)
{
    size_t count = b->count * b->models;
    struct experiment *list = ARENA_NEW(&s->arena, struct experiment, count);
    for (size_t i = 0; i < count && !s->arena.failed; i++) {
        list[i].algorithm = s->base[i % b->models].algorithm;
        list[i].variant = b->variants[i / b->models].variant;
        attempts_new(&list[i].attempts, &s->arena, b->splits, b->repeats,
                     s->options.training.tolerance);
    }
    if (s->arena.failed)
        return FAIL_MEMORY(err);
    TRY(experiments_run(list, count, &s->options.training, &s->options.progress, b->stage, err));
    for (size_t i = 0; i < count; i++)
        TRY(add_model(results, &list[i], b->repeats, b->variants[i / b->models].name.text, err));
    return SCAST_OK;
}

void omit(struct study *s, enum part part, const char *name, const char *format, ...)
{
    if (s->omission_count == MAX_OMISSIONS)
        return;
    struct omission *omission = &s->omissions[s->omission_count++];
    *omission = (struct omission){part, phrase_of("%s", name)};
    va_list args;
    va_start(args, format);
    text_vappend(omission->reason.text, sizeof omission->reason.text, format, args);
    va_end(args);
}

bool has_curve_model(struct study *s, enum part part)
{
    if (!s->options.wanted[ALGORITHM_CURVE])
        omit(s, part, part_name(part), "it needs the model 'curve', which --algorithm leaves out");
    return s->options.wanted[ALGORITHM_CURVE];
}

/* Later parts ask these models again. */
static size_t repeats_to_keep(const struct study *s, enum algorithm algorithm)
{
    bool is_curve = algorithm == ALGORITHM_CURVE;
    if (is_curve && study_has(s, PART_DEFAULTS))
        return size_min(s->splits.repeats, MAX_STUDY_SPLITS / s->splits.folds);
    return study_has(s, PART_IMPORTANCE) || (is_curve && study_has(s, PART_COVERAGE))
               ? s->brief_repeats
               : 0;
}

static scast_status try_whole_table(struct study *s, scast_error *err)
{
    const struct study_options *o = &s->options;
    s->splits = (struct splits){s->set, o->protocol, o->training.seed, o->folds, o->repeats};
    TRY(splits_deal(&s->splits, &s->arena, err));
    s->brief_repeats = o->protocol == PROTOCOL_PAPER ? o->repeats : 1;

    if (o->parts && s->brief_repeats * s->splits.folds > MAX_STUDY_SPLITS)
        return FAIL(err, SCAST_ELIMIT, "a study has a limit of %d folds", MAX_STUDY_SPLITS);
    for (size_t a = 0; a < ALGORITHM_COUNT; a++) {
        if (!o->wanted[a])
            continue;
        struct experiment *e = &s->base[s->model_count++];
        e->algorithm = (enum algorithm)a;
        e->models = ARENA_NEW(&s->arena, struct model *, MAX_STUDY_SPLITS);
        if (!e->models ||
            !attempts_new(&e->attempts, &s->arena, &s->splits, o->repeats, o->training.tolerance))
            return FAIL_MEMORY(err);
        e->kept = repeats_to_keep(s, e->algorithm) * s->splits.folds;
    }
    return experiments_run(s->base, s->model_count, &o->training, &o->progress,
                           "Scoring the models", err);
}

scast_status study_survey(struct study *s, scast_error *err)
{
    TRY(model_check_input(s->set, err));
    domain_build(&s->domain, s->set);
    if (!s->options.parts)
        return SCAST_OK;
    s->survey = ARENA_NEW(&s->arena, struct survey, 1);
    if (!s->survey)
        return FAIL_MEMORY(err);
    TRY(survey_make(s->survey, &s->arena, s->runs, s->set, s->options.training.tolerance, err));
    size_t repeated = 0;
    for (size_t i = 0; i < s->survey->count_count; i++)
        repeated += s->survey->counts[i].repeated;
    if (study_has(s, PART_VARIABILITY) && repeated == 0)
        omit(s, PART_VARIABILITY, "variability", "no run was repeated");
    if (study_has(s, PART_PCA) && s->survey->components == 0)
        omit(s, PART_PCA, "pca", "fewer than two features vary");
    return SCAST_OK;
}

scast_status study_run(struct study *s, scast_error *err)
{
    static scast_status (*const parts[PART_COUNT])(struct study *, scast_error *) = {
        [PART_SCENARIOS] = study_scenarios,
        [PART_FEATURES] = study_features,
        [PART_IMPORTANCE] = study_importance,
        [PART_PROTOCOLS] = study_protocols,
        [PART_NOISE] = study_noise,
        [PART_LEARNING] = study_learning,
        [PART_EXTRAPOLATION] = study_extrapolation,
        [PART_COVERAGE] = study_coverage,
        [PART_DEFAULTS] = study_defaults};
    if (study_has(s, PART_LEARNING)) /* whether more runs help depends on the floor */
        s->options.parts |= 1U << PART_NOISE;
    TRY(study_survey(s, err));
    TRY(try_whole_table(s, err));
    TRY(study_scorecard(s, err));
    for (size_t part = 0; part < PART_COUNT; part++)
        if (parts[part] && study_has(s, (enum part)part))
            TRY(parts[part](s, err));
    return SCAST_OK;
}

void study_free(struct study *s)
{
    for (size_t m = 0; m < s->model_count; m++)
        for (size_t split = 0; split < s->base[m].kept; split++)
            model_free(s->base[m].models[split]);
    s->model_count = 0;
    arena_free(&s->arena);
}
